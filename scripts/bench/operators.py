"""Skerry and Blender's packer, each through its operator, in Edit Mode with everything selected."""

import math
from collections.abc import Callable

import bpy

from . import scene
from .contract import Packed, Task
from .cost import cost_of
from .layout import Layout

# Blender cannot turn by 180 degrees only, so it gets quarter turns there, which favours it.
_ROTATE_METHOD = {"NONE": "CARDINAL", "HALF": "CARDINAL", "QUARTER": "CARDINAL", "ANY": "ANY"}
_GAP_TOLERANCE = 0.05  # a closer match takes more trial packs
_MOST_TRIALS = 4
_GUESSED_COVERAGE = 0.6  # only the start of the calibration


def _through(operator: Callable[..., set[str]], layout: Layout, **options: object) -> Packed:
    scene.clear()
    obj = scene.add_object(layout.name, layout.positions, layout.face_sizes, layout.corner_verts, layout.uv)
    bpy.context.scene.tool_settings.use_uv_select_sync = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")

    def pack() -> None:
        if operator(**options) != {"FINISHED"}:
            raise RuntimeError("the operator was cancelled")

    cost = cost_of(pack)
    bpy.ops.object.mode_set(mode="OBJECT")
    return Packed(scene.uv_of(obj), cost)


def skerry(layout: Layout, task: Task, effort: str) -> Packed:
    return _through(bpy.ops.uv.skerry_pack, layout, **task.skerry_options(effort))


def _blender(layout: Layout, task: Task, method: str, scale: float) -> Packed:
    return _through(
        bpy.ops.uv.pack_islands,
        layout,
        udim_source="ACTIVE_UDIM",
        shape_method="CONCAVE",
        rotate=task.rotation != "NONE",
        rotate_method=_ROTATE_METHOD[task.rotation],
        margin_method=method,
        margin=task.gap_px / 2 / task.texture_px / scale,  # each island brings half of the gap
    )


def blender_fraction(layout: Layout, task: Task) -> Packed:
    return _blender(layout, task, "FRACTION", 1)


def blender_add(layout: Layout, task: Task) -> Packed:
    """Add pads the islands before they are scaled, so trial packs find the scale to allow for.

    The trial whose gap is nearest to the task's is the result, and only its cost counts.
    """
    area = layout.area(layout.uv)
    expected = math.sqrt(_GUESSED_COVERAGE / area)
    trials = []
    for _ in range(_MOST_TRIALS):
        packed = _blender(layout, task, "ADD", expected)
        reached = math.sqrt(layout.area(packed.uv) / area)
        error = abs(reached / expected - 1)
        if error <= _GAP_TOLERANCE or task.gap_px == 0:
            return packed
        trials.append((error, packed))
        expected = reached
    return min(trials, key=lambda trial: trial[0])[1]
