"""Setting marks, and how they are stored. What they do to a pack is tested with each feature."""

from pathlib import Path
from unittest.mock import MagicMock

import bmesh
import bpy
import pytest

from layouts import duplicate, select_objects
from scenes import boxes, dominoes, edited, enter, pack, refused, report, select_faces, warned
from skerry import PackError

ops = bpy.ops.uv


def stored(obj):
    """The marks as the manual describes them, read with no help from the add-on."""
    if obj.data.is_editmode:
        mesh = edited(obj)
        layers = [*mesh.faces.layers.float.items(), *mesh.faces.layers.int.items()]
        return {name: [face[layer] for face in mesh.faces] for name, layer in layers if "skerry" in name}
    return {a.name: [item.value for item in a.data] for a in obj.data.attributes if "skerry" in a.name}


def mark_all(tiles="1001-1003, 1011"):
    ops.skerry_set_weight(weight=2)
    ops.skerry_lock_rotation()
    ops.skerry_set_group(group="Head", tiles=tiles)


def all_marks(faces):
    names = ["skerry_locked", "skerry_group_1001-1003:Head", "skerry_group_1011-1011:Head"]
    return {"skerry_weight": [2 * face for face in faces]} | dict.fromkeys(names, faces)


def test_edit_mode_marks_whole_islands():
    obj = dominoes()
    enter("EDIT")
    select_faces(obj, [2])
    mark_all()
    assert report()["islands"] == 1
    assert stored(obj) == all_marks([0, 0, 1, 1, 0, 0])
    enter("OBJECT")
    assert stored(obj) == all_marks([0, 0, 1, 1, 0, 0])


def test_object_mode_marks_whole_selected_objects():
    first, second, other = dominoes("First", 1), dominoes("Second", 2), dominoes("Other")
    select_objects(first, second)
    mark_all()
    assert report()["islands"] == 3
    assert [stored(obj) for obj in (first, second, other)] == [all_marks([1] * 2), all_marks([1] * 4), {}]


@pytest.mark.parametrize(
    ("mark", "word"), [("WEIGHT", "weight"), ("LOCK", "locked"), ("GROUP", "group"), ("ALL", "skerry")]
)
def test_clearing_takes_one_mark_off_and_leaves_no_empty_attribute(mode, mark, word):
    obj = dominoes(count=2)
    mark_all()
    enter("EDIT")
    select_faces(obj, [0])
    ops.skerry_clear_marks(mark=mark)
    kept = {name: values for name, values in all_marks([1] * 4).items() if word not in name}
    assert stored(obj) == all_marks([0, 0, 1, 1]) | kept
    enter(mode)
    ops.skerry_clear_marks(mark=mark)
    assert stored(obj) == kept


def test_an_island_is_in_one_group_and_a_group_keeps_its_tiles():
    obj = boxes()
    ops.skerry_set_group(group="Body")
    enter("EDIT")
    for face, tiles in ((0, "1002"), (1, "")):
        select_faces(obj, [face])
        ops.skerry_set_group(group=" Head ", tiles=tiles)
    assert stored(obj) == {"skerry_group:Body": [0, 0, 1, 1], "skerry_group_1002-1002:Head": [1, 1, 0, 0]}
    select_faces(obj, [])
    ops.skerry_set_group_tiles(group="Head", tiles="")
    ops.skerry_set_group_tiles(group="Body", tiles="1005 to 1006")
    assert stored(obj) == {"skerry_group_1005-1006:Body": [0, 0, 1, 1], "skerry_group:Head": [1, 1, 0, 0]}


@pytest.mark.parametrize(
    "typed",
    [
        "1001-1003, 1011",
        "1001 to 1003 and 1011",
        " 1011 1001,1002;1003, ",
        "1003 \u2013 1001 + 1011",
        "[1001..1003, 1002, 1011]",
        "1001 Through 1003 & 1011",
    ],
)
def test_tile_lists_are_read_as_people_type_them(addon, typed):
    assert addon.mesh.tile_lists.written(addon.mesh.tile_lists.parse(typed)) == "1001-1003, 1011"


@pytest.mark.parametrize(
    "typed", ["1000", "2001", "1-3", "1001-", "head", "1001-1002-1003", "10011002", "1001.5"]
)
def test_other_text_is_not_a_tile_list(addon, typed):
    with pytest.raises(PackError, match="1001 to 2000"):
        addon.mesh.tile_lists.parse(typed)


@pytest.mark.parametrize(
    ("operator", "arguments", "words"),
    [
        ("set_weight", {"weight": 0}, "weight must"),
        ("set_weight", {"weight": 101}, "weight must"),
        ("set_weight", {"weight": float("nan")}, "weight must"),
        ("set_group", {"group": " "}, "a name"),
        ("set_group", {"group": "é" * 21}, "40 bytes"),
        ("set_group", {"group": "Head", "tiles": "999"}, "999"),
        ("set_group_tiles", {"group": "Head", "tiles": "1001"}, 'no selected mesh has a group named "Head"'),
    ],
)
def test_bad_arguments_are_refused(operator, arguments, words):
    obj = boxes()
    with pytest.raises(RuntimeError, match=f"(?i){words}"):
        getattr(ops, f"skerry_{operator}")(**arguments)
    assert report()["faults"] and stored(obj) == {}


@pytest.mark.parametrize("weight", [0.01, 100])
def test_the_extreme_weights_can_be_packed(weight):
    obj = boxes()
    enter("EDIT")
    select_faces(obj, [0])
    ops.skerry_set_weight(weight=weight)
    enter("OBJECT")
    assert pack()["islands"] == 4


def test_nothing_selected_is_a_message(mode):
    obj = boxes()
    enter(mode)
    select_faces(obj, []) if mode == "EDIT" else obj.select_set(False)
    with pytest.raises(RuntimeError, match="Nothing to mark"):
        ops.skerry_lock_rotation()


@pytest.mark.parametrize("name", ['<b>&"é/../x', "a:b_1001-1002:c", "é" * 20])
def test_a_groups_name_stays_text(mode, name):
    obj = boxes()
    enter(mode)
    ops.skerry_set_group(group=name, tiles="1002")
    assert list(stored(obj)) == [f"skerry_group_1002-1002:{name}"]
    ops.skerry_select_marked(group=name)
    assert report()["islands"] == 4


@pytest.mark.parametrize("name", ["skerry_weight", "skerry_locked", "skerry_group:Head"])
@pytest.mark.parametrize("kind", [("FLOAT_VECTOR", "FACE"), ("FLOAT", "POINT")])
def test_clashing_attribute_is_named_and_nothing_is_written(mode, name, kind):
    sound = boxes("A Sound One")
    boxes("Clash").data.attributes.new(name, *kind)
    enter(mode)
    assert f'"{name}" of "Clash"' in refused(group_by="ATTRIBUTE")
    operator = {"skerry_weight": ops.skerry_set_weight, "skerry_locked": ops.skerry_lock_rotation}.get(name)
    with pytest.raises(RuntimeError, match=f'"{name}" of "Clash".*Rename'):
        operator() if operator else ops.skerry_set_group(group="Head")
    assert stored(sound) == {}


def test_clashing_vertex_group_is_named():
    obj = boxes()
    obj.vertex_groups.new(name="skerry_weight")
    with pytest.raises(RuntimeError, match=r'"Boxes".*vertex group'):
        ops.skerry_set_weight()
    ops.skerry_clear_marks()
    assert list(obj.vertex_groups.keys()) == ["skerry_weight"]


def test_marks_survive_saving_duplicating_appending_joining_and_new_faces(tmp_path):
    boxes("Head", [(0.1, 0.1)])
    mark_all()
    bpy.ops.object.duplicate()
    path = str(tmp_path / "head.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert stored(bpy.data.objects["Head.001"]) == all_marks([1])

    bpy.ops.wm.read_homefile(use_empty=True)
    body = boxes("Body", [(0.2, 0.1)])
    ops.skerry_set_group(group="Body")
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Head.001")
    select_objects(body, bpy.data.objects["Head.001"])
    bpy.ops.object.join()
    enter("EDIT")
    bpy.ops.mesh.primitive_plane_add()
    enter("OBJECT")
    assert stored(body) == all_marks([0, 1, 0]) | {"skerry_group:Body": [1, 0, 0]}


def test_marking_is_one_undo_step(mode):
    boxes()
    bpy.ops.ed.undo_push()
    enter(mode)
    bpy.ops.ed.undo_push()
    ops.skerry_set_group("EXEC_DEFAULT", True, group="Head")
    assert stored(bpy.context.object)
    bpy.ops.ed.undo()
    assert stored(bpy.context.object) == {}


def test_selecting_by_mark_in_edit_mode():
    obj = dominoes(count=4)
    enter("EDIT")
    steps = [ops.skerry_set_weight, ops.skerry_lock_rotation]
    steps += [lambda: ops.skerry_set_group(group="A"), lambda: ops.skerry_set_group(group="B")]
    for island, step in enumerate(steps):
        select_faces(obj, [2 * island])
        step()
    for arguments, faces in [
        ({"mark": "WEIGHT"}, [0, 1]),
        ({"mark": "LOCK"}, [2, 3]),
        ({"mark": "GROUP"}, [4, 5, 6, 7]),
        ({"group": "B"}, [6, 7]),
        ({"group": "Unknown"}, [6, 7]),
        ({}, list(range(8))),
    ]:
        ops.skerry_select_marked(**arguments)
        assert [number for number, face in enumerate(edited(obj).faces) if face.select] == faces


def test_selecting_by_mark_in_object_mode():
    marked = boxes("Marked")
    ops.skerry_lock_rotation()
    twin = duplicate(marked, "Twin")
    select_objects(boxes("Plain"))
    ops.skerry_select_marked(mark="LOCK")
    assert set(bpy.context.selected_objects) == {marked, twin}


def test_marking_keeps_shape_keys_and_unsaved_edits():
    obj = boxes()
    obj.shape_key_add(name="Basis")
    obj.shape_key_add(name="Up").data[0].co.z = 1
    enter("EDIT")
    edited(obj).faces.remove(edited(obj).faces[3])
    bmesh.update_edit_mesh(obj.data)
    mark_all()
    enter("OBJECT")
    assert stored(obj) == all_marks([1] * 3)
    assert obj.data.shape_keys.key_blocks["Up"].data[0].co.z == 1


def test_mesh_that_cannot_be_marked_is_named():
    boxes()
    bare = boxes("Bare")
    bare.data.uv_layers.remove(bare.data.uv_layers.active)
    ops.skerry_lock_rotation()
    assert warned('"Bare" was not marked')


def test_panel_lists_the_groups_and_calls_only_real_operators(addon, mode):
    boxes()
    enter(mode)
    mark_all()
    layout = MagicMock()
    addon.ui.mark_buttons.draw(layout, bpy.context)
    buttons = [call for call in layout.mock_calls if call[0].endswith(".operator")]
    assert {call.args[0] for call in buttons} <= {f"uv.{name}" for name in dir(ops)}
    assert {"Head", "1001-1003, 1011"} <= {call.kwargs.get("text") for call in layout.mock_calls}


def test_file_saved_by_the_first_release_opens_whole(addon):
    defaults = addon.pack.settings.values(bpy.context.scene.skerry) | {"stacks": "SEPARATE"}
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("saved_by_0.1.0.blend")))
    assert addon.pack.settings.values(bpy.data.scenes["Saved"].skerry) == defaults | SAVED_SETTINGS


SAVED_SETTINGS = {
    "mode": "STRIP", "strip_method": "SLEATOR", "orient": "VERTICAL", "texture_size": (512, 256),
    "margin_px": 5, "border_px": 3, "rotation": "ANY", "rotation_step": 15, "effort": "BEST",
    "time_limit": 2.5, "seed": 7, "device": "CPU", "attempts": 9, "grid_resolution": 256, "candidates": 3,
    "search_depth": 40, "alignment": 4, "weight_area": 0.5, "weight_waste": 0.25, "weight_perimeter": 3,
    "weight_contact": 4,
}  # fmt: skip
