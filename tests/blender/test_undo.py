"""Undo takes back what an operator did, and nothing else."""

import bpy
import pytest

import paints
from scenes import boxes, enter, uv


def edit_and_then_change_settings():
    """Blender makes no undo step for a setting that is changed in Edit Mode."""
    bpy.ops.ed.undo_push()
    enter("EDIT")
    bpy.ops.ed.undo_push()
    bpy.context.scene.skerry.margin_px = 3
    bpy.context.object.color = (1, 0, 0, 1)


def left_by_undoing(operator):
    bpy.ops.wm.read_homefile(use_empty=True)
    before = uv(boxes())
    edit_and_then_change_settings()
    assert getattr(bpy.ops.uv, operator)("EXEC_DEFAULT", True) == {"FINISHED"}
    bpy.ops.ed.undo()
    assert (uv(bpy.context.object) == before).all()
    return bpy.context.scene.skerry.margin_px, bpy.context.object.color[:]


@pytest.mark.parametrize("operator", ["skerry_pack", "skerry_check", "skerry_lock_rotation"])
def test_undo_in_edit_mode_leaves_what_was_set_meanwhile(operator):
    _, colour = left_by_undoing("reset")  # from 5.3, Blender's own operators take the colour back too
    assert left_by_undoing(operator) == (3, colour)


def test_undoing_a_carry_in_edit_mode_leaves_the_panels_settings():
    paints.model()
    edit_and_then_change_settings()
    bpy.context.scene.skerry.carry_textures = True
    before = paints.state()
    bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST", carry_textures=True)
    bpy.ops.ed.undo()
    assert paints.state() == before
    assert (bpy.context.scene.skerry.margin_px, bpy.context.scene.skerry.carry_textures) == (3, True)


def test_a_change_of_setting_in_object_mode_is_still_undone():
    for margin in (3, 5):
        bpy.context.scene.skerry.margin_px = margin
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert bpy.context.scene.skerry.margin_px == 3
