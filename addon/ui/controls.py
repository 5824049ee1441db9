"""Draws the settings' controls, for the panel and for the redo panels."""

import functools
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
    elif _is_idle(holder, name):
        row = layout.row()
        row.active = False
        row.prop(holder, name)
    else:
        layout.prop(holder, name)
    if name in {"margin_px", "border_px"} and (holder.mip_levels or holder.block_align):
        used = _margins(*(getattr(holder, each) for each in _MARGIN_NAMES))[name]
        if used > getattr(holder, name):
            draw_note(layout, [f"Game Engine raises it to {round(used, 1):g} px"])


def _is_idle(holder: Any, name: str) -> bool:
    """Whether a control has no effect for now. It is greyed out, and keeps its place."""
    if name == "tiles_per_row":
        return holder.tiles == 1 and holder.group_by in {"AUTO", "NONE"}
    return name == "avoid" and bpy.context.mode != "EDIT_MESH"  # or else no island is unselected


def draw_note(layout: Any, lines: Iterable[str]) -> None:
    """Says under a control what a pack will make of its value."""
    note = layout.column(align=True)
    note.scale_y = 0.8
    for line in lines:
        row = note.row()
        row.alignment = "RIGHT"
        row.label(text=line, translate=False)
    layout.separator(factor=0.5)


@functools.lru_cache(maxsize=1)
def _margins(*values: float) -> dict[str, Any]:
    """A check of no meshes reports the margin and the border as the library raises them."""
    try:
        return dict(_native.check_meshes([], dict(zip(_MARGIN_NAMES, values, strict=True)))["report"])
    except PackError:  # a redo panel takes values out of range
        return {"margin_px": 0, "border_px": 0}
