"""Remembers the island that capped the last pack's scale, and selects it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import access, selection
from .attributes import Array
from .staleness import Bookmark


class Island(NamedTuple):
    of: Bookmark
    faces: Array


last: Island | None = None


def remember(bookmarks: list[Bookmark], meshes: list[dict[str, Any]], result: Mapping[str, Any]) -> None:
    global last
    last, number = None, result["report"]["capping_island"]
    if number is None:
        return
    for mark, mesh, islands in zip(bookmarks, meshes, result["islands"], strict=False):
        faces = mesh["faces"][np.frombuffer(islands, np.int32) == number]
        if len(faces):
            last = Island(mark, np.unique(faces))


def _object(context: bpy.types.Context) -> bpy.types.Object | None:
    """A visible object that still has the island's mesh, with as many faces as it had."""
    for obj in context.visible_objects if last else ():
        if last and obj.type == "MESH" and obj.data.session_uid == last.of.mesh and obj.data.uv_layers:
            return obj if access.face_count(obj.data) == len(last.of.selected) else None
    return None


class UV_OT_skerry_select_capping(bpy.types.Operator):
    """Select the island that spans the texture. Cut or shrink it, and the rest can grow"""

    bl_idname = "uv.skerry_select_capping"
    bl_label = "Select Capping Island"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No capping island is in view, as it was packed. Pack again")
        return context.mode in {"OBJECT", "EDIT_MESH"} and _object(context) is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj = _object(context)
        assert obj and last
        if not obj.data.is_editmode:
            if context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            obj.select_set(True)
            context.view_layer.objects.active = obj
            bpy.ops.object.mode_set(mode="EDIT")
        selection.select_only(context, {obj.data: last.faces})
        return {"FINISHED"}
