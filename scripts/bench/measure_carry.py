#!/usr/bin/env python3
"""Measure carrying colour, normal and roughness to a new layout, beside baking the same with Cycles.

Each runs in a Blender of its own, with the 8-bit source images already in memory. Skerry's time is
the whole operator (packing at any angle, redrawing, and storing PNG files in the .blend file) and
then loading the new images. Cycles is given Skerry's layout, and bakes with one sample. Its time is
shown with and without storing.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("size", nargs="?", type=cli.positive, default=4096, help="the images' side in pixels (default: 4096)")
    add("--blender", choices=toolbox.PYTHON_OF_BLENDER, default="4.5", help="default: 4.5")
    add("--zip", type=Path, metavar="FILE", help="the extension to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.blender_python(args.blender))
    from bench import transfer
    from bench.cost import isolated

    extension = cli.extension(args)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        isolated(transfer.prepare, folder, args.size)
        carry = isolated(transfer.carry, folder, extension)
        bake, store, agreement = isolated(transfer.bake, folder)

    images_mib = 3 * 4 * args.size**2 / 2**20
    print(f"Three images of {args.size} x {args.size} px, {images_mib:.0f} MiB in Blender")
    rows = {
        "Skerry": carry,
        "Cycles": bake,
        "Cycles, stored": bake._replace(seconds=bake.seconds + store.seconds),
    }
    for label, (seconds, peak_mib) in rows.items():
        memory = (
            "" if peak_mib is None else f"{peak_mib:7.0f} MiB more, {peak_mib / images_mib:.1f}x the images"
        )
        print(f"{label:15}{seconds:7.2f} s {seconds / carry.seconds:5.1f}x{memory}")
    print(
        "The two results agree to",
        ", ".join(f"{db:.0f} dB in {key.lower()}" for key, db in agreement.items()),
    )


if __name__ == "__main__":
    main()
