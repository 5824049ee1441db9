"""Measures a packed layout with exact polygon geometry, the same way for every packer."""

import math

import numpy as np
import shapely

from .layout import Array, Layout, linked_groups, row_numbers


def _outlines(layout: Layout, uv: Array) -> Array:
    # Islands that met at a point of the model, and still do, were moved as one and owe no gap.
    contacts = row_numbers(layout.positions[layout.corner_verts], layout.uv, uv)
    pieces = linked_groups(layout.corner_islands, contacts)[layout.corner_islands]
    triangles = layout.triangles[layout.triangle_areas(uv) > 0]
    triangles = triangles[np.argsort(pieces[triangles[:, 0]])]
    breaks = np.flatnonzero(np.diff(pieces[triangles[:, 0]])) + 1
    polygons = shapely.polygons(uv[triangles].astype(np.float64))
    return np.array([shapely.union_all(piece) for piece in np.split(polygons, breaks)])


def coverage_and_gap(layout: Layout, uv: Array) -> tuple[float, float]:
    """The share of the unit square that is covered, and the least distance between islands."""
    outlines = _outlines(layout, uv)
    tree = shapely.STRtree(outlines)
    if tree.query(outlines, "intersects").shape[1] > len(outlines):  # each meets itself
        return float(shapely.union_all(outlines).area), 0.0
    _, distances = tree.query_nearest(outlines, return_distance=True, exclusive=True)
    return float(shapely.area(outlines).sum()), float(min(distances, default=math.inf))
