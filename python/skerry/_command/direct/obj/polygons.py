"""Cuts faces into triangles that cover just what their UVs do."""

import numpy as np

from skerry._paint.model import Array


def triangulate(sizes: Array, uv: Array) -> tuple[Array, Array]:
    """Three corners for each triangle, and its face. `uv` has a row for each corner of each face."""
    counts = (sizes - 2).clip(0)
    faces = np.repeat(np.arange(len(sizes)), counts)
    starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    nth = np.arange(len(faces)) - firsts[faces]
    triangles = starts[faces, None] + np.column_stack([0 * nth, nth + 1, nth + 2])
    # A fan will do unless some of it is turned over.
    areas = _areas(*uv[triangles].astype(float).transpose(1, 0, 2))
    turning = (np.bincount(faces, is_so, len(sizes)) > 0 for is_so in (areas < 0, areas > 0))
    for face in np.flatnonzero(np.logical_and(*turning)):
        own = uv[starts[face] :][: sizes[face]].astype(float)
        triangles[firsts[face] :][: counts[face]] = starts[face] + _ears(own)
    return triangles, faces


def _areas(a: Array, b: Array, c: Array) -> Array:
    with np.errstate(invalid="ignore"):  # the library refuses what is not finite, by its face
        along, across = (b - a).T, (c - a).T
        return np.asarray(along[0] * across[1] - along[1] * across[0])


def _ears(points: Array) -> Array:
    """An outline that crosses itself may have no ear, and what is left of it becomes a fan."""
    sign = np.sign(_areas(points[0], points[1:-1], points[2:]).sum())
    left, found, at, misses = list(range(len(points))), [], 0, 0
    while len(left) > 3 and misses < len(left):
        at %= len(left)
        ear = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        (a, b, c), others = points[ear], points[left]
        inside = (
            sign * np.array([_areas(a, b, others), _areas(b, c, others), _areas(c, a, others)]) >= 0
        ).all(axis=0)
        is_corner = (others[:, None] == points[ear]).all(axis=2).any(axis=1)
        if sign * _areas(a, b, c) > 0 and not (inside & ~is_corner).any():
            found.append(ear)
            del left[at]
            misses = 0
        else:
            misses += 1
        at += 1
    return np.array(found + [[left[0], *left[nth : nth + 2]] for nth in range(1, len(left) - 1)])
