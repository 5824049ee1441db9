"""Makes any number of different islands from the few of a real layout."""

from dataclasses import replace

import numpy as np

from .layout import Array, Layout, joined

_MOST_STRETCH = 1.4  # along either axis, up or down


def _only(layout: Layout, kept: Array) -> Layout:
    """Only the corners flagged in `kept`, which must be whole faces."""
    new_numbers = (np.cumsum(kept) - 1).astype(np.int32)
    return Layout(
        layout.name,
        layout.positions,
        layout.face_sizes[kept[layout.face_starts]],
        layout.corner_verts[kept],
        layout.uv[kept],
        new_numbers[layout.triangles[kept[layout.triangles[:, 0]]]],
    )


def _varied_uv(layout: Layout, random: np.random.Generator) -> Array:
    """Each island stretched and then turned about its own centre."""
    islands, count = layout.corner_islands, layout.island_count
    sums = np.column_stack([np.bincount(islands, axis) for axis in layout.uv.T])
    centres = (sums / np.bincount(islands)[:, None])[islands]
    stretched = (layout.uv - centres) * (_MOST_STRETCH ** random.uniform(-1, 1, (count, 2)))[islands]
    turned = (stretched @ [1, 1j]) * np.exp(2j * np.pi * random.random(count))[islands]
    uv: Array = (centres + np.column_stack([turned.real, turned.imag])).astype(np.float32)
    return uv


def multiplied(layout: Layout, islands: int) -> Layout:
    """The same every time."""
    random = np.random.default_rng(0)
    step = np.array([2 * np.ptp(layout.positions[:, 0]) + 1, 0, 0], np.float32)  # so that no copies touch
    copies, labels = [], []
    for number, first in enumerate(range(0, islands, layout.island_count)):
        copy = replace(layout, positions=layout.positions + number * step, uv=_varied_uv(layout, random))
        kept = layout.corner_islands < islands - first
        copies.append(_only(copy, kept))
        labels.append(layout.corner_islands[kept] + first)
    result = joined(f"{layout.name}-{islands}", copies)
    result.corner_islands = np.concatenate(labels)  # known, and slow to find at this size
    return result
