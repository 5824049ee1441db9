"""The buttons that mark islands, and the list of groups."""

from typing import Any

import bpy

from ..marks import editing
from ..mesh import tile_lists


def draw(layout: Any, context: bpy.types.Context) -> None:
    select = "uv.skerry_select_marked"
    column = layout.column(align=True)
    for operator, text, mark in (
        ("uv.skerry_set_weight", "Set Weight...", "WEIGHT"),
        ("uv.skerry_lock_rotation", "Lock Rotation", "LOCK"),
        ("uv.skerry_set_group", "Set Group...", "GROUP"),
    ):
        row = column.row(align=True)
        row.operator(operator, text=text)
        row.operator(select, text="", icon="RESTRICT_SELECT_OFF").mark = mark
        row.operator("uv.skerry_clear_marks", text="", icon="X").mark = mark

    if groups := editing.listed_groups(context):
        column = layout.box().column(align=True)
        for name, tiles in groups.items():
            row, listed = column.row(align=True), tile_lists.written(tiles)
            row.label(text=name, translate=False)
            button = row.operator("uv.skerry_set_group_tiles", text=listed or "Any Tile")
            button.group, button.tiles = name, listed
            row.operator(select, text="", icon="RESTRICT_SELECT_OFF").group = name
        if context.scene.skerry.group_by != "ATTRIBUTE":
            layout.prop_enum(context.scene.skerry, "group_by", "ATTRIBUTE", text="Pack by These Groups")
