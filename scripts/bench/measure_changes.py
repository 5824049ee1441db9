#!/usr/bin/env python3
"""Measure what a late change moves, and what keeping groups together costs.

update
  Each layout is packed. The island nearest to 0.5% of the texture then grows by 5% on each side, three
  small rectangles are put in the middle, and the layout is updated at a kept scale.
regions
  Each layout's islands are dealt in turn to 2 and to 8 groups, which are packed as regions.
"""

import argparse
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli
from shipping import builds

_OPTIONS = {"margin_px": 4, "border_px": 2, "device": "CPU"}
_NEW_SIZES = ((0.02, 0.02), (0.01, 0.04), (0.03, 0.015))


def update(skerry: ModuleType, mesh: dict[str, Any], effort: str) -> str:
    import numpy as np

    packed = skerry.pack(**mesh, **_OPTIONS, effort=effort)
    uv, triangles = packed.uv.copy(), mesh["triangles"]
    (ux, uy), (vx, vy) = ((uv[triangles[:, corner]] - uv[triangles[:, 0]]).T for corner in (1, 2))
    areas = np.abs(ux * vy - uy * vx) / 2
    is_grown = packed.islands == np.argmin(np.abs(np.log(np.bincount(packed.islands, areas) / 0.005 + 1e-12)))
    grown = np.unique(triangles[is_grown])
    uv[grown] += 0.05 * (uv[grown] - uv[grown].mean(axis=0))
    parts = np.concatenate([0.5 + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size for size in _NEW_SIZES])
    quads = len(uv) + 4 * np.arange(len(_NEW_SIZES))[:, None] + [0, 1, 2, 0, 2, 3]
    edited = {
        "uv": np.concatenate([uv, parts]),
        "triangles": np.concatenate([triangles, quads.reshape(-1, 3)]),
        "positions": np.concatenate([mesh["positions"], np.c_[parts, 1e4 + np.arange(len(parts)) // 4]]),
    }
    try:
        updated = skerry.pack(**edited, **_OPTIONS, keep_layout=True, scale_mode="KEEP")
    except skerry.PackError:
        return "refused"
    moved = (updated.uv[: len(uv)] != uv).any(axis=1)[triangles[:, 0]] & ~is_grown
    ratio = updated.report["seconds"] / skerry.pack(**mesh, **_OPTIONS, effort="FAST").report["seconds"]
    return (
        f"{areas[moved].sum() / areas.sum():6.1%} of the area moved, in {ratio:.1f} times a FAST pack's time"
    )


def regions(skerry: ModuleType, mesh: dict[str, Any], effort: str) -> str:
    plain = skerry.pack(**mesh, **_OPTIONS, effort=effort)
    figures = []
    for count in (2, 8):
        grouped = {"groups": plain.islands % count, "group_layout": "REGIONS"}
        report = skerry.pack(**mesh, **_OPTIONS, **grouped, effort=effort).report
        loss, ratio = (
            plain.report["coverage"] - report["coverage"],
            report["seconds"] / plain.report["seconds"],
        )
        figures.append(f"{count} groups lose {100 * loss:4.1f} points, in {ratio:4.1f} times the time")
    return "; ".join(figures)


def main() -> None:
    measures = {measure.__name__: measure for measure in (update, regions)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="as measure_packers.py's .npz")
    parser.add_argument(
        "--effort", type=str.upper, choices=cli.EFFORTS, default="BALANCED", help="of each pack"
    )
    parser.add_argument("--wheel", type=Path, metavar="FILE", help="the wheel to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    from check_gpu import load

    with builds.importable(args.wheel):
        skerry = importlib.import_module("skerry")
        for path in args.files:
            try:
                print(f"{path.stem:16}{measures[args.measure](skerry, load(path), args.effort)}", flush=True)
            except (OSError, ValueError, KeyError) as error:
                sys.exit(f"Cannot measure {path}: {error!r}")


if __name__ == "__main__":
    main()
