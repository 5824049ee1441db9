"""Finds the UVs that a pack changed, in the order of the file's own corners."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...text import counted

Array = NDArray[Any]
Imported = tuple[bpy.types.Mesh, dict[str, Array]]  # with its UV maps as they were read


def read(items: Any, name: str, kind: type, width: int = 1) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def uv_maps(mesh: bpy.types.Mesh) -> dict[str, Array]:
    return {layer.name: read(layer.uv, "vector", np.float32, 2) for layer in mesh.uv_layers}


def changed(mesh: bpy.types.Mesh, before: dict[str, Array]) -> dict[str, Array]:
    return {
        name: uv
        for name, uv in uv_maps(mesh).items()
        if name not in before or uv.tobytes() != before[name].tobytes()
    }


def any_replaced(meshes: Iterable[Imported]) -> bool:
    """Whether a map that the file had has changed, as against a new one that was added."""
    return any(before.keys() & changed(mesh, before) for mesh, before in meshes)


class Corners:
    """An importer keeps the vertices' numbers, but may turn faces over, and drop doubled or invalid ones."""

    def __init__(self, mesh: bpy.types.Mesh, sizes: Array, vertices: Array, warnings: list[str]) -> None:
        """`sizes` has the file's number of corners for each face, and `vertices` a vertex for each corner."""
        self._vertices = vertices
        own = read(mesh.loops, "vertex_index", np.int32)
        self.in_mesh: Array = np.arange(len(own))  # for each corner of the file
        self.held = np.ones(len(vertices), bool)  # whether the mesh has that corner at all
        if np.array_equal(own, vertices):
            return
        own_sizes = read(mesh.polygons, "loop_total", np.int32)
        faces, own_faces = (np.repeat(np.arange(len(each)), each) for each in (sizes, own_sizes))
        twins = np.arange(len(sizes))
        if len(sizes) != len(own_sizes):
            twins = _find(face_keys(faces, vertices, len(sizes)), face_keys(own_faces, own, len(own_sizes)))
        found = _find((twins[faces] << 32) + vertices, (own_faces << 32) + own)
        self.in_mesh, self.held = found.clip(0), found >= 0
        if not self.held.all():
            lost = counted(len(np.unique(faces[~self.held])), "face")
            warnings.append(
                f'Blender cannot hold {lost} of "{mesh.name}", such as one that uses a vertex twice. '
                "The UVs there were put on one point."
            )

    def indexed(self, uv: Array) -> tuple[Array, Array]:
        """Values, and an index for each corner. Other programs take a shared index to mean "no seam"."""
        uv = uv[self.in_mesh]
        rows = np.column_stack([self._vertices.astype(np.int32), uv.view(np.int32)])
        _, first, indices = np.unique(rows.view("V12").ravel(), return_index=True, return_inverse=True)
        return uv[first], indices.astype(np.int32)


def face_keys(faces: Array, vertices: Array, count: int) -> Array:
    """Equal for faces of the same vertices, in any order."""
    mixed = (vertices.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    keys = np.zeros(count, np.uint64)
    np.add.at(keys, faces, (mixed ^ (mixed >> np.uint64(31))) * (mixed | np.uint64(1)))
    return keys


def _find(wanted: Array, among: Array) -> Array:
    """An index into `among` for each, or -1."""
    order = among.argsort()
    places = order[np.searchsorted(among, wanted, sorter=order).clip(max=len(among) - 1)]
    return np.where(among[places] == wanted, places, -1)
