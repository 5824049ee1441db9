"""The operator that selects the island that capped the last pack's scale."""

import bpy

from ..mesh import selection
from ..pack import capping


class UV_OT_skerry_select_capping(bpy.types.Operator):
    """Select the island that spans the texture. Cut or shrink it, and the rest can grow"""

    bl_idname = "uv.skerry_select_capping"
    bl_label = "Select Capping Island"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No capping island is in view, as it was packed. Pack again")
        return context.mode in {"OBJECT", "EDIT_MESH"} and capping.find_object(context) is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj = capping.find_object(context)
        assert obj and capping.last
        if not obj.data.is_editmode:
            if context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            obj.select_set(True)
            context.view_layer.objects.active = obj
            bpy.ops.object.mode_set(mode="EDIT")
        selection.select_only(context, {obj.data: capping.last.faces})
        return {"FINISHED"}
