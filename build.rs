//! Copies the add-on to where maturin takes it into the wheel, as `skerry._addon`.
//!
//! The `skerry` command runs that code inside Blender. Maturin can rename only what is in `OUT_DIR`.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_PYTHON").is_none() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=addon");
    println!("cargo::rerun-if-changed=blender_manifest.toml");

    let copy = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("_addon");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    copy_folder(Path::new("addon"), &copy)?;
    fs::copy("blender_manifest.toml", copy.join("blender_manifest.toml"))?;
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        if entry.path().is_file() {
            fs::copy(entry.path(), to.join(name))?;
        } else if name != "__pycache__" {
            copy_folder(&entry.path(), &to.join(name))?;
        }
    }
    Ok(())
}
