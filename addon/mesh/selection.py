"""Reads and sets which faces are selected in the UV editor, by the rules of Blender's own UV tools."""

from collections.abc import Mapping

import bmesh
import bpy
import numpy as np

from . import attributes
from .access import Access, active_map
from .attributes import Array

# Blender 5.0 moved UV selection from each UV map to the mesh, and let it differ from the mesh's
# own selection while the two are synced.
_ONE_UV_SELECTION = bpy.app.version >= (5, 0)


def selected_faces(access: Access, uv_map: str, tools: bpy.types.ToolSettings) -> Array:
    """One bool per face of a mesh in Edit Mode."""
    mesh = access.readable

    def face_flags(name: str) -> Array:
        return attributes.read_values(mesh, name, np.bool_, len(mesh.polygons))

    selected: Array = face_flags(".select_poly") & ~face_flags(".hide_poly")
    if tools.use_uv_select_sync:
        if _synced_uv_selection_counts(access.mesh, tools):
            selected &= face_flags(".uv_select_face")
    elif _ONE_UV_SELECTION and tools.uv_select_mode == "FACE":
        selected &= face_flags(".uv_select_face")
    else:
        selected &= _all_corners(mesh, _corner_selection(uv_map, tools.uv_select_mode))
    return selected


def _synced_uv_selection_counts(mesh: bpy.types.Mesh, tools: bpy.types.ToolSettings) -> bool:
    return bool(
        _ONE_UV_SELECTION
        and bmesh.from_edit_mesh(mesh).uv_select_sync_valid
        and tools.uv_sticky_select_mode != "SHARED_VERTEX"
    )


def _corner_selection(uv_map: str, select_mode: str) -> str:
    if _ONE_UV_SELECTION:
        return ".uv_select_vert" if select_mode == "VERTEX" else ".uv_select_edge"
    return f".vs.{uv_map}" if select_mode == "VERTEX" else f".es.{uv_map}"


def _all_corners(mesh: bpy.types.Mesh, attribute: str) -> Array:
    corners = attributes.read_values(mesh, attribute, np.bool_, len(mesh.loops))
    if corners.all():
        return np.ones(len(mesh.polygons), np.bool_)
    starts = attributes.read_collection(mesh.polygons, "loop_start", np.uint32)
    return np.logical_and.reduceat(corners, starts)


def select_only(context: bpy.types.Context, faces: Mapping[bpy.types.Mesh, Array]) -> None:
    """Makes these faces, by number, the UV editor's selection. Hidden faces stay hidden.

    With sync off, the mesh's own selection is what the editor shows, so it only grows.
    """
    synced = context.scene.tool_settings.use_uv_select_sync
    if context.mode == "EDIT_MESH":
        (bpy.ops.mesh if synced else bpy.ops.uv).select_all(action="DESELECT")
    for mesh, numbers in faces.items():
        if mesh.is_editmode:
            _add_in_edit_mode(mesh, numbers, synced)
        else:
            _set_in_object_mode(mesh, numbers, synced)


def _add_in_edit_mode(mesh: bpy.types.Mesh, numbers: Array, synced: bool) -> None:
    edited = bmesh.from_edit_mesh(mesh)
    edited.faces.ensure_lookup_table()
    layer = edited.loops.layers.uv.active
    for number in np.asarray(numbers).tolist():
        face = edited.faces[number]
        if face.hide:
            continue
        face.select_set(True)
        if _ONE_UV_SELECTION:
            face.uv_select = True
            for corner in face.loops:
                corner.uv_select_vert = corner.uv_select_edge = True
        elif not synced:
            for corner in face.loops:
                corner[layer].select = corner[layer].select_edge = True
    if _ONE_UV_SELECTION and synced:
        edited.uv_select_sync_valid = True
    bmesh.update_edit_mesh(mesh, loop_triangles=False, destructive=False)


def _set_in_object_mode(mesh: bpy.types.Mesh, numbers: Array, synced: bool) -> None:
    def write(name: str, domain: str, flags: Array) -> None:
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "BOOLEAN", domain)
        attribute.data.foreach_set("value", flags)

    faces = np.zeros(len(mesh.polygons), np.bool_)
    faces[numbers] = True
    faces &= ~attributes.read_values(mesh, ".hide_poly", np.bool_, len(faces))
    corners = np.repeat(faces, attributes.read_collection(mesh.polygons, "loop_total", np.int32))
    for name, domain, count, chosen in (
        (".select_poly", "FACE", len(faces), faces),
        (".select_edge", "EDGE", len(mesh.edges), _of_corners(mesh, ".corner_edge")[corners]),
        (".select_vert", "POINT", len(mesh.vertices), _of_corners(mesh, ".corner_vert")[corners]),
    ):
        flags = np.zeros(count, np.bool_) if synced else attributes.read_values(mesh, name, np.bool_, count)
        flags[chosen] = True
        write(name, domain, flags)
    for select_mode in ("VERTEX", "EDGE"):
        write(_corner_selection(active_map(mesh), select_mode), "CORNER", corners)
    if _ONE_UV_SELECTION:
        write(".uv_select_face", "FACE", faces)
    mesh.update()


def _of_corners(mesh: bpy.types.Mesh, name: str) -> Array:
    return attributes.read_values(mesh, name, np.int32, len(mesh.loops))
