"""Lists of UDIM tiles, as people write them."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from skerry import PackError

from .attributes import Array

FIRST_TILE, LAST_TILE, TILES_PER_ROW = 1001, 2000, 10  # Blender's range

_THROUGH = re.compile(r"\s*(?:[-\u2013\u2014]|\.{2,3}|\u2026|to|through)\s*")
_BETWEEN = re.compile(r"(?:[\s,;+&]|and)+")
_RUN = re.compile(r"([0-9]{4})(?:-([0-9]{4}))?")


def numbers(cells: Array) -> Array:
    """The UDIM number of each column and row, or -1."""
    found = FIRST_TILE + cells @ (1, TILES_PER_ROW)
    valid = (cells >= 0).all(axis=1) & (cells[:, 0] < TILES_PER_ROW) & (found <= LAST_TILE)
    return np.where(valid, found, -1).astype(int)


def parse(text: str) -> list[int]:
    """The tiles of "1001-1003, 1011" or "1001 to 1003 and 1011", in order."""
    tiles: set[int] = set()
    for part in filter(None, _BETWEEN.split(_THROUGH.sub("-", text.lower().strip("[]() ")))):
        run = _RUN.fullmatch(part)
        ends = sorted(map(int, run.groups(run[1]))) if run else []
        if not ends or ends[0] < FIRST_TILE or ends[1] > LAST_TILE:
            raise PackError(
                f'"{text}" is not a list of tiles. Give UDIM numbers from {FIRST_TILE} to {LAST_TILE}, '
                'such as "1001-1003, 1011".'
            )
        tiles.update(range(ends[0], ends[1] + 1))
    return sorted(tiles)


def runs(tiles: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken run."""
    by_gap = itertools.groupby(enumerate(sorted(tiles)), key=lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in by_gap)]


def written(tiles: Iterable[int]) -> str:
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs(tiles))
