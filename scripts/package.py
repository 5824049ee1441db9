#!/usr/bin/env python3
"""Build the Blender extension: dist/skerry-VERSION-linux_x64.zip, and the wheel inside it."""

import argparse
import os
import platform
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

import toolbox
from toolbox import ROOT

DIST = ROOT / "dist"
MANIFEST = ROOT / "blender_manifest.toml"
CARGO_HOME = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
PLATFORM = "linux-x64"  # as Blender names it


class Built(NamedTuple):
    wheel: Path
    extension: Path


def build() -> Built:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("The extension can only be built on Linux x86-64")
    DIST.mkdir(exist_ok=True)
    # Staged, so that a failed build leaves no half-written file under a final name.
    with tempfile.TemporaryDirectory(dir=DIST, prefix=".") as staging:
        wheel = _build_wheel(Path(staging))
        extension = _write_extension(wheel)
        for earlier in [*DIST.glob("skerry-*linux*.whl"), *DIST.glob("skerry-*linux*.zip")]:
            earlier.unlink()
        return Built(*(file.replace(DIST / file.name) for file in (wheel, extension)))


def _build_wheel(folder: Path) -> Path:
    """Zig links against an old glibc, so that the wheel loads wherever Blender does."""
    python = toolbox.build_python()
    toolbox.run(
        python.with_name("maturin"),
        *("build", "--release", "--locked", "--zig", "--compatibility", "manylinux2014"),
        *("--out", folder),
        env={
            "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
            "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(_path_remaps()),  # unlike RUSTFLAGS, it allows spaces
        },
    )
    (wheel,) = folder.glob("*.whl")
    return wheel


def _path_remaps() -> list[str]:
    """Keeps this machine's folders out of panic messages. Of several that match, the last counts."""
    toolbox.run("cargo", "fetch", "--locked", "--target", "x86_64-unknown-linux-gnu")  # makes the folders
    names = {ROOT: "skerry"} | dict.fromkeys(sorted(CARGO_HOME.glob("registry/src/*")), "crates")
    return [f"--remap-path-prefix={folder}={name}" for folder, name in names.items()]


def _write_extension(wheel: Path) -> Path:
    manifest = MANIFEST.read_text(encoding="utf-8")
    version = tomllib.loads(manifest)["version"]
    if version != wheel.name.split("-")[1]:
        sys.exit(f"{MANIFEST.name} says version {version}, but Cargo built {wheel.name}")
    manifest += f'platforms = ["{PLATFORM}"]\nwheels = ["./wheels/{wheel.name}"]\n'

    path = wheel.with_name(f"skerry-{version}-{PLATFORM.replace('-', '_')}.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST.name, manifest)
        archive.write(ROOT / "LICENSE", "LICENSE")
        archive.write(wheel, f"wheels/{wheel.name}")
        for source in sorted((ROOT / "addon").rglob("*.py")):
            archive.write(source, source.relative_to(ROOT / "addon"))
    return path


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(build().extension)
