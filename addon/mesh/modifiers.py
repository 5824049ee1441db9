"""Follows the packed boxes through an object's modifiers, to find copies that overlap in UV."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from .attributes import Array
from .tile_lists import FIRST_TILE, TILES_PER_ROW

_MOST_BOXES = 1024  # every pair is compared, so further copies go unchecked
_SLACK = 1e-4  # offsets are float32


def overlapping(
    obj: bpy.types.Object, tiles: Sequence[int], box: Sequence[float]
) -> Iterator[bpy.types.Modifier]:
    """The modifiers whose copies land on each other, or on those of an earlier modifier."""
    live = [m for m in obj.modifiers if m.type in {"ARRAY", "MIRROR"} and (m.show_viewport or m.show_render)]
    if not live:
        return
    size = np.subtract(box[2:], box[:2])
    rows, columns = np.divmod(np.array(tiles or [FIRST_TILE]) - FIRST_TILE, TILES_PER_ROW)
    centres: Array = np.column_stack([columns, rows]) + box[:2] + size / 2
    for modifier in live:
        copy = _arrayed if modifier.type == "ARRAY" else _mirrored
        copies = copy(modifier, centres[: _MOST_BOXES // 2])[:_MOST_BOXES]
        near = (np.abs(copies[:, None] - copies) < size - _SLACK).all(axis=2)
        if near.sum() > len(copies):
            yield modifier
        else:
            centres = copies


def _arrayed(modifier: bpy.types.Modifier, centres: Array) -> Array:
    most = _MOST_BOXES // len(centres)
    count = min(modifier.count, most) if modifier.fit_type == "FIXED_COUNT" else most
    offset = np.array([modifier.offset_u, modifier.offset_v])
    return np.concatenate([centres + number * offset for number in range(count)])


def _mirrored(modifier: bpy.types.Modifier, centres: Array) -> Array:
    flips = np.array([modifier.use_mirror_u, modifier.use_mirror_v])
    offset = flips * [modifier.mirror_offset_u, modifier.mirror_offset_v]
    offset += [modifier.offset_u, modifier.offset_v]
    for _ in range(sum(modifier.use_axis)):
        # A flip is about the middle of the first tile, or with Flip UDIM of each tile.
        middle = np.floor(centres) + 0.5 if modifier.use_mirror_udim else 0.5
        centres = np.concatenate([centres, np.where(flips, 2 * middle - centres, centres) + offset])
    return centres
