"""Shows in the UV editor, for a few seconds, the islands that an update moved."""

from typing import Any, NamedTuple

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..mesh.attributes import Array

_SECONDS = 6.0
# Of the islands that had to move, and of those that made room for them.
_COLOURS = ((0.1, 0.9, 0.3, 0.75), (0.95, 0.2, 0.85, 0.75))


class _Patch(NamedTuple):
    corners: Array  # the UVs of its triangles
    colour: tuple[float, ...]


_patches: list[_Patch] = []
_batches: list[Any] = []
_handles: list[object] = []


def show(culprits: Array, made_way: Array) -> None:
    clear()
    _patches.extend(
        _Patch(*pair) for pair in zip((culprits, made_way), _COLOURS, strict=True) if len(pair[0])
    )
    if _patches:
        bpy.app.timers.register(_fade, first_interval=_SECONDS)


def clear(*_: object) -> None:
    if bpy.app.timers.is_registered(_fade):
        bpy.app.timers.unregister(_fade)
    _fade()


def _fade() -> None:
    for window in bpy.context.window_manager.windows if _patches else ():
        for area in window.screen.areas:
            if area.ui_type == "UV":
                area.tag_redraw()
    _patches.clear()
    _batches.clear()


def _draw() -> None:
    if not _patches or bpy.context.space_data.mode != "UV":
        return
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    if not _batches:
        _batches.extend(
            batch_for_shader(shader, "TRIS", {"pos": np.ascontiguousarray(it.corners)}) for it in _patches
        )
    gpu.state.blend_set("ALPHA")
    for patch, batch in zip(_patches, _batches, strict=True):
        shader.uniform_float("color", patch.colour)
        batch.draw(shader)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceImageEditor.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    _patches.clear()
    clear()
    while _handles:
        bpy.types.SpaceImageEditor.draw_handler_remove(_handles.pop(), "WINDOW")
