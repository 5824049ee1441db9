"""The UV editor's Skerry tab and menu entry."""

import textwrap
from typing import Any

import bpy

from . import reports, settings
from .operators import UV_OT_skerry_pack

_LETTER_WIDTH_PX = 7  # a little over the mean, so that wrapped lines are seldom clipped
_TEXT_INSET_PX = 70  # the tabs, the box's padding and an icon


def _draw_pack_button(layout: Any, **appearance: str) -> None:
    layout.operator_context = "INVOKE_DEFAULT"  # invoke() reads the scene's settings
    layout.operator(UV_OT_skerry_pack.bl_idname, **appearance)


def draw_menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    _draw_pack_button(menu.layout)


def _draw_sentence(layout: Any, context: bpy.types.Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width_px = context.region.width / context.preferences.system.ui_scale - _TEXT_INSET_PX
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(12, int(width_px / _LETTER_WIDTH_PX)))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


class _InSidebar:
    bl_space_type = "IMAGE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Skerry"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.space_data.mode == "UV")


class SKERRY_PT_pack(_InSidebar, bpy.types.Panel):
    bl_label = "Pack"

    def draw(self, context: bpy.types.Context) -> None:
        button = self.layout.row()
        button.scale_y = 1.5
        _draw_pack_button(button, text="Pack")
        settings.draw(self.layout, context.scene.skerry, "main")
        if report := reports.last(context):
            box = self.layout.box()
            if report["islands"]:
                _draw_sentence(box, context, reports.summary(report), "INFO")
            for problem in reports.problems(report):
                _draw_sentence(box, context, problem, "ERROR")


class SKERRY_PT_advanced(_InSidebar, bpy.types.Panel):
    bl_label = "Advanced"
    bl_parent_id = "SKERRY_PT_pack"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(settings.shown(context.scene.skerry, "advanced"))

    def draw(self, context: bpy.types.Context) -> None:
        settings.draw(self.layout, context.scene.skerry, "advanced")
