"""Opens a mesh for bulk reading, and writes its UVs and marks back, in or out of Edit Mode.

In Edit Mode the data is in a bmesh, which has no bulk access, so it is read from a scratch mesh.
Reloading the bmesh from that mesh is about four times as quick as a loop over its corners, and
twice as quick as two mode switches. Edit Mode's own undo makes the same round trip.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bmesh
import bpy
import numpy as np

from . import attributes
from .attributes import Array


class Access:
    """A mesh outside Edit Mode. `readable` has its arrays."""

    def __init__(self, mesh: bpy.types.Mesh) -> None:
        self.mesh = self.readable = mesh

    def write_uv(self, uv_map: str, uv: Array) -> None:
        attributes.write_uv(self.mesh, uv_map, uv)
        self.mesh.update()

    def write_faces(self, arrays: dict[str, Array]) -> None:
        """Writes face attributes by name, and removes those that are all 0."""
        for name, values in arrays.items():
            attributes.write_faces(self.mesh, name, values)
        self.mesh.update()

    def mark_seams(self, edges: Array) -> None:
        seams = attributes.read_collection(self.mesh.edges, "use_seam", np.bool_)
        seams[edges] = True
        self.mesh.edges.foreach_set("use_seam", seams)


class _EditAccess(Access):
    def mark_seams(self, edges: Array) -> None:
        edited = bmesh.from_edit_mesh(self.mesh)
        edited.edges.ensure_lookup_table()
        for edge in edges.tolist():
            edited.edges[edge].seam = True
        bmesh.update_edit_mesh(self.mesh, loop_triangles=False, destructive=False)

    def write_faces(self, arrays: dict[str, Array]) -> None:
        edited = bmesh.from_edit_mesh(self.mesh)
        edited.faces.ensure_lookup_table()
        for name, values in arrays.items():
            layers = edited.faces.layers.float if values.dtype == np.float32 else edited.faces.layers.int
            if values.any():
                layer = layers[name] if name in layers else layers.new(name)
                old = attributes.read_values(self.readable, name, values.dtype.type, len(values))
                changed = np.flatnonzero(values != old)
                for number, value in zip(changed.tolist(), values[changed].tolist(), strict=True):
                    edited.faces[number][layer] = value
            elif name in layers:
                layers.remove(layers[name])
        bmesh.update_edit_mesh(self.mesh, loop_triangles=False, destructive=False)


class _ReloadingAccess(_EditAccess):
    def __init__(self, mesh: bpy.types.Mesh, scratch: bpy.types.Mesh) -> None:
        self.mesh, self.readable = mesh, scratch
        bmesh.from_edit_mesh(mesh).to_mesh(scratch)

    def write_uv(self, uv_map: str, uv: Array) -> None:
        attributes.write_uv(self.readable, uv_map, uv)
        edited = bmesh.from_edit_mesh(self.mesh)
        select_mode = edited.select_mode
        edited.clear()
        edited.from_mesh(self.readable)
        if select_mode:
            edited.select_mode = select_mode
        bmesh.update_edit_mesh(self.mesh, loop_triangles=True, destructive=True)


class _CornerAccess(_EditAccess):
    """For a bmesh that remembers its original vertex numbers, which `to_mesh` would reset."""

    def __init__(self, mesh: bpy.types.Mesh, scratch: bpy.types.Mesh) -> None:
        self.mesh, self.readable = mesh, scratch
        copy = bmesh.from_edit_mesh(mesh).copy()
        copy.to_mesh(scratch)
        copy.free()

    def write_uv(self, uv_map: str, uv: Array) -> None:
        edited = bmesh.from_edit_mesh(self.mesh)
        if uv_map not in self.mesh.uv_layers:
            self.mesh.uv_layers.new(name=uv_map, do_init=False)
        layer = edited.loops.layers.uv[uv_map]
        numbers = iter(uv.data)
        points = zip(numbers, numbers, strict=True)
        for face in edited.faces:
            for corner, point in zip(face.loops, points, strict=False):
                corner[layer].uv = point
        bmesh.update_edit_mesh(self.mesh, loop_triangles=False, destructive=False)


def _meshes_with_numbered_vertices() -> set[bpy.types.Mesh]:
    """Hooks and vertex parents name vertices by number, as shape keys do."""
    found = set()
    for obj in bpy.data.objects:
        if obj.parent and obj.parent_type in {"VERTEX", "VERTEX_3"}:
            found.add(obj.parent.data)
        if obj.mode == "EDIT" and any(modifier.type == "HOOK" for modifier in obj.modifiers):
            found.add(obj.data)
    return found


@contextmanager
def opened(meshes: list[bpy.types.Mesh]) -> Iterator[list[Access]]:
    """One `Access` per mesh. The meshes must not be edited while they are open."""
    edited = [mesh for mesh in meshes if mesh.is_editmode]
    numbered = _meshes_with_numbered_vertices() if edited else set()

    def open_one(mesh: bpy.types.Mesh) -> Access:
        if mesh not in scratches:
            return Access(mesh)
        if mesh.shape_keys or mesh in numbered:
            return _CornerAccess(mesh, scratches[mesh])
        return _ReloadingAccess(mesh, scratches[mesh])

    # A mesh added to the file itself would make the next undo in Edit Mode restore the whole file,
    # and with it lose every setting, material and modifier that was changed in that mode.
    with bpy.data.temp_data() as apart:
        scratches = {mesh: apart.meshes.new(".skerry") for mesh in edited}
        try:
            yield [open_one(mesh) for mesh in meshes]
        finally:
            for scratch in scratches.values():
                apart.meshes.remove(scratch, do_unlink=False)  # this drops its pending notifiers too


def active_map(mesh: bpy.types.Mesh) -> str:
    """Its name, or "" with no map. In Blender 5, a mesh can have maps and no active one."""
    layers = mesh.uv_layers
    return str((layers.active or layers[0]).name) if layers else ""


def face_count(mesh: bpy.types.Mesh) -> int:
    return len(bmesh.from_edit_mesh(mesh).faces if mesh.is_editmode else mesh.polygons)
