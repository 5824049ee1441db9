#!/usr/bin/env python3
"""On Linux, build for Windows, and test the wheel and the zip under wine, in Blender for Windows."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds, systems, wine

# pip goes by this machine's markers, so it would leave out the colorama that pytest needs on Windows.
_PACKAGES = ("numpy<2", "pytest", "colorama", "scipy", "shapely", "matplotlib")
_PYTEST = ("-m", "pytest", "-p", "no:cacheprovider")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    built = builds.build(systems.WINDOWS)
    packages = wine.install("windows-bpy", f"bpy=={toolbox.OLDEST_BLENDER}.*", *_PACKAGES)
    with builds.importable(built.wheel) as site:
        wine.run_python(*_PYTEST, "tests/python", "tests/cuda", packages=[Path(site), packages])
    # The benchmarks would download a second Blender.
    skipped = ["--ignore", "tests/blender/test_benchmarks.py"]
    # Once it has read or written an OBJ file, Blender can crash under wine 8, with or without Skerry.
    skipped += ["-k", "not (importers_build and obj) and not after_an_obj_export"]
    wine.run_python(*_PYTEST, "tests/blender", *skipped, packages=[packages])


if __name__ == "__main__":
    main()
