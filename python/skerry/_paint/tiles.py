"""UDIM tiles' numbers."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FIRST_TILE, LAST_TILE, TILES_PER_ROW = 1001, 2000, 10  # Blender's range


def numbers(cells: NDArray[Any]) -> NDArray[Any]:
    """The UDIM number of each column and row, or -1."""
    found = FIRST_TILE + cells @ (1, TILES_PER_ROW)
    valid = (cells >= 0).all(axis=1) & (cells[:, 0] < TILES_PER_ROW) & (found <= LAST_TILE)
    return np.where(valid, found, -1).astype(int)


def cell(tile: int) -> tuple[int, int]:
    row, column = divmod(tile - FIRST_TILE, TILES_PER_ROW)
    return column, row


def runs(tiles: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken run."""
    by_gap = itertools.groupby(enumerate(sorted(tiles)), key=lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in by_gap)]


def written(tiles: Iterable[int]) -> str:
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs(tiles))
