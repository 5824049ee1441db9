"""The flags that both benchmarks take. This module needs nothing installed."""

import argparse
from pathlib import Path

import toolbox
from shipping import builds

PEERS = {
    "blender": "Blender",
    "blender-fraction": "Blender Fraction",
    "xatlas": "xatlas",
    "xatlas-brute": "xatlas brute",
}
EFFORTS = ["FAST", "BALANCED", "BEST", "MAX"]
ROTATIONS = ["NONE", "HALF", "QUARTER", "ANY"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return int(text)


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = made.add_argument
    add("--effort", nargs="+", type=str.upper, choices=EFFORTS, default=["FAST"], help="default: FAST")
    add(
        "--rotation",
        nargs="+",
        type=str.upper,
        choices=ROTATIONS,
        default=["QUARTER"],
        help="default: QUARTER",
    )
    add("--gap-px", type=positive, default=4, help="between islands; half of it to the edge (default: 4)")
    add("--blender", choices=toolbox.PYTHON_OF_BLENDER, default="4.5", help="default: 4.5")
    add("--zip", type=Path, metavar="FILE", help="the extension to measure (default: build it)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    return made


def extension(args: argparse.Namespace) -> Path:
    return args.zip or builds.build().extension
