"""Draws the settings' controls, for the panel and for the redo panels."""

from collections.abc import Iterable
from typing import Any

import bpy

from skerry import PackError, _native

from ..pack import settings

_BOX_SIDES = ("Min U", "V", "Max U", "V")
_MARGIN_NAMES = ("margin_px", "border_px", "mip_levels", "block_align")


def column(layout: Any) -> Any:
    """A column of controls, with their labels to the left."""
    made = layout.column()
    made.use_property_split, made.use_property_decorate = True, False
    return made


def draw_section(layout: Any, holder: Any, section: str) -> None:
    """Draw the controls of one section that apply at present."""
    controls = column(layout)
    for name in settings.shown(holder, section):
        draw(controls, holder, name)


def draw(layout: Any, holder: Any, name: str) -> None:
    option, active = settings.BY_NAME[name], bpy.context.active_object
    if option["kind"] == "box":
        sides = layout.column(align=True)
        for index, side in enumerate(_BOX_SIDES):
            sides.prop(holder, name, index=index, text=side if index else f"Box {side}")
    elif name.endswith("_uv_map") and active and active.type == "MESH":
        layout.prop_search(
            holder, name, active.data, "uv_layers", icon="GROUP_UVS", results_are_suggestions=True
        )
    elif name.startswith("weight_"):  # the full labels do not fit the sidebar
        term = option["label"].removesuffix(" Weight")
        layout.prop(holder, name, text=f"Weight {term}" if name == "weight_area" else term)
    elif settings.uses(holder)[name] == "idle":  # it is greyed out, and keeps its place
        row = layout.row()
        row.active = False
        row.prop(holder, name)
    else:
        layout.prop(holder, name)
    if name in {"margin_px", "border_px"} and (holder.mip_levels or holder.block_align):
        used = _raised_margins(holder).get(name, 0)
        if used > getattr(holder, name):
            draw_note(layout, [f"Game Engine raises it to {round(used, 1):g} px"])


def draw_note(layout: Any, lines: Iterable[str]) -> None:
    """Says under a control what a pack will make of its value."""
    note = layout.column(align=True)
    note.scale_y = 0.8
    for line in lines:
        row = note.row()
        row.alignment = "RIGHT"
        row.label(text=line, translate=False)
    layout.separator(factor=0.5)


def _raised_margins(holder: Any) -> dict[str, float]:
    try:
        return _native.raised_margins({name: getattr(holder, name) for name in _MARGIN_NAMES})
    except PackError:  # a redo panel takes values out of range
        return {}
