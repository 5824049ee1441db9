"""Draws a running search's best layout over the UV editor."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..pack import background
from ..pack.background import Preview

_BACKDROP = (0.07, 0.08, 0.1, 0.98)  # dims the UVs that are there now
_FILL = (0.16, 0.48, 0.58, 1.0)
_OUTLINE = (0.72, 0.95, 1.0, 1.0)
_TEXT_PX = 15
_TEXT_INSET_PX = 8
_TILE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)


class _Batches(NamedTuple):
    tiles: Any
    triangles: Any
    lines: Any


_batches: WeakKeyDictionary[Preview, _Batches] = WeakKeyDictionary()
_handles: list[object] = []


def _preview() -> Preview | None:
    return background.running.preview if background.running and bpy.context.space_data.mode == "UV" else None


def _tile_corners(preview: Preview) -> Any:
    rows, columns = np.divmod(np.array(preview.tiles) - 1001, 10)
    return np.stack([columns, rows], axis=1).astype(np.float32)


def _draw_layout() -> None:
    preview = _preview()
    if not preview:
        return
    # A preview that is too large to fill gets plain lines too, which are quicker than smooth ones.
    is_filled = len(preview.triangles) > 0
    flat = gpu.shader.from_builtin("UNIFORM_COLOR")
    stroke = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR") if is_filled else flat
    if preview not in _batches:
        tiles = (_tile_corners(preview)[:, None] + _TILE).reshape(-1, 2)
        _batches[preview] = _Batches(
            batch_for_shader(flat, "TRIS", {"pos": tiles}),
            batch_for_shader(flat, "TRIS", {"pos": preview.triangles}) if is_filled else None,
            batch_for_shader(stroke, "LINES", {"pos": preview.lines}),
        )
    batches = _batches[preview]
    gpu.state.blend_set("ALPHA")
    _draw(batches.tiles, flat, _BACKDROP)
    if is_filled:
        _draw(batches.triangles, flat, _FILL)
        stroke.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        stroke.uniform_float("lineWidth", bpy.context.preferences.system.pixel_size)
    _draw(batches.lines, stroke, _OUTLINE)
    gpu.state.blend_set("NONE")


def _draw(batch: Any, shader: Any, colour: tuple[float, ...]) -> None:
    shader.uniform_float("color", colour)
    batch.draw(shader)


def _uncovered(area: bpy.types.Area, region: bpy.types.Region) -> tuple[int, int]:
    """The left and top edges of what the toolbar and the headers leave of the region."""
    left, top = 0, region.height
    for other in area.regions:
        if other.type == "TOOLS" and other.alignment == "LEFT":
            left = max(left, other.x + other.width - region.x)
        elif other.type in {"HEADER", "TOOL_HEADER"} and other.alignment == "TOP" and other.height > 1:
            top = min(top, other.y - region.y)
    return left, top


def _draw_coverage() -> None:
    """Above the tiles' top left corner, or as near to it as is in view."""
    preview = _preview()
    if not preview:
        return
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale
    corners = _tile_corners(preview)
    x, y = region.view2d.view_to_region(corners[:, 0].min(), corners[:, 1].max() + 1, clip=False)
    inset, size = _TEXT_INSET_PX * scale, _TEXT_PX * scale
    left, top = _uncovered(bpy.context.area, region)
    blf.size(0, size)
    blf.color(0, *_OUTLINE)
    blf.position(0, max(x, left + inset), min(max(y, 0) + inset, top - inset - size), 0)
    blf.draw(0, f"Best so far: {preview.coverage:.1%} coverage")


def register() -> None:
    for draw, stage in ((_draw_layout, "POST_VIEW"), (_draw_coverage, "POST_PIXEL")):
        _handles.append(bpy.types.SpaceImageEditor.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    _batches.clear()  # when Blender quits, the GPU goes before Python does
    while _handles:
        bpy.types.SpaceImageEditor.draw_handler_remove(_handles.pop(), "WINDOW")
