"""Follows the packed tile through an object's modifiers, to find copies that overlap in UV."""

from collections.abc import Iterator

import bpy
import numpy as np

from .attributes import Array

_MOST_TILES = 1024  # every pair is compared, so further copies go unchecked
_TILE_SIDE = 1 - 1e-4  # offsets are float32


def overlapping(obj: bpy.types.Object) -> Iterator[bpy.types.Modifier]:
    """The modifiers whose copies land on each other, or on those of an earlier modifier."""
    tiles: Array = np.zeros((1, 2))  # the lower left corner of each copy
    for modifier in obj.modifiers:
        if modifier.type in {"ARRAY", "MIRROR"} and (modifier.show_viewport or modifier.show_render):
            copy = _arrayed if modifier.type == "ARRAY" else _mirrored
            copies = copy(modifier, tiles[: _MOST_TILES // 2])[:_MOST_TILES]
            near = np.abs(copies[:, None] - copies).max(axis=2) < _TILE_SIDE
            if near.sum() > len(copies):
                yield modifier
            else:
                tiles = copies


def _arrayed(modifier: bpy.types.Modifier, tiles: Array) -> Array:
    most = _MOST_TILES // len(tiles)
    count = min(modifier.count, most) if modifier.fit_type == "FIXED_COUNT" else most
    offset = np.array([modifier.offset_u, modifier.offset_v])
    return np.concatenate([tiles + number * offset for number in range(count)])


def _mirrored(modifier: bpy.types.Modifier, tiles: Array) -> Array:
    flips = np.array([modifier.use_mirror_u, modifier.use_mirror_v])
    offset = flips * [modifier.mirror_offset_u, modifier.mirror_offset_v]
    offset += [modifier.offset_u, modifier.offset_v]
    # A flip is about the middle of the first tile, or with Flip UDIM of each tile.
    sign = np.where(flips & (not modifier.use_mirror_udim), -1, 1)
    for _ in range(sum(modifier.use_axis)):
        tiles = np.concatenate([tiles, tiles * sign + offset])
    return tiles
