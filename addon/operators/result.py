"""The buttons of the result box: they select what a message is about, or follow its advice."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message

from ..mesh import reading, selection, targets
from ..mesh.attributes import Array
from ..pack import background, recollection, reports, settings
from ..pack.recollection import MOVED, Remembered
from ..ui.labels import as_order


def _number(name: str, least: int = 0) -> Any:
    return bpy.props.IntProperty(name=name, min=least, options={"HIDDEN", "SKIP_SAVE"})


def _messages() -> list[Message]:
    return list(reports.for_panel["messages"]) if reports.for_panel else []


def _edit(context: bpy.types.Context, objects: list[bpy.types.Object]) -> None:
    if not all(obj.data.is_editmode for obj in objects):
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for obj in objects:
            obj.select_set(True)
        context.view_layer.objects.active = objects[0]
        bpy.ops.object.mode_set(mode="EDIT")


def _select(context: bpy.types.Context, faces_of: Callable[[Remembered], Array]) -> bool:
    """Selects, in Edit Mode, the whole islands of some faces. False if there are none."""
    seeds = {obj: faces for obj, each in recollection.objects(context) if len(faces := faces_of(each))}
    seeds = {obj: faces for obj, faces in seeds.items() if obj.data.is_editable}
    if not seeds:
        return False
    _edit(context, list(seeds))
    uv_maps = {obj: each.of.uv_map for obj, each in recollection.objects(context)}
    with reading.opened(context, [targets.Target(obj.data, [obj], uv_maps[obj]) for obj in seeds]) as sources:
        flags = [
            np.isin(np.arange(len(it.slots)), faces)
            for it, faces in zip(sources, seeds.values(), strict=True)
        ]
        islands = reading.islands_of_faces(sources, flags)
    selection.select_only(
        context, {obj.data: np.flatnonzero(it >= 0) for obj, it in zip(seeds, islands, strict=True)}
    )
    return True


def _select_as_before(context: bpy.types.Context) -> None:
    if not (meshes := recollection.objects(context)):
        return
    if context.mode == "EDIT_MESH":
        _edit(context, [obj for obj, _ in meshes])
        selection.select_only(context, {obj.data: np.flatnonzero(it.of.selected) for obj, it in meshes})
    else:
        chosen = {number for _, each in meshes for number in each.of.objects}
        for obj in context.visible_objects:
            obj.select_set(obj.session_uid in chosen)


class _OnResult(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Skerry works in Object Mode, or in a mesh's Edit Mode, and not during a search")
        return context.mode in {"OBJECT", "EDIT_MESH"} and not background.running


class UV_OT_skerry_select_islands(_OnResult):
    """Select these islands, in Edit Mode"""

    bl_idname = "uv.skerry_select_islands"
    bl_label = "Select Islands"
    __annotations__ = {"message": _number("Message", MOVED)}

    def execute(self, context: bpy.types.Context) -> set[str]:
        messages, moved = _messages(), list(recollection.last.moved) if recollection.last else []

        def faces_of(mesh: Remembered) -> Array:
            if self.message == MOVED:
                return np.flatnonzero(np.isin(mesh.islands, moved))
            return recollection.faces_of(mesh, messages[self.message])

        if self.message < len(messages) and _select(context, faces_of):
            return {"FINISHED"}
        self.report({"ERROR"}, "Those islands are no longer in view, as they were. Pack or check again")
        return {"CANCELLED"}


class UV_OT_skerry_select_capping(_OnResult):
    """Select the island that spans the texture. Cut or shrink it, and the rest can grow"""

    bl_idname = "uv.skerry_select_capping"
    bl_label = "Select Capping Island"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No capping island is in view, as it was packed. Pack again")
        capped = [message for message in _messages() if message["kind"] == "capped"]
        meshes = recollection.objects(context) if capped and context.mode in {"OBJECT", "EDIT_MESH"} else []
        return any(capped[0]["islands"][0] in each.islands for _, each in meshes)

    def execute(self, context: bpy.types.Context) -> set[str]:
        capped = next(message for message in _messages() if message["kind"] == "capped")
        return {
            "FINISHED" if _select(context, lambda mesh: recollection.faces_of(mesh, capped)) else "CANCELLED"
        }


class UV_OT_skerry_apply_remedy(_OnResult):
    """Change these settings, and pack the same islands again from where they were"""

    bl_idname = "uv.skerry_apply_remedy"
    bl_label = "Follow Skerry's Advice"
    __annotations__ = {"message": _number("Message"), "remedy": _number("Remedy")}

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str | None:
        remedy, last = _remedy(properties), recollection.last
        again = (
            "check again" if last and last.is_check else "pack the same islands again from where they were"
        )
        return f"{as_order(remedy)}, and {again}" if remedy else None

    def execute(self, context: bpy.types.Context) -> set[str]:
        remedy, last = _remedy(self), recollection.last
        if not remedy:
            self.report({"ERROR"}, "The last result has no such advice")
            return {"CANCELLED"}
        if not recollection.take_back(context):
            self.report(
                {"ERROR"}, "Undo the pack first, so that the textures are carried from the old images"
            )
            return {"CANCELLED"}
        for name, value in remedy.items():
            setattr(context.scene.skerry, name, value)
        if last and last.is_check:
            bpy.ops.uv.skerry_check("INVOKE_DEFAULT")
            return {"FINISHED"}
        _select_as_before(context)
        # The pack may have been a script's, or the redo panel's, with settings that the scene does not have.
        asked = {**(last.asked if last else {}), **remedy}
        try:
            bpy.ops.uv.skerry_pack(
                "INVOKE_DEFAULT", **{it: asked[it] for it in asked if it in settings.BY_NAME}
            )
        except RuntimeError as error:  # Blender's way to pass on a refusal
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
        return {"FINISHED"}


def _remedy(properties: Any) -> dict[str, Any]:
    remedies = [message["remedies"] for message in _messages()[properties.message :][:1]]
    return next(iter(remedies[0][properties.remedy :]), {}) if remedies else {}


register, unregister = bpy.utils.register_classes_factory(
    (UV_OT_skerry_select_islands, UV_OT_skerry_select_capping, UV_OT_skerry_apply_remedy)
)
