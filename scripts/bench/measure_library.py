#!/usr/bin/env python3
"""Measure the library alone: nesting density, the gain from threads, or the cost of tiles and pins.

nesting
  Each FILE is a strip packing instance in the JSON form of the sparrow nesting solver. That runs first.
  The texture has the shape of its strip, with no margin and the instance's own turns.
width
  Each layout is packed on one thread. Its work over the longest chain of dependent work is the most that
  any number of cores could give. With --attempts, that is for MAX with one round of that width.
threads
  Each FILE is an .npz layout, as measure_packers.py takes. It is packed on one thread and on all.
tiles
  Each layout is packed into one tile, and into 4 and 12 with as many pixels in all.
pins
  Each layout is packed whole, and around every third of its islands.
"""

import argparse
import functools
import importlib
import os
import statistics
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli
from bench.chain import ENVIRONMENT, work_and_chain
from bench.nesting import instance_of, sparrow_density
from shipping import builds


def nesting(skerry: ModuleType, args: argparse.Namespace) -> None:
    if not args.sparrow:
        sys.exit("Name the sparrow program with --sparrow")
    print(f"{'instance':16}{'islands':>8}{'sparrow':>9}{'Skerry':>9}{'lead':>8}{'rounds':>8}")
    leads = []
    for path in map(Path, args.files):
        theirs = sparrow_density(args.sparrow, path, args.time_limit)
        limits = {"effort": args.effort or "MAX", "time_limit": args.time_limit}
        report = skerry.pack(**instance_of(path, theirs), margin_px=0, border_px=0, **limits).report
        ours = 100 * report["coverage"]
        leads.append(ours - theirs)
        figures = f"{report['islands']:8}{theirs:9.2f}{ours:9.2f}{leads[-1]:+8.2f}{report['rounds']:8}"
        print(f"{path.stem:16}{figures}", flush=True)
    print(f"Mean lead: {statistics.fmean(leads):+.2f} points")


def width(skerry: ModuleType, args: argparse.Namespace) -> None:
    from check_gpu import load

    print(f"{'layout':16}{'work':>9}{'chain':>9}{'ratio':>8}")
    options = _options(args) | {"time_limit": 0, "rotation": args.rotation}
    if args.attempts:
        options |= {"effort": "MAX", "attempts": args.attempts, "rounds": 1}
    ratios = []
    for path in map(Path, args.files):
        pack = functools.partial(skerry.pack, **load(path), **options)
        work, chain = work_and_chain(pack)
        ratios.append(work / chain)
        print(f"{path.stem:16}{work:9.2f}{chain:9.2f}{ratios[-1]:8.1f}", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f}")


def threads(skerry: ModuleType, args: argparse.Namespace) -> None:
    from check_gpu import load

    counts = (1, os.cpu_count())
    if sys.platform == "linux":  # where a process may be held to fewer
        counts = (1, len(os.sched_getaffinity(0)))
    print(f"{'layout':16}{'seconds on 1':>14}{f'on {counts[1]}':>9}{'ratio':>8}")
    ratios = []
    for path in map(Path, args.files):
        seconds = []
        for count in counts:
            os.environ["RAYON_NUM_THREADS"] = str(count)
            seconds.append(skerry.pack(**load(path), **_options(args)).report["seconds"])
        ratios.append(seconds[0] / seconds[1])
        print(f"{path.stem:16}{seconds[0]:14.2f}{seconds[1]:9.2f}{ratios[-1]:8.2f}", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f} times as quick")


def tiles(skerry: ModuleType, args: argparse.Namespace) -> None:
    from check_gpu import load

    print(f"{'layout':16}{'tiles':>6}{'side':>6}{'coverage':>10}{'seconds':>9}")
    for path in map(Path, args.files):
        for count in (1, 4, 12):
            side = round(2048 / count**0.5)
            report = skerry.pack(
                **load(path), **_options(args), tiles=count, texture_size=(side, side)
            ).report
            figures = f"{100 * report['coverage']:10.1f}{report['seconds']:9.2f}"
            print(f"{path.stem:16}{count:6}{side:6}{figures}", flush=True)


def pins(skerry: ModuleType, args: argparse.Namespace) -> None:
    import numpy as np

    from check_gpu import load

    print(f"{'layout':16}{'coverage':>9}{'pinned':>8}{'seconds':>9}{'pinned':>8}{'ratio':>8}")
    ratios = []
    for path in map(Path, args.files):
        mesh = load(path)
        plain = skerry.pack(**mesh, **_options(args))
        pinned = np.zeros(len(mesh["uv"]), bool)
        pinned[mesh["triangles"][plain.islands % 3 == 1]] = True
        around = skerry.pack(**mesh, **_options(args), pinned=pinned, keep_pinned=True).report
        ratios.append(around["seconds"] / plain.report["seconds"])
        coverages = f"{100 * plain.report['coverage']:9.1f}{100 * around['coverage']:8.1f}"
        times = f"{plain.report['seconds']:9.2f}{around['seconds']:8.2f}{ratios[-1]:8.2f}"
        print(f"{path.stem:16}{coverages}{times}", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f} times as long")


def _options(args: argparse.Namespace) -> dict[str, Any]:
    spacing = {"margin_px": 4, "border_px": 2}
    return {**spacing, "effort": args.effort or "BALANCED", "device": "CPU", "time_limit": args.time_limit}


def main() -> None:
    measures = {measure.__name__: measure for measure in (nesting, width, threads, tiles, pins)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("measure", choices=measures)
    add("files", nargs="+", metavar="FILE")
    add("--effort", type=str.upper, choices=cli.EFFORTS, help="default: MAX for nesting, else BALANCED")
    add("--time-limit", type=float, default=60, help="seconds for each pack (default: 60)")
    add("--rotation", type=str.upper, choices=cli.ROTATIONS, default="QUARTER", help="for width")
    add("--attempts", type=cli.positive, help="for width")
    add("--sparrow", type=Path, metavar="PROGRAM", help="for nesting")
    add("--wheel", type=Path, metavar="FILE", help="the wheel to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    if args.measure == "width":
        os.environ |= ENVIRONMENT
    with builds.importable(args.wheel):
        try:
            measures[args.measure](importlib.import_module("skerry"), args)
        except (OSError, ValueError, KeyError) as error:
            sys.exit(f"Cannot measure: {error!r}")


if __name__ == "__main__":
    main()
