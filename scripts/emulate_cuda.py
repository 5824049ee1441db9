#!/usr/bin/env python3
"""Run a command with an emulated NVIDIA driver, which runs Skerry's kernels on the CPU.

It shows that device='CUDA' gives the right layout on a machine without a GPU. It says nothing of speed.
"""

import argparse
import hashlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import toolbox
from toolbox import ROOT

CAN_RUN = (sys.platform, platform.machine()) == ("linux", "x86_64")
NEEDS = "The emulated driver needs Linux on x86-64"
EMULATOR = ROOT / "tests" / "cuda" / "emulator"
FLAGS = [
    *("-std=c++17", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-Wall", "-Wextra"),
    "-ffp-contract=off",  # as the kernels are compiled for the GPU
    "-fno-strict-aliasing",  # shared memory holds values of any type
    "-fcf-protection=none",  # fibers change stacks behind the processor's back
]
SANITIZER_FLAGS = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def build(flags: list[str]) -> Path:
    """The folder of a libcuda.so that was built from the sources as they are now."""
    sources = sorted([*EMULATOR.iterdir(), *(ROOT / "kernels").glob("*.cu")])
    digest = hashlib.sha256(b"".join([str(flags).encode(), *(path.read_bytes() for path in sources)]))
    folder = ROOT / "build" / "emulator" / digest.hexdigest()[:16]
    if not (folder / "libcuda.so").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            library = Path(staging) / "libcuda.so"
            toolbox.run("g++", *flags, "-I", ROOT / "kernels", EMULATOR / "driver.cpp", "-o", library)
            library.replace(folder / library.name)
    return folder


def environment(sanitize: bool = False) -> dict[str, str]:
    """The variables that make a process load the emulated driver."""
    if not CAN_RUN:
        sys.exit(NEEDS)
    folders = [str(build(FLAGS + SANITIZER_FLAGS * sanitize)), os.environ.get("LD_LIBRARY_PATH")]
    variables = {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders))}
    if sanitize:
        runtime = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
        variables |= {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    return variables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sanitize", action="store_true", help="check the kernels with ASan and UBSan")
    parser.add_argument("command")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    asked = parser.parse_args()
    variables = {**os.environ, **environment(asked.sanitize)}
    try:
        os.execvpe(asked.command, [asked.command, *asked.arguments], variables)
    except OSError as error:
        sys.exit(f"Could not run {asked.command}: {error.strerror}")


if __name__ == "__main__":
    main()
