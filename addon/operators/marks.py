"""The operators that give islands a weight, a rotation lock or a group."""

from typing import Any

import bpy

from skerry import PackError
from skerry._messages import Message

from ..marks import editing, weighing
from ..pack import reports
from ..ui.text import draw_sentence
from . import telling

_DIALOG_PX = 330  # a sidebar that holds as much text as Blender's dialogs do
_MARKS = (
    ("ALL", "All", "Weight, rotation lock and group", 0),
    ("WEIGHT", "Weight", "A weight other than 1", 1),
    ("LOCK", "Rotation Lock", "The lock that keeps an island from turning", 2),
    ("GROUP", "Group", "The group that was assigned", 3),
)


def _mark() -> Any:
    return bpy.props.EnumProperty(name="Mark", items=_MARKS, options={"SKIP_SAVE"})


def _group(description: str) -> Any:
    return bpy.props.StringProperty(
        name="Group",
        description=description,
        search=lambda _self, context, _typed: list(editing.listed_groups(context)),
        options={"SKIP_SAVE"},
    )


def _tiles(when_empty: str) -> Any:
    description = f"The UDIM tiles that the group fills, such as 1001-1003, 1011. Empty {when_empty}"
    return bpy.props.StringProperty(name="Tiles", description=description, options={"SKIP_SAVE"})


class _MarkOperator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender requires a set)
    done = "Marked"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Skerry marks islands in Object Mode, or in a mesh's Edit Mode")
        return context.mode in {"OBJECT", "EDIT_MESH"}

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        """Returns how many islands it reached."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        warnings: list[Message] = []
        try:
            islands = self.run(context, warnings)
        except PackError as error:
            return telling.refusal(self, context, error, warnings, clicked=False)
        telling.findings(self, context, reports.without_layout(warnings, islands), clicked=False)
        self.report({"INFO"}, f"{self.done} {islands:,} island{'' if islands == 1 else 's'}")
        return {"FINISHED"}


class _Asking(_MarkOperator):
    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)


class UV_OT_skerry_set_weight(_Asking):
    """Give the selected islands more or less texel density than the rest"""

    bl_idname = "uv.skerry_set_weight"
    bl_label = "Set Island Weight"
    __annotations__ = {
        # Soft limits, so that a script's value out of range is refused and not clamped.
        "weight": bpy.props.FloatProperty(
            name="Weight",
            description="The islands' texel density over that of the others. 1 takes the weight away",
            default=2,
            soft_min=editing.LEAST_WEIGHT,
            soft_max=editing.MOST_WEIGHT,
            options={"SKIP_SAVE"},
        )
    }

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Any:
        self._density = editing.selected_density(context)
        return super().invoke(context, event)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "weight")
        if said := weighing.explanation(self.weight, getattr(self, "_density", None)):
            draw_sentence(self.layout, context, said, "INFO", _DIALOG_PX)

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        return editing.set_weight(context, self.weight, warnings)


class UV_OT_skerry_lock_rotation(_MarkOperator):
    """Never turn or mirror the selected islands, so that grain and text stay upright"""

    bl_idname = "uv.skerry_lock_rotation"
    bl_label = "Lock Island Rotation"
    done = "Locked"

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        return editing.lock_rotation(context, warnings)


class UV_OT_skerry_set_group(_Asking):
    """Put the selected islands in a group, which Group By can keep together"""

    bl_idname = "uv.skerry_set_group"
    bl_label = "Set Island Group"
    __annotations__ = {
        "group": _group("A new group's name, or that of one to add to"),
        "tiles": _tiles("keeps those that it has"),
    }

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        return editing.set_group(context, self.group, self.tiles, warnings)


class UV_OT_skerry_set_group_tiles(_Asking):
    """Choose the UDIM tiles that a group of the selected meshes fills"""

    bl_idname = "uv.skerry_set_group_tiles"
    bl_label = "Set Group Tiles"
    done = "Set the tiles of"
    __annotations__ = {
        "group": _group("The group to change"),
        "tiles": _tiles("lets it take the next free ones"),
    }

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        return editing.set_group_tiles(context, self.group, self.tiles, warnings)


class UV_OT_skerry_clear_marks(_MarkOperator):
    """Take this mark off the selected islands"""

    bl_idname = "uv.skerry_clear_marks"
    bl_label = "Clear Island Marks"
    done = "Cleared"
    __annotations__ = {"mark": _mark()}

    def run(self, context: bpy.types.Context, warnings: list[Message]) -> int:
        return editing.clear(context, self.mark, warnings)


class UV_OT_skerry_select_marked(_MarkOperator):
    """Select the islands that have this mark, or in Object Mode their objects"""

    bl_idname = "uv.skerry_select_marked"
    bl_label = "Select Marked Islands"
    done = "Found"
    __annotations__ = {"mark": _mark(), "group": _group("Empty selects every group")}

    def run(self, context: bpy.types.Context, _warnings: list[Message]) -> int:
        return editing.select(context, "GROUP" if self.group else self.mark, self.group)


register, unregister = bpy.utils.register_classes_factory(
    (
        UV_OT_skerry_set_weight,
        UV_OT_skerry_lock_rotation,
        UV_OT_skerry_set_group,
        UV_OT_skerry_set_group_tiles,
        UV_OT_skerry_clear_marks,
        UV_OT_skerry_select_marked,
    )
)
