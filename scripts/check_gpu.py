#!/usr/bin/env python3
"""Check that a GPU packs exactly as the CPU does, and time both. It needs only numpy and a wheel.

Layouts are generated, and more can be given as .npz files. These hold `uv` and `face_sizes`, and
may hold `positions` and `corner_verts`, as a mesh in Blender does.
"""

import argparse
import collections
import importlib
import logging
import os
import re
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Mesh = dict[str, Any]
USUAL = {"texture_size": (2048, 2048), "margin_px": 4, "border_px": 2, "effort": "FAST"}
VARIANTS: list[dict[str, Any]] = [
    {"rotation": "NONE", "alignment": 4},
    {"rotation": "HALF", "search_depth": 40, "texture_size": (4096, 512)},
    {"rotation": "ANY", "rotation_step": 45, "candidates": 2},
    {"rotation": "QUARTER", "grid_resolution": 4096},
    {"rotation": "QUARTER", "effort": "BALANCED"},
]
BATCH = re.compile(r"Ran (\d+) (\w+) of about ([\d.]+) ms on (\w+) in ([\d.]+) ms")


def stars(count: int, seed: int = 0) -> Mesh:
    """Ragged islands of mixed sizes, each a fan of triangles."""
    random, corners = np.random.default_rng(seed), 9
    angles = np.arange(corners) * 2 * np.pi / corners
    rims = np.stack([np.cos(angles), np.sin(angles)], axis=1) * random.uniform(0.4, 1, (count, corners, 1))
    rims *= random.uniform(0.3, 1, (count, 1, 2)) / np.sqrt(1 + np.arange(count))[:, None, None]
    uv = np.concatenate([rims, np.zeros((count, 1, 2))], axis=1) + 3 * np.arange(count)[:, None, None]
    fan = np.array([(corners, corner, (corner + 1) % corners) for corner in range(corners)])
    triangles = fan + (corners + 1) * np.arange(count)[:, None, None]
    return {"uv": uv.reshape(-1, 2), "triangles": triangles.reshape(-1, 3)}


def load(path: Path) -> Mesh:
    with np.load(path) as data:
        sizes = data["face_sizes"].astype(np.int64)
        ends = np.cumsum(sizes)
        firsts, corners = np.repeat(ends - sizes, sizes), np.arange(ends[-1])
        fans = np.column_stack([firsts, corners - 1, corners])[corners - firsts >= 2]
        positions = data["positions"][data["corner_verts"]] if "positions" in data else None
        return {"uv": data["uv"], "triangles": fans, "positions": positions}


@dataclass
class Batch:
    parts: int
    kind: str
    guessed_ms: float  # for one part on one core
    ms: float


class Run(logging.Handler):
    """One pack, and the batches that the library logs during it."""

    def __init__(self, mesh: Mesh, device: str, threads: int = 0, **options: Any) -> None:
        super().__init__()
        self.batches: list[Batch] = []
        os.environ["RAYON_NUM_THREADS"] = str(threads)
        logger = logging.getLogger("skerry")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(self)
        start = time.perf_counter()
        packed = importlib.import_module("skerry").pack(**mesh, device=device, **{**USUAL, **options})
        self.seconds = time.perf_counter() - start
        logger.removeHandler(self)
        self.bits, self.report = packed.uv.tobytes(), packed.report

    def emit(self, record: logging.LogRecord) -> None:
        if found := BATCH.match(record.getMessage()):
            self.batches.append(Batch(int(found[1]), found[2], float(found[3]), float(found[5])))
        elif record.levelno >= logging.WARNING:
            print(record.getMessage(), file=sys.stderr)

    def ms(self, kind: str, parts: int | None = None) -> float:
        return sum(batch.ms for batch in self.batches if batch.kind == kind and parts in (None, batch.parts))


def check_parity(cases: list[tuple[str, Mesh, dict[str, Any]]]) -> int:
    """Returns how many cases differ."""
    print("\nParity. Seconds for the whole pack, on all cores and on the GPU")
    faults, spent = 0, collections.defaultdict[str, Any](lambda: np.zeros(2))
    for name, mesh, options in cases:
        cpu, gpu = (Run(mesh, device, **options) for device in ("CPU", "CUDA"))
        same = cpu.bits == gpu.bits and gpu.report["device"] == "CUDA"
        faults += not same
        for kind in {batch.kind for batch in cpu.batches}:
            spent[kind] += (cpu.ms(kind), gpu.ms(kind))
        settings = " ".join(f"{key}={value}" for key, value in options.items())
        verdict = "same" if same else "DIFFERENT"
        print(f"{name:14}{cpu.seconds:7.2f}{gpu.seconds:7.2f}  {verdict}  {settings}", flush=True)
    for kind, (on_cpu, on_gpu) in sorted(spent.items()):
        print(f"All {kind}: {on_cpu:.0f} ms on the CPU, {on_gpu:.0f} ms on the GPU")
    return faults


def check_speed(meshes: dict[str, Mesh], attempts: int) -> int:
    """Returns how many layouts differ."""
    print(f"\nSpeed with attempts={attempts}, on one core, on all {os.cpu_count()}, and on the GPU")
    print(f"{'':22}{'ms for each round':^34}{'seconds for skerry.pack':^40}{'one core':>8}")
    columns = f"{'one':>9}{'all':>8}{'GPU':>8}{'one/GPU':>9}"
    print(f"{'layout':14}{'islands':>8}{columns}{columns}{'AUTO':>7}{'/guess':>7}")
    faults = 0
    for name, mesh in meshes.items():
        setups = [("CPU", 1), ("CPU", 0), ("CUDA", 0), ("AUTO", 0)]
        runs = [Run(mesh, device, threads, attempts=attempts) for device, threads in setups]
        rounds = [batch for batch in runs[0].batches if (batch.kind, batch.parts) == ("attempts", attempts)]
        if not rounds:
            print(f"{name:14}is packed without rounds of attempts")
            continue
        line = f"{name:14}{runs[0].report['islands']:8}"
        one, every, gpu, _ = (run.ms("attempts", attempts) / len(rounds) for run in runs)
        line += f"{one:9.1f}{every:8.1f}{gpu:8.1f}{one / gpu:9.1f}"
        guess = one / np.mean([batch.guessed_ms * attempts for batch in rounds])
        one, every, gpu, auto = (run.seconds for run in runs)
        line += f"{one:9.2f}{every:8.2f}{gpu:8.2f}{one / gpu:9.1f}{auto:7.2f}{guess:7.2f}"
        same = len({run.bits for run in runs}) == 1
        faults += not same
        print(line if same else f"{line}  DIFFERENT", flush=True)
    return faults


def check(files: dict[str, Mesh], timed: list[str], attempts: int, only: str | None) -> int:
    first, second = (Run(stars(3), "CUDA", grid_resolution=32) for _ in range(2))
    print(f"{first.report['gpu']} started in {first.seconds - second.seconds:.2f} s")
    meshes = {f"stars_{count}": stars(count) for count in (12, 60, 400, 3000)} | files
    if unknown := set(timed) - set(meshes):
        sys.exit(f"No such layout: {', '.join(sorted(unknown))}")
    faults = 0
    if only != "speed":
        cases = [
            (name, mesh, {"rotation": turn}) for name, mesh in meshes.items() for turn in ("QUARTER", "ANY")
        ]
        faults += check_parity(cases + [("stars_60", meshes["stars_60"], variant) for variant in VARIANTS])
    if only != "parity":
        faults += check_speed({name: meshes[name] for name in timed}, attempts)
    print(f"\n{faults} layouts differ" if faults else "\nEvery layout is the same on both")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="as scripts/package.py writes it to dist/")
    parser.add_argument("layouts", type=Path, nargs="*", help=".npz files")
    parser.add_argument("--time", nargs="+", default=["stars_12", "stars_60"], help="the layouts to time")
    parser.add_argument("--attempts", type=int, default=4096, help="in each timed round (default: 4096)")
    parser.add_argument("--only", choices=["parity", "speed"])
    asked = parser.parse_args()
    if missing := [str(path) for path in (asked.wheel, *asked.layouts) if not path.is_file()]:
        parser.error(f"no such file: {', '.join(missing)}")
    if asked.attempts < 1:
        parser.error("--attempts must be 1 or more")
    files = {path.stem: load(path) for path in asked.layouts}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as site,  # Windows keeps a loaded module
        zipfile.ZipFile(asked.wheel) as archive,
    ):
        archive.extractall(site)
        sys.path.insert(0, site)
        try:
            sys.exit(1 if check(files, asked.time, asked.attempts, asked.only) else 0)
        except importlib.import_module("skerry").PackError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
