"""Runs the chosen packers on layouts, and prints each result as it comes."""

import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import figures, judge, results, workers
from .cli import PEERS
from .contract import Packed, Task
from .cost import isolated
from .layout import Layout
from .results import Row

Packer = Callable[[Layout, Task], Packed]


def packers(
    peers: list[str], efforts: list[str], extension: Path, library: bool = False
) -> dict[str, Packer]:
    """By name. Blender comes first, since the other rows are compared with it."""
    skerry = workers.library if library else workers.skerry
    found: dict[str, Packer] = {
        PEERS[name]: partial(workers.peer, name=name) for name in PEERS if name in peers
    }
    return found | {
        f"Skerry {effort}": partial(skerry, extension=extension, effort=effort) for effort in efforts
    }


class Comparison:
    def __init__(self, packers: dict[str, Packer], exact: bool) -> None:
        """Without `exact`, coverage is the sum of the faces' areas, and no gap is measured."""
        self.packers, self.exact = packers, exact
        self.rows: list[Row] = []
        self.failed = False
        print(results.HEADING, flush=True)

    def load(self, path: Path) -> Layout | None:
        try:
            return isolated(workers.load, path)
        except Exception as error:  # importers raise all kinds, and the other files should still run
            self._fail(str(path), error)
            return None

    def run(self, layout: Layout, task: Task, pictures: Path | None = None) -> None:
        panels = {}
        for name, packer in self.packers.items():
            try:
                packed = isolated(packer, layout, task)
            except Exception as error:
                self._fail(f"{layout.name}, {name}", error)
                continue
            row = self._row(layout, task, name, packed)
            self.rows.append(row)
            print(results.line(row, self.rows), flush=True)
            panels[f"{name}: {row.coverage:.1%} in {row.seconds:.2f} s"] = packed.uv
        if pictures and panels:
            figures.draw_layouts(layout, panels, pictures / f"{layout.name}-{task.rotation.lower()}.png")

    def _row(self, layout: Layout, task: Task, name: str, packed: Packed) -> Row:
        coverage, gap = (
            judge.coverage_and_gap(layout, packed.uv) if self.exact else (layout.area(packed.uv), math.inf)
        )
        gap_px = gap * task.texture_px if math.isfinite(gap) else None
        return Row(
            layout.name,
            layout.island_count,
            task.rotation,
            name,
            coverage * packed.true_share,
            gap_px,
            *packed.cost,
        )

    def _fail(self, subject: str, error: Exception) -> None:
        self.failed = True
        lines = str(error).strip().splitlines()
        reason = next(
            (line for line in reversed(lines) if "Error" in line), lines[-1] if lines else repr(error)
        )
        print(f"{subject}: {reason}", file=sys.stderr, flush=True)
