"""Which faces are selected in the UV editor, by the rules of Blender's own UV tools."""

import bmesh
import bpy
import numpy as np

from . import attributes
from .access import Access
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
