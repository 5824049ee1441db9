"""A mesh with UVs as plain arrays, and its islands."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]


def row_numbers(*columns: Array) -> Array:
    """Number the rows of a table from 0, so that equal rows get equal numbers."""
    table = np.column_stack(columns)
    order = np.lexsort(table.T)
    ordered = table[order]
    numbers = np.zeros(len(table), np.int64)
    numbers[order[1:]] = np.cumsum((ordered[1:] != ordered[:-1]).any(axis=1))
    return numbers


def linked_groups(members: Array, links: Array) -> Array:
    """The group of each member, where members that are listed with the same link are joined."""
    incidence = sparse.csr_array((np.ones(len(members), np.int32), (members, links)))
    groups: Array = sparse.csgraph.connected_components(incidence @ incidence.T, directed=False)[1]
    return groups


@dataclass
class Layout:
    name: str
    positions: Array  # 3 per vertex
    face_sizes: Array
    corner_verts: Array
    uv: Array  # 2 per corner
    triangles: Array  # 3 corners each, as Blender splits the faces

    @cached_property
    def face_starts(self) -> Array:
        starts: Array = np.cumsum(self.face_sizes) - self.face_sizes
        return starts

    @cached_property
    def corner_islands(self) -> Array:
        """As in Blender, faces join across an edge whose UVs are equal at both ends."""
        faces = np.repeat(np.arange(len(self.face_sizes)), self.face_sizes)
        points = row_numbers(self.corner_verts, self.uv)
        ahead = np.roll(points, -1)
        ahead[self.face_starts + self.face_sizes - 1] = points[self.face_starts]
        edges = row_numbers(np.minimum(points, ahead), np.maximum(points, ahead))
        islands: Array = linked_groups(faces, edges)[faces]
        return islands

    @property
    def island_count(self) -> int:
        return int(self.corner_islands.max()) + 1

    def triangle_areas(self, uv: Array) -> Array:
        first, second, third = (uv[corners].astype(np.float64) for corners in self.triangles.T)
        along, across = second - first, third - first
        areas: Array = np.abs(along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0]) / 2
        return areas

    def area(self, uv: Array) -> float:
        """Counts overlapping faces twice."""
        return float(self.triangle_areas(uv).sum())


def joined(name: str, parts: list[Layout]) -> Layout:
    first_vertices = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    first_corners = np.cumsum([0] + [len(part.uv) for part in parts[:-1]])
    return Layout(
        name,
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.face_sizes for part in parts]),
        np.concatenate([p.corner_verts + int(n) for p, n in zip(parts, first_vertices, strict=True)]),
        np.concatenate([part.uv for part in parts]),
        np.concatenate([p.triangles + int(n) for p, n in zip(parts, first_corners, strict=True)]),
    )
