"""The panel's account of the last pack or check."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..pack import reports
from ..pack.reports import Report
from .labels import in_panel_words
from .text import draw_sentence

_MOST_SENTENCES = 6  # of each kind; more would push the settings out of sight
# By whether the mesh is in Edit Mode.
_CULPRITS = {
    True: "The culprits were selected. Select all again to pack everything",
    False: "The culprits were selected. Enter Edit Mode to see them",
}


def _figures(report: Report) -> Iterator[tuple[str, str]]:
    """A check's report lacks some of a pack's keys."""
    before = report.get("coverage_before")
    yield "Coverage", ("" if before is None else f"{before:.1%} → ") + f"{report['coverage']:.1%}"
    if density := report.get("texel_density"):
        yield "Texel Density", f"{density:,.0f} px/m" if density >= 100 else f"{density:.3g} px/m"
    if (gap := report.get("least_gap_px")) is not None:
        yield "Least Gap", f"{gap:,.1f} px"
    yield "Islands", f"{report['islands']:,}"
    if "stacks" in report:
        yield "Stacks", f"{report['stacks']:,}"
    if len(report.get("tiles", ())) > 1:
        yield "Tiles", f"{len(report['tiles']):,}"
    if size := report.get("texture_size"):
        yield "Texture Size", f"{size[0]} × {size[1]}"  # noqa: RUF001 (a times sign)
    if uv_map := report.get("uv_map"):  # the editor may be showing another
        yield "UV Map", uv_map
    if rounds := report.get("rounds"):  # these two make a timed layout again
        yield "Rounds", f"{rounds:,} of {report['attempts']:,} attempts"
    if "seconds" in report:
        yield "Time", f"{report['seconds']:.2f} s"
    yield "Device", report.get("gpu") or report["device"]


def draw(layout: Any, context: bpy.types.Context) -> None:
    report = reports.for_panel
    if not report or not (report["device"] or report["messages"]):
        return
    box = layout.box()
    if report["device"]:  # only a pack or a check that went through has one
        if "scale" in report:
            box.label(text="Last Pack", icon="CHECKMARK")
        elif report["faults"]:
            box.label(text=f"Last Check: {reports.count(len(report['faults']), 'fault')}", icon="CANCEL")
        else:
            box.label(text="Last Check: no faults", icon="CHECKMARK")
        _draw_figures(box, report)
    for is_fault, icon in ((True, "CANCEL"), (False, "ERROR")):
        messages = [message for message in report["messages"] if message["is_fault"] == is_fault]
        for message in messages[:_MOST_SENTENCES]:
            # A check's examples would fill the sidebar, and the selection shows them all.
            draw_sentence(box, context, in_panel_words(message, examples=False), icon)
        if (more := len(messages) - _MOST_SENTENCES) > 0:
            draw_sentence(box, context, f"{more:,} more in the Info editor", "BLANK1")
    if report.get("culprit_faces"):
        draw_sentence(box, context, _CULPRITS[context.mode == "EDIT_MESH"], "RESTRICT_SELECT_OFF")
    if report.get("capping_island") is not None:
        box.operator("uv.skerry_select_capping", icon="RESTRICT_SELECT_OFF")


def _draw_figures(layout: Any, report: Report) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    for name, value in _figures(report):
        split = column.split(factor=0.4)
        label = split.row()
        label.alignment, label.active = "RIGHT", False
        label.label(text=name)
        split.label(text=value, translate=False)
