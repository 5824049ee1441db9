"""Packing around pinned and unselected islands."""

import bpy
import pytest
import shapely

from layouts import (
    ELL,
    SIZE,
    add_map,
    assert_clear_of,
    assert_valid,
    every_packer,
    in_pixels,
    mirrored_halves,
    outlines,
    pin,
    same,
    scales,
    scattered,
    tiles_of,
)
from scenes import SQUARE, dominoes, enter, pack, polygons, refused, select_faces, warned

WALL = SQUARE * (0.9, 0.6) + 0.05  # too large for anything else to miss by chance


def wall_and_parts():
    return polygons("Wall", [WALL, *(ELL * 0.1 + (2 + n, 0) for n in range(3))])


@every_packer
def test_pinned_islands_stay_and_the_rest_pack_around(packer, mode):
    obj = scattered(count=9)
    pin(obj, [0, 5])
    enter(mode)
    before = outlines(obj)
    made = pack(mode=packer, keep_pinned=True, texture_size=SIZE)
    after = outlines(obj)
    assert [n for n in range(9) if same([before[n]], [after[n]])] == [0, 5]
    assert made["pinned_islands"] == 2 and tiles_of(after) == {1001}
    assert_valid(after)


def test_pins_made_in_the_editor_hold_a_whole_island_and_only_when_asked():
    obj = dominoes()
    enter("EDIT")
    select_faces(obj, [0])
    bpy.ops.uv.pin()
    enter("EDIT")
    before = outlines(obj)[:2]
    pack(keep_pinned=True)
    assert same(outlines(obj)[:2], before)
    pack()
    assert not same(outlines(obj)[:2], before)


@every_packer
def test_pinned_islands_that_overlap_are_reported_and_left(packer):
    obj = polygons("Painted", [ELL * 0.3 + 0.1, ELL * 0.3 + 0.15, ELL * 0.2 + 3])
    pin(obj, [0, 1])
    before = outlines(obj)
    pack(mode=packer, keep_pinned=True, texture_size=SIZE)
    assert same(outlines(obj)[:2], before[:2]) and warned("Painted", "inned", "overlap")
    assert_clear_of(outlines(obj)[2:], before[:2])


def test_one_pin_holds_a_kept_stack():
    obj = mirrored_halves()
    pin(obj, [1])
    before = outlines(obj)
    pack(keep_pinned=True, stacks="KEEP", texture_size=SIZE)
    assert same(outlines(obj)[1::6], before[1::6])
    assert_valid(outlines(obj)[:6])


@every_packer
def test_tile_that_is_pinned_full_is_refused(packer):
    pin(polygons("Full", [SQUARE, ELL + 3]), [0])
    assert "room" in refused(mode=packer, keep_pinned=True, texture_size=SIZE)


@every_packer
def test_new_part_is_added_at_its_own_size(packer):
    obj = wall_and_parts()
    enter("EDIT")
    select_faces(obj, [1, 2, 3])
    before = outlines(obj)
    made = pack(mode=packer, avoid="VISIBLE", scale_mode="KEEP", texture_size=SIZE)
    after = outlines(obj)
    assert same(after[:1], before[:1]) and tiles_of(after) == {1001}
    assert scales(before, after) == pytest.approx(1, 1e-4)
    assert_valid(after)
    assert (made["islands"], made["warnings"]) == (3, [])


@pytest.mark.parametrize("hiding", ["hidden", "unselected with sync off"])
@pytest.mark.parametrize(("avoid", "clear"), [("NONE", False), ("VISIBLE", False), ("ALL", True)])
def test_islands_that_the_editor_does_not_show_are_obstacles_only_for_all(hiding, avoid, clear):
    obj = wall_and_parts()
    enter("EDIT")
    if hiding == "hidden":
        select_faces(obj, [0])
        bpy.ops.mesh.hide()
    select_faces(obj, [1, 2, 3])
    if hiding != "hidden":
        bpy.context.scene.tool_settings.use_uv_select_sync = False
        bpy.ops.uv.select_all(action="SELECT")
    assert pack(avoid=avoid, texture_size=SIZE)["islands"] == 3
    wall, *parts = in_pixels(outlines(obj))
    assert wall.disjoint(shapely.union_all(parts)) == clear


@every_packer
def test_edited_mesh_with_no_selected_face_is_an_obstacle(packer):
    wall, parts = polygons("Wall", [WALL]), scattered()
    enter("EDIT")
    select_faces(wall, [])
    assert pack(mode=packer, avoid="VISIBLE", texture_size=SIZE)["uv_channels"] == {"Parts": 0}
    assert_valid(outlines(wall) + outlines(parts))


def test_small_part_goes_into_an_obstacles_notch():
    obj = polygons("Frame", [ELL * (0.98, 1.22) + 0.01, SQUARE * 0.5 + 2])
    pin(obj, [0])
    pack(keep_pinned=True, scale_mode="KEEP", texture_size=SIZE)
    assert tiles_of(outlines(obj)) == {1001}
    assert_valid(outlines(obj))


@every_packer
def test_part_that_does_not_fit_at_its_size_is_refused(packer):
    obj = polygons("Wall", [WALL, SQUARE * 0.5 + 2])
    pin(obj, [0])
    assert "fit" in refused(mode=packer, keep_pinned=True, scale_mode="KEEP", texture_size=SIZE)


@every_packer
def test_obstacles_are_where_they_lie_in_the_target(packer):
    idle, obj = scattered("Idle", 2, at=(0, 0.5)), scattered()
    for each in (idle, obj):
        add_map(each, "Light", 0.1)
    enter("EDIT")
    select_faces(idle, [])
    select_faces(obj, [0, 1, 2])
    resting = outlines(obj, "Light")[3:] + outlines(idle, "Light")
    pack(mode=packer, target_uv_map="Light", avoid="ALL", texture_size=SIZE)
    after = outlines(obj, "Light") + outlines(idle, "Light")
    assert same(after[3:], resting)
    assert_clear_of(after[:3], resting)


@pytest.mark.parametrize("pinned", [[0, 4], range(6)])
def test_pins_of_the_target_hold_its_islands(mode, pinned):
    obj = scattered()
    add_map(obj, "Light", 0.1)
    obj.data.uv_layers.active_index = 1
    pin(obj, pinned)
    obj.data.uv_layers.active_index = 0
    enter(mode)
    before = outlines(obj, "Light")
    made = pack(target_uv_map="Light", keep_pinned=True, texture_size=SIZE)
    after = outlines(obj, "Light")
    assert [n for n in range(6) if same([before[n]], [after[n]])] == list(pinned)
    assert (made["islands"], made["pinned_islands"]) == (6, len(pinned))
    assert_valid(after)
