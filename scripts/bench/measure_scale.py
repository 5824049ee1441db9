#!/usr/bin/env python3
"""Measure Skerry and Blender's packer on very many different islands.

The islands are stretched and turned copies of those in FILE, which is any file that measure_packers.py
takes; a scan suits best. The packers run as they do there. Coverage is the sum of the faces'
areas, and the gap is not measured, since exact geometry would take longer than the packing.

Where the default texture would pass Skerry's limit, as for a million islands, it and the gap are
both halved, which is the same problem in UV units.
"""

import argparse
import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli

_USUAL_ISLANDS = 100_000
_USUAL_TEXTURE_PX = 12_288
_LARGEST_TEXTURE_PX = 32_768  # that Skerry accepts


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--islands", nargs="+", type=cli.positive, default=[_USUAL_ISLANDS], help="default: 100000")
    add("--texture-px", type=cli.positive, help="default: 12288 for 100000 islands, its area in proportion")
    add("--library", action="store_true", help="measure only skerry.pack, outside Blender")
    return parser.parse_args()


def texture_and_gap_px(args: argparse.Namespace, islands: int) -> tuple[int, int]:
    if args.texture_px:
        return args.texture_px, args.gap_px
    texture_px, gap_px = _USUAL_TEXTURE_PX * math.sqrt(islands / _USUAL_ISLANDS), args.gap_px
    while texture_px > _LARGEST_TEXTURE_PX and gap_px % 4 == 0:  # the border must stay whole too
        texture_px, gap_px = texture_px / 2, gap_px // 2
    return round(texture_px), gap_px


def main() -> int:
    args = parse_args()
    toolbox.continue_in(toolbox.blender_python(args.blender))
    from bench import compare, multiply, results
    from bench.contract import Task

    peers = [] if args.library else ["blender"]
    packers = compare.packers(peers, args.effort, cli.extension(args), args.library)
    comparison = compare.Comparison(packers, exact=False)
    if source := comparison.load(args.file):
        for islands in args.islands:
            layout = multiply.multiplied(source, islands)
            for rotation in args.rotation:
                comparison.run(layout, Task(*texture_and_gap_px(args, islands), rotation))
    if args.json:
        results.save(comparison.rows, args.json)
    return comparison.failed


if __name__ == "__main__":
    sys.exit(main())
