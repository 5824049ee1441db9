"""Sentences in a panel, where labels do not wrap by themselves."""

import textwrap
from typing import Any

import bpy

_LETTER_WIDTH_PX = 6.3  # a little over the mean, so that wrapped lines are seldom clipped
_INSET_PX = 75  # the tabs, a box's padding and an icon
_LINE_SPACING = 0.8  # of a control's height


def draw_sentence(layout: Any, context: bpy.types.Context, text: str, icon: str, width_px: float = 0) -> None:
    """It is as wide as the region, unless a width is given."""
    width_px = (width_px or context.region.width / context.preferences.system.ui_scale) - _INSET_PX
    column = layout.column(align=True)
    column.scale_y = _LINE_SPACING
    for number, line in enumerate(textwrap.wrap(text, max(12, int(width_px / _LETTER_WIDTH_PX)))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
