"""Packing from one UV map into another."""

import bpy
import pytest

from layouts import SIZE, add_map, assert_valid, duplicate, outlines, same, scattered
from scenes import dominoes, enter, pack, refused, select_faces, warned


def maps(obj):
    return [(layer.name, layer.active, layer.active_render) for layer in obj.data.uv_layers]


@pytest.fixture(params=["OBJECT", "EDIT", "EDIT with shape keys"])
def way(request):
    """Enters each of the three ways in which a mesh is written."""

    def start(*objects):
        for obj in objects if "keys" in request.param else ():
            obj.shape_key_add()
        enter(request.param.split()[0])

    return start


def test_missing_target_is_made_and_nothing_else_changes(way):
    one, three = scattered("One"), scattered("Three", seed=1)
    add_map(three, "Active", 1)
    add_map(three, "Rendered", 2)
    three.data.uv_layers.active_index = 1
    three.data.uv_layers["Rendered"].active_render = True
    duplicate(one, "Twin")
    way(one, three)
    before = [(maps(obj), outlines(obj)) for obj in (one, three)]
    assert pack(target_uv_map="Light", texture_size=SIZE)["uv_channels"] == {"One": 1, "Twin": 1, "Three": 3}
    for _ in range(2):
        for obj, (names, faces) in zip((one, three), before, strict=True):
            assert maps(obj) == [*names, ("Light", False, False)]
            assert same(outlines(obj), faces)
        assert_valid(outlines(one, "Light") + outlines(three, "Light"))
        enter("OBJECT")


def test_new_map_works_with_blenders_own_tools(way):
    obj = scattered()
    way(obj)
    pack(target_uv_map="Light")
    obj.data.uv_layers.active_index = 1
    enter("EDIT")
    bpy.context.scene.tool_settings.use_uv_select_sync = False
    bpy.ops.uv.select_all(action="SELECT")
    bpy.ops.uv.pin()
    enter("OBJECT")
    assert all(corner.value for corner in obj.data.attributes[".pn.Light"].data)


def test_source_is_read_and_written_though_another_is_active(way):
    obj = scattered()
    add_map(obj, "Other", 3)
    way(obj)
    before = outlines(obj)
    assert pack(source_uv_map="Other", texture_size=SIZE)["uv_channels"] == {"Parts": 1}
    assert same(outlines(obj), before)
    assert_valid(outlines(obj, "Other"))
    assert outlines(obj, "Other")[0].max() < 1


def test_the_selection_is_that_of_the_map_on_show():
    obj = scattered()
    add_map(obj, "Other", 3)
    enter("EDIT")
    bpy.context.scene.tool_settings.use_uv_select_sync = False
    bpy.ops.uv.select_all(action="SELECT")
    assert pack(source_uv_map="Other")["islands"] == 6


def test_missing_source_is_named(mode):
    scattered("Lacking")
    enter(mode)
    assert '"Lacking" was not packed: it has no UV map named "Other"' in refused(source_uv_map="Other")
    enter("OBJECT")
    add_map(scattered("Having"), "Other")
    enter(mode)
    assert pack(source_uv_map="Other")["uv_channels"] == {"Having": 1}
    assert warned("Lacking", "Other")


def test_ninth_map_is_refused_by_name_and_none_is_made(mode):
    roomy, full = scattered("A Roomy One"), scattered("Full")
    for number in range(7):
        add_map(full, f"Map {number}")
    enter(mode)
    assert '"Light" cannot be added to "Full": it has 8' in refused(target_uv_map="Light")
    assert len(roomy.data.uv_layers) == 1
    assert pack(target_uv_map="Map 6")["uv_channels"] == {"A Roomy One": 1, "Full": 7}


@pytest.mark.parametrize("name", ["Mine", "Bone", "position", "material_index", ".hidden", "é" * 32])
def test_name_that_a_map_cannot_have_is_refused(mode, name):
    obj = scattered()
    obj.data.attributes.new("Mine", "FLOAT", "POINT")
    obj.vertex_groups.new(name="Bone")
    enter(mode)
    assert f'"{name}" cannot be added to "Parts"' in refused(target_uv_map=name)
    assert len(obj.data.uv_layers) == 1


def test_refused_pack_makes_no_map(mode):
    obj = scattered()
    enter(mode)
    refused(target_uv_map="Light", texture_size=(16, 16), margin_px=64)
    assert len(obj.data.uv_layers) == 1


@pytest.mark.parametrize("exists", [False, True])
def test_unselected_islands_stay_in_the_target_or_are_copied_to_a_new_one(exists):
    idle, obj = dominoes("Idle"), dominoes()
    if exists:
        add_map(obj, "Light", 5)
    resting = outlines(obj, "Light" if exists else None)
    enter("EDIT")
    select_faces(idle, [])
    select_faces(obj, [2])
    assert pack(target_uv_map="Light")["uv_channels"] == {"Dominoes": 1}
    after = outlines(obj, "Light")
    assert same(after[:2] + after[4:], resting[:2] + resting[4:])
    assert max(after[2].max(), after[3].max()) < 1
    assert len(idle.data.uv_layers) == 1


def test_undo_takes_a_new_map_away(mode):
    scattered()
    bpy.ops.ed.undo_push()
    enter(mode)
    bpy.ops.ed.undo_push()
    bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST", target_uv_map="Light")
    bpy.ops.ed.undo()
    assert maps(bpy.context.object) == [("UVMap", True, True)]
    bpy.ops.ed.redo()
    assert maps(bpy.context.object) == [("UVMap", True, True), ("Light", False, False)]


def test_a_mesh_with_no_active_map_packs_its_first(mode):
    obj = scattered()
    add_map(obj, "Other", 3)
    obj.data.attributes.remove(obj.data.attributes[obj.data.uv_layers.active.name])
    enter(mode)
    assert pack(texture_size=SIZE)["uv_channels"] == {"Parts": 0}
    assert outlines(obj, "Other")[0].max() < 1
