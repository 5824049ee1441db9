#!/usr/bin/env python3
"""Run the command on glTF files: a plain pack beside an older wheel's, or what the preset web saves."""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds

RUNS = 3
KIB_PER_MIB = 1024


def command(site: str, model: Path, output: Path, *flags: str) -> tuple[float, float]:
    """Its seconds, and the most MiB that one of its processes held, on Linux."""
    words = [sys.executable, "-m", "skerry", "pack", str(model), "-o", str(output), *flags]
    started = time.perf_counter()
    process = subprocess.Popen(
        words, env=os.environ | {"PYTHONPATH": site}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The command failed: {' '.join(words)}")
    return time.perf_counter() - started, usage.ru_maxrss / KIB_PER_MIB


def compare(sites: dict[str, str], models: list[Path], scratch: Path) -> None:
    for site in sites.values():
        compileall.compile_dir(site, quiet=1)  # as pip does
    print("| Model | Wheel | Seconds | MiB |\n|---|---|---|---|")
    for model in models:
        runs = [
            [command(site, model, scratch / model.name, "--effort", "fast") for site in sites.values()]
            for _ in range(RUNS)
        ]
        for name, own in zip(sites, zip(*runs, strict=True), strict=True):
            print(f"| {model.name} | {name} | {min(own)[0]:.2f} | {max(mib for _, mib in own):.0f} |")


def shrink(site: str, models: list[Path], scratch: Path) -> None:
    from skerry._command.direct.gltf.model import Gltf
    from skerry._command.direct.parts import Source
    from skerry._command.flags import OPTIONS

    def weighed(file: Path) -> tuple[int, int]:
        read = Gltf(Source(file, []), {name: option["default"] for name, option in OPTIONS.items()})
        return sum(read.image_texels().values()), read.bytes

    print("| Model | Texels | Bytes |\n|---|---|---|")
    shares = []
    for number, model in enumerate(models):
        command(site, model, output := scratch / str(number) / model.name, "--preset", "web")
        texels, size = (
            new / old if old else 1 for old, new in zip(weighed(model), weighed(output), strict=True)
        )
        print(f"| {model.name} | {texels:.0%} | {size:.0%} |", flush=True)
        shares.append((texels, size))
    figures: dict[str, Callable[[Any], float]] = {"Mean": statistics.mean, "Least": min, "Most": max}
    for name, figure in figures.items():
        print(
            f"| {name} | "
            + " | ".join(f"{figure(column):.1%}" for column in zip(*shares, strict=True))
            + " |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--wheel", type=Path, help="a built wheel (default: build one)")
    parser.add_argument("--beside", type=Path, metavar="WHEEL", help="time a plain pack beside this wheel's")
    asked = parser.parse_args()
    toolbox.continue_in(toolbox.blender_python(toolbox.NEWEST_BLENDER))
    with builds.importable(asked.wheel) as site, tempfile.TemporaryDirectory() as scratch:
        if asked.beside:
            with builds.importable(asked.beside) as older:
                compare({"This": site, "Older": older}, asked.models, Path(scratch))
        else:
            shrink(site, asked.models, Path(scratch))


if __name__ == "__main__":
    main()
