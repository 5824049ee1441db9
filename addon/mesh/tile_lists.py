"""Lists of UDIM tiles, as people write them."""

import re

from skerry import PackError
from skerry._paint.tiles import FIRST_TILE, LAST_TILE, TILES_PER_ROW, numbers, runs, written

__all__ = ["FIRST_TILE", "LAST_TILE", "TILES_PER_ROW", "numbers", "parse", "runs", "written"]

_THROUGH = re.compile(r"\s*(?:[-\u2013\u2014]|\.{2,3}|\u2026|to|through)\s*")
_BETWEEN = re.compile(r"(?:[\s,;+&]|and)+")
_RUN = re.compile(r"([0-9]{4})(?:-([0-9]{4}))?")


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
