#!/usr/bin/env python3
"""Measure how the time and memory of a pack and of Check grow, on odd shapes and on ten times as much.

The exit status is 1 if time grows more than 20 times, or memory more than 12 times. With --time-limit,
it instead shows how long the larger input runs past that limit, and past Ctrl+C.
"""

import argparse
import contextlib
import importlib
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench.cost import Cost, cost_of, isolated
from shipping import builds

MOST_TIME_GROWTH = 20
MOST_MEMORY_GROWTH = 12
# Less than these is noise, and counts as this much.
LEAST_SECONDS = 0.02
LEAST_MIB = 4

_OPTIONS: dict[str, Any] = {
    "effort": "FAST",
    "texture_size": (4096, 4096),
    "margin_px": 1,
    "border_px": 1,
    "device": "CPU",
}


def cost(name: str, count: int, call: str, options: dict[str, Any]) -> Cost:
    import numpy as np

    from bench import odd_shapes

    skerry = importlib.import_module("skerry")
    arguments = _OPTIONS | odd_shapes.ALL[name].make(count) | options
    mesh = {"name": name, "uv": np.float32(arguments["uv"]), "triangles": np.uint32(arguments["triangles"])}
    checked = {key: value for key, value in arguments.items() if key in skerry._native.check_options()}

    def pack() -> None:
        try:
            skerry.pack(**arguments)
        except skerry.PackError as error:
            if error.details["kind"] != "does_not_fit":
                raise

    def interrupt() -> None:
        timer = threading.Timer(arguments.pop("time_limit"), signal.raise_signal, [signal.SIGINT])
        with contextlib.suppress(KeyboardInterrupt):
            timer.start()
            pack()
            timer.cancel()

    calls = {
        "pack": pack,
        "interrupt": interrupt,
        "check": lambda: skerry._native.check_meshes([mesh], checked),
    }
    return cost_of(calls[call], time.perf_counter if options["time_limit"] else time.process_time)


def growth(name: str, count: int, call: str, options: dict[str, Any]) -> bool:
    """Prints a row, and tells whether it is within bounds."""
    few, many = (isolated(cost, name, size, call, options) for size in (count, 10 * count))
    longer = max(many.seconds, LEAST_SECONDS) / max(few.seconds, LEAST_SECONDS)
    memory = max(many.peak_mib or 0, LEAST_MIB) / max(few.peak_mib or 0, LEAST_MIB)
    is_within = longer <= MOST_TIME_GROWTH and memory <= MOST_MEMORY_GROWTH
    figures = f"{10 * count:9}{many.seconds:9.2f}{longer:8.1f}{many.peak_mib or 0:7.0f}{memory:8.1f}"
    print(f"{name:23}{call:6}{figures}{'' if is_within else '  too steep'}", flush=True)
    return is_within


def overrun(name: str, count: int, options: dict[str, Any]) -> None:
    costs = [isolated(cost, name, 10 * count, call, options) for call in ("pack", "interrupt")]
    past = "".join(f"{max(each.seconds - options['time_limit'], 0):13.2f}" for each in costs)
    print(f"{name:23}{10 * count:9}{past}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shapes", nargs="*", metavar="SHAPE", help="of those in odd_shapes.py (default: all)")
    add("--effort", type=str.upper, default="FAST", help="default: FAST")
    add("--time-limit", type=float, default=0, metavar="SECONDS")
    add("--wheel", type=Path, metavar="FILE", help="the wheel to measure (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.check_python())
    from bench.odd_shapes import ALL

    if unknown := set(args.shapes) - set(ALL):
        parser.error(f"no such shape: {', '.join(sorted(unknown))}")
    counts = {name: ALL[name].size for name in args.shapes or ALL}
    options = {"effort": args.effort, "time_limit": args.time_limit}
    with builds.importable(args.wheel):
        if args.time_limit:
            print(f"{'shape':23}{'count':>9}{'past limit':>13}{'past Ctrl+C':>13}")
            for name, count in counts.items():
                overrun(name, count, options)
            return
        print(f"{'shape':29}{'count':>9}{'CPU s':>9}{'growth':>8}{'MiB':>7}{'growth':>8}")
        rows = [growth(*shape, call, options) for shape in counts.items() for call in ("pack", "check")]
    sys.exit(not all(rows))


if __name__ == "__main__":
    main()
