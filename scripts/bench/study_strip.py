#!/usr/bin/env python3
"""Study the strip methods on seeded cases, and draw the charts of docs/strip-and-sprite.md.

It prints each method's height over the lower bound, and what ten times as many boxes cost it.
Times are CPU time on one core, through `skerry.pack_strip`.
"""

import argparse
import heapq
import importlib
import json
import math
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds

METHODS = ["NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST"]
COUNTS = [10, 30, 100, 300, 1000, 3000, 10_000]
SEEDS = range(3)
GROWTH_COUNTS = (10_000, 100_000)
GROWTH_SEEDS = range(9)
RATIO_TICKS = [1, 1.1, 1.25, 1.5, 2, 3, 5, 10, 20, 100]
WIDTH = 1000
SIDE = 100  # the longest side of a random box

Size = tuple[int, int]


class Case(NamedTuple):
    sizes: Any  # a list of sizes, or an array
    width: int


def _random_sizes(rng: random.Random, count: int) -> list[Size]:
    return [(rng.randint(1, SIDE), rng.randint(1, SIDE)) for _ in range(count)]


def _oblongs(rng: random.Random, count: int) -> list[Size]:
    """Each is narrower than it is tall."""
    pairs = (rng.sample(range(1, SIDE + 1), 2) for _ in range(count))
    return [(min(pair), max(pair)) for pair in pairs]


def cutting(rng: random.Random, count: int) -> Case:
    """A rectangle whose largest part is cut until there are enough, so the lower bound is the optimum."""
    height = max(WIDTH // 2, count * SIDE**2 // (4 * WIDTH))
    parts = [(-WIDTH * height, WIDTH, height)]
    while len(parts) < count:
        _, w, h = heapq.heappop(parts)
        if rng.random() < w / (w + h):
            cut = rng.randint(1, w - 1) if w > 1 else w
            halves = [(cut, h), (w - cut, h)]
        else:
            cut = rng.randint(1, h - 1) if h > 1 else h
            halves = [(w, cut), (w, h - cut)]
        for w, h in halves:
            if w and h:
                heapq.heappush(parts, (-w * h, w, h))
    sizes = [(w, h) for _, w, h in parts]
    rng.shuffle(sizes)
    return Case(sizes, WIDTH)


FAMILIES: dict[str, Callable[[random.Random, int], Case]] = {
    "random": lambda rng, count: Case(_random_sizes(rng, count), WIDTH),
    "all wide": lambda rng, count: Case([(h, w) for w, h in _oblongs(rng, count)], WIDTH),
    "all narrow": lambda rng, count: Case(_oblongs(rng, count), WIDTH),
    "all squares": lambda rng, count: Case([(w, w) for w, _ in _random_sizes(rng, count)], WIDTH),
    "narrow strip": lambda rng, count: Case(_random_sizes(rng, count), SIDE * 6 // 5),
    "wide strip": lambda rng, count: Case(_random_sizes(rng, count), 10 * WIDTH),
    "cuttings": cutting,
}


def generate(family: str, count: int, seed: int) -> Case:
    return FAMILIES[family](random.Random(f"{family} {count} {seed}"), count)


def lower_bound(case: Case) -> int:
    by_area = math.ceil(sum(w * h for w, h in case.sizes) / case.width)
    return int(max(by_area, *(h for _, h in case.sizes)))


class Result(NamedTuple):
    ratio: float
    seconds: float


def run(case: Case, methods: Sequence[str], bound: int | None = None) -> dict[str, Result]:
    pack_strip = importlib.import_module("skerry").pack_strip
    sizes, bound = importlib.import_module("numpy").array(case.sizes), bound or lower_bound(case)
    results = {}
    for method in methods:
        start = time.thread_time()
        height = pack_strip(sizes, case.width, method).height
        results[method] = Result(height / bound, time.thread_time() - start)
    return results


def measure(family: str, count: int, seeds: range, methods: Sequence[str]) -> dict[str, Result]:
    """The mean ratio and the median time."""
    runs = [run(generate(family, count, seed), methods) for seed in seeds]
    return {
        method: Result(
            statistics.mean(results[method].ratio for results in runs),
            statistics.median(results[method].seconds for results in runs),
        )
        for method in methods
    }


def growth(family: str) -> list[float]:
    """The two counts take turns, so that a change in the machine's load meets both."""
    methods = METHODS[:-1]
    pairs = [[run(generate(family, n, seed), methods) for n in GROWTH_COUNTS] for seed in GROWTH_SEEDS]
    return [statistics.median(many[m].seconds / few[m].seconds for few, many in pairs) for m in methods]


def print_table(title: str, columns: Sequence[str], rows: dict[str, list[float]], digits: int) -> None:
    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, values in rows.items():
        cells = [name.replace("|", r"\|"), *(f"{value:.{digits}f}" for value in values)]
        print(f"| {' | '.join(cells)} |", flush=True)


def draw(results: dict[str, list[dict[str, Result]]], field: str, label: str, path: Path) -> None:
    import numpy as np
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 8), layout="constrained")
    *panels, spare = figure.subplots(2, 4, sharey=True).flat
    for panel, (family, by_count) in zip(panels, results.items(), strict=True):
        for method, marker in zip(METHODS, "os^vDPX*", strict=True):
            values = [getattr(result[method], field) for result in by_count]
            panel.plot(COUNTS, values, marker=marker, markersize=4, linewidth=1.2, label=method)
        panel.set(title=family, xscale="log", xlabel="boxes")
        if field == "seconds":
            panel.set_yscale("log")
        else:
            # Linear within 10% of the bound, where the good methods differ, and logarithmic above.
            panel.set_yscale(
                "function", functions=(lambda y: np.arcsinh(10 * (y - 1)), lambda y: 1 + np.sinh(y) / 10)
            )
            panel.set_yticks(RATIO_TICKS, [f"{tick:g}" for tick in RATIO_TICKS])
            panel.set_ylim(0.99, RATIO_TICKS[-1])
        panel.grid(alpha=0.3)
    figure.supylabel(label)
    spare.axis("off")
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center")
    figure.savefig(path, dpi=85)
    print(path)


def study(charts: Path) -> None:
    charts.mkdir(parents=True, exist_ok=True)
    results = {family: [measure(family, count, SEEDS, METHODS) for count in COUNTS] for family in FAMILIES}
    draw(results, "ratio", "height over the lower bound", charts / "strip-height.png")
    draw(results, "seconds", "seconds", charts / "strip-time.png")
    for count in (100, 10_000):
        at = COUNTS.index(count)
        rows = {family: [found[at][m].ratio for m in METHODS] for family, found in results.items()}
        print_table(f"Height over the lower bound, {count:,} boxes", METHODS, rows, 3)


def study_instances(path: Path) -> None:
    try:
        cases = {
            name: (Case(known["rects"], known["width"]), known["optimal_height"])
            for name, known in json.loads(path.read_text(encoding="utf-8")).items()
        }
        results = {name: run(case, METHODS, height) for name, (case, height) in cases.items()}
        slowest = max(found["BEST"].seconds for found in results.values())
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"{path} is not a file of strip instances (see --help): {error!r}")
    rows = {name: [100 * (found[m].ratio - 1) for m in METHODS] for name, found in results.items()}
    means = [statistics.mean(column) for column in zip(*rows.values(), strict=True)]
    print_table("Per cent above the best known height", METHODS, rows | {"**mean**": means}, 2)
    print(f"\nThe longest that BEST took: {slowest:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    only = parser.add_mutually_exclusive_group()
    charts = toolbox.ROOT / "docs" / "charts"
    only.add_argument("--charts", type=Path, default=charts, metavar="FOLDER", help="default: docs/charts")
    only.add_argument("--growth", action="store_true", help="only measure the cost of ten times the boxes")
    only.add_argument(
        "--instances",
        type=Path,
        metavar="FILE",
        help='only pack a JSON file of {"name": {"width": W, "optimal_height": H, "rects": [[w, h], ...]}}',
    )
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    with builds.importable():
        if args.instances:
            study_instances(args.instances)
            return
        if not args.growth:
            study(args.charts)
        title = "Time for {1:,} boxes over that for {0:,}".format(*GROWTH_COUNTS)
        print_table(title, METHODS[:-1], {family: growth(family) for family in FAMILIES}, 1)


if __name__ == "__main__":
    main()
