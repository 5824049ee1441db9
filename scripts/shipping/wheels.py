"""Builds wheels with maturin: with the machine's own Rust, or on Linux for another system."""

import os
from pathlib import Path

import toolbox
from toolbox import ROOT

from . import systems

CARGO_HOME = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
# The newest for which conda-forge has the standard library of both kinds of Mac.
_CROSS_RUST = "1.94"


def build(system: systems.System, folder: Path) -> Path:
    python = toolbox.build_python()
    arguments = ["build", "--release", "--locked", "--out", str(folder)]
    programs, hidden, flags, env = [python.parent], _hidden_folders(), [], {}
    if system == systems.LINUX:
        # Zig links against an old glibc, so that the wheel loads wherever Blender does.
        arguments += ["--zig", "--compatibility", "manylinux2014"]
    elif system != systems.here():
        rust = _cross_rust()
        programs.append(rust / "bin")
        hidden[rust] = "rust"
        # A target folder of its own, or the two compilers would keep replacing each other's work.
        arguments += ["--zig", "--target", system.target, "--target-dir", "target/cross"]
        if system == systems.WINDOWS:
            # conda-forge's standard library for Windows needs Microsoft's SDK, so one is built for zig's.
            arguments += ["-Z", "build-std=std,panic_unwind"]
            env["RUSTC_BOOTSTRAP"] = "1"
            flags.append("-Ctarget-feature=+crt-static")  # or it would need a libunwind.dll
            arguments += ["--", f"-Clink-arg={Path(__file__).with_name('export.s')}"]

    remaps = [f"--remap-path-prefix={path}={name}" for path, name in hidden.items()]
    env["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(remaps + flags)  # unlike RUSTFLAGS, it allows spaces
    env["PATH"] = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    toolbox.run(_maturin(), *arguments, env=env)
    (wheel,) = folder.glob(system.wheel_glob)
    return wheel


def build_source(folder: Path) -> Path:
    toolbox.run(_maturin(), "sdist", "--out", folder)
    (source,) = folder.glob("*.tar.gz")
    return source


def _maturin() -> Path:
    return toolbox.program(toolbox.build_python().parent.parent, "maturin")


def _cross_rust() -> Path:
    parts = ["rust", "rust-src", f"rust-std-{systems.MAC.target}", f"rust-std-{systems.INTEL_MAC.target}"]
    return toolbox.conda(f"rust-{_CROSS_RUST}", *(f"{part}={_CROSS_RUST}" for part in parts))


def _hidden_folders() -> dict[Path, str]:
    """What panic messages call this machine's folders. Of several that match, the last counts."""
    toolbox.run("cargo", "fetch", "--locked")  # makes the folders
    return {ROOT: "skerry"} | dict.fromkeys(sorted(CARGO_HOME.glob("registry/src/*")), "crates")
