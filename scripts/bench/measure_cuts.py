#!/usr/bin/env python3
"""Measure what each budget of new seams gains, through `skerry.pack`. Each FILE is an .npz layout."""

import argparse
import importlib
import statistics
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli
from shipping import builds

_PICTURED_BUDGET = 0.25


def _packs(skerry: ModuleType, files: list[Path], budget: float, args: argparse.Namespace) -> list[Any]:
    from check_gpu import load

    options = {"margin_px": 4, "border_px": 2, "effort": args.effort, "rotation": args.rotation}
    return [skerry.pack(**load(file), **options, device="CPU", max_new_seams=budget) for file in files]


def measure(skerry: ModuleType, args: argparse.Namespace) -> list[tuple[float, float]]:
    """For each budget, the mean per cent of new seam and of coverage."""
    print(f"{'budget':>7}{'spent':>8}{'coverage':>10}{'gain':>7}{'least':>7}{'time':>7}")
    points, whole = [], None
    for budget in (0, *args.budgets):
        reports = [packed.report for packed in _packs(skerry, args.files, budget, args)]
        whole = whole or reports
        pairs = zip(reports, whole, strict=True)
        time = statistics.geometric_mean(cut["seconds"] / uncut["seconds"] for cut, uncut in pairs)
        spent, covered = (
            100 * statistics.fmean(r[key] for r in reports) for key in ("new_seams", "coverage")
        )
        points.append((spent, covered))
        least = 100 * min(report["coverage"] for report in reports)
        gain = covered - points[0][1]
        print(f"{budget:7}{spent:7.1f}%{covered:9.1f}%{gain:+7.1f}{least:7.1f}{time:6.1f}x", flush=True)
    return points


def draw_chart(points: list[tuple[float, float]], budgets: list[float], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.5, 3.8), layout="constrained").subplots()
    axes.plot(*zip(*points, strict=True), marker="o")
    for budget, point in zip((0, *budgets), points, strict=True):
        axes.annotate(f"budget {budget}", point, (6, -12), textcoords="offset points")
    axes.set(xlabel="New seam that was spent, % of all outlines", ylabel="Mean coverage, %")
    axes.margins(0.14)
    axes.grid(alpha=0.3)
    axes.figure.savefig(path, dpi=100)  # type: ignore[union-attr]


def draw_picture(whole: Any, cut: Any, path: Path) -> None:
    """Each part has the colour of the island that it came from."""
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.3), layout="constrained")
    panels = figure.subplots(1, 2, subplot_kw={"aspect": 1, "xticks": [], "yticks": []})
    titles = "Uncut", f"{cut.report['new_seams']:.0%} more seam"
    for axes, packed, title in zip(panels, (whole, cut), titles, strict=True):
        faces = packed.uv[packed.triangles]
        axes.add_collection(PolyCollection(faces, array=whole.islands % 20, cmap="tab20", antialiased=False))
        axes.set(title=f"{title}: {packed.report['coverage']:.1%} covered", xlim=(0, 1), ylim=(0, 1))
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE")
    add("--budgets", nargs="+", type=float, default=[0.02, 0.05, 0.1, 0.25, 0.5])
    add("--effort", type=str.upper, choices=cli.EFFORTS, default="FAST")
    add("--rotation", type=str.upper, choices=cli.ROTATIONS, default="QUARTER")
    add("--chart", type=Path, metavar="PNG", help="draw coverage against seam length")
    add("--picture", type=Path, metavar="PNG", help="draw the first layout, uncut and cut")
    add("--wheel", type=Path, metavar="FILE", help="the wheel to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    with builds.importable(args.wheel):
        skerry = importlib.import_module("skerry")
        points = measure(skerry, args)
        if args.chart:
            draw_chart(points, args.budgets, args.chart)
        if args.picture:
            whole, cut = (_packs(skerry, args.files[:1], budget, args)[0] for budget in (0, _PICTURED_BUDGET))
            draw_picture(whole, cut, args.picture)


if __name__ == "__main__":
    main()
