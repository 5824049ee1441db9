#!/usr/bin/env python3
"""Measure the library alone: nesting density, the gain from threads, or the cost of tiles and pins.

nesting
  Each FILE is a strip packing instance in the JSON form of the sparrow nesting solver, followed
  by `=` and a density in per cent to compare with. The texture has the shape of the strip at that
  density, with no margin and the instance's own turns.
threads
  Each FILE is an .npz layout, as measure_packers.py takes. It is packed on one thread and on all.
tiles
  Each layout is packed into one tile, and into 4 and 12 with as many pixels in all.
pins
  Each layout is packed whole, and around every third of its islands.
"""

import argparse
import importlib
import json
import os
import statistics
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli
from shipping import builds

_LONGER_SIDE_PX = 4096
_ROTATIONS = {(0,): "NONE", (0, 180): "HALF", (0, 90, 180, 270): "QUARTER"}


def _instance(path: Path, density: float) -> dict[str, Any]:
    """The arguments of `skerry.pack` for one nesting instance."""
    import numpy as np
    import shapely

    instance = json.loads(path.read_bytes())
    turns = {tuple(sorted(item["allowed_orientations"])) for item in instance["items"]}
    if len(turns) > 1 or not turns <= _ROTATIONS.keys():
        sys.exit(f"{path}: the items' turns are not all one of {list(_ROTATIONS)}")
    shapes = [
        shapely.Polygon(item["shape"]["data"]) for item in instance["items"] for _ in range(item["demand"])
    ]
    height = instance["strip_height"]
    strip = np.array([sum(shape.area for shape in shapes) / (height * density / 100), height])
    size = np.round(strip / strip.max() * _LONGER_SIDE_PX)

    points: list[Any] = []
    triangles = []
    for shape in shapes:
        rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)
        unique, corners = np.unique(rings[:, :3].reshape(-1, 2), axis=0, return_inverse=True)
        triangles.append(corners.reshape(-1, 3) + len(points))
        points.extend(unique)
    return {
        "uv": np.array(points) / size,
        "triangles": np.concatenate(triangles),
        "texture_size": tuple(size.astype(int)),
        "rotation": _ROTATIONS[turns.pop()],
    }


def nesting(skerry: ModuleType, args: argparse.Namespace) -> None:
    print(f"{'instance':16}{'islands':>8}{'density':>9}{'behind':>8}{'seconds':>9}")
    shortfalls = []
    for name, _, record in (file.rpartition("=") for file in args.files):
        if not name or not record.replace(".", "", 1).isdigit() or not float(record):
            sys.exit(f"Give each instance as FILE=DENSITY, not {name or record}")
        arguments = _instance(Path(name), float(record))
        limits = {"effort": args.effort or "BEST", "time_limit": args.time_limit}
        report = skerry.pack(**arguments, margin_px=0, border_px=0, **limits).report
        density = 100 * report["coverage"]
        shortfalls.append(float(record) - density)
        figures = f"{report['islands']:8}{density:9.2f}{shortfalls[-1]:8.2f}{report['seconds']:9.1f}"
        print(f"{Path(name).stem:16}{figures}", flush=True)
    print(f"Mean: {statistics.fmean(shortfalls):.2f} points behind")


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
    measures = {measure.__name__: measure for measure in (nesting, threads, tiles, pins)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("measure", choices=measures)
    add("files", nargs="+", metavar="FILE")
    add("--effort", type=str.upper, choices=cli.EFFORTS, help="default: BEST for nesting, else BALANCED")
    add("--time-limit", type=float, default=60, help="seconds for each pack (default: 60)")
    add("--wheel", type=Path, metavar="FILE", help="the wheel to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    with builds.importable(args.wheel):
        try:
            measures[args.measure](importlib.import_module("skerry"), args)
        except (OSError, ValueError, KeyError) as error:
            sys.exit(f"Cannot measure: {error!r}")


if __name__ == "__main__":
    main()
