#!/usr/bin/env python3
"""Measure Skerry and Blender's packer on very many different islands.

The islands are stretched and turned copies of those in FILE, which is any file that benchmark.py
takes; a scan suits best. The packers run as they do there. Coverage is the sum of the faces'
areas, and the gap is not measured, since exact geometry would take longer than the packing.
"""

import argparse
import math
import sys
from pathlib import Path

import toolbox
from bench import cli

_USUAL_ISLANDS = 100_000
_USUAL_TEXTURE_PX = 12_288


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--islands", nargs="+", type=cli.positive, default=[_USUAL_ISLANDS], help="default: 100000")
    add("--texture-px", type=cli.positive, help="default: 12288 for 100000 islands, its area in proportion")
    add("--library", action="store_true", help="measure only skerry.pack, outside Blender")
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    toolbox.continue_in(toolbox.blender_python(args.blender))
    from bench import compare, multiply, results
    from bench.task import Task

    peers = [] if args.library else ["blender"]
    packers = compare.packers(peers, args.effort, cli.extension(args), args.library)
    comparison = compare.Comparison(packers, exact=False)
    if source := comparison.load(args.file):
        for islands in args.islands:
            layout = multiply.multiplied(source, islands)
            texture_px = args.texture_px or round(_USUAL_TEXTURE_PX * math.sqrt(islands / _USUAL_ISLANDS))
            for rotation in args.rotation:
                comparison.run(layout, Task(texture_px, args.gap_px, rotation))
    if args.json:
        results.save(comparison.rows, args.json)
    return comparison.failed


if __name__ == "__main__":
    sys.exit(main())
