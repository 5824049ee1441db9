"""The Check operator."""

from types import SimpleNamespace
from unittest.mock import Mock

import bpy
import numpy as np
import pytest

import scenes
from scenes import SQUARE


def squares(*corners, name="Squares"):
    return scenes.polygons(name, [SQUARE * 0.1 + corner for corner in corners])


def faulty():
    """Faces 0 and 1 overlap, 2 is clean, 3 lies across the edge, and 4 is mirrored."""
    outlines = [
        SQUARE * 0.1 + corner for corner in [(0.1, 0.1), (0.15, 0.1), (0.5, 0.5), (0.95, 0.5), (0.1, 0.7)]
    ]
    return scenes.polygons("Faulty", [*outlines[:4], outlines[4][::-1]])


def check(**options):
    assert bpy.ops.uv.skerry_check(**options) == {"FINISHED"}
    return scenes.report()


def pressed(addon):
    """The button's arguments. Without a window Blender skips `invoke`, so it is called on a stand-in."""
    defaults = addon.pack.settings.values(
        bpy.context.window_manager.operator_properties_last("uv.skerry_check")
    )
    operator = SimpleNamespace(properties=Mock(is_property_set=lambda _: False), execute=Mock(), **defaults)
    addon.operators.check.UV_OT_skerry_check.invoke(operator, bpy.context, None)
    operator.execute.assert_called_once()
    return operator


def selected_in_editor(addon):
    targets = addon.mesh.targets.of_objects(bpy.context.objects_in_mode)
    with addon.mesh.reading.opened(bpy.context, targets) as sources:
        return [np.flatnonzero(source.selected).tolist() for source in sources]


@pytest.mark.parametrize("synced", [True, False])
def test_culprits_are_selected_and_no_uv_changes(addon, mode, synced):
    objects = [faulty(), squares((0.7, 0.1))]
    before = [scenes.uv(obj).tobytes() for obj in objects]
    scenes.enter(mode)
    bpy.context.scene.tool_settings.use_uv_select_sync = synced
    for _ in range(2):
        report = check()
        assert (report["islands"], len(report["faults"]), len(report["warnings"])) == (6, 2, 1)
        assert 'face 0 of "Faulty" with face 1 of "Faulty"' in report["faults"][0]
    assert bpy.context.object.mode == mode
    bpy.ops.object.mode_set(mode="EDIT")
    assert selected_in_editor(addon) == [[0, 1, 3, 4], []]
    assert [scenes.uv(obj).tobytes() for obj in objects] == before


def test_a_packed_layout_is_clean_and_keeps_its_selection(addon):
    scenes.boxes()
    scenes.enter("EDIT")
    packed, report = scenes.pack(), check()
    assert (report["faults"], report["warnings"], selected_in_editor(addon)) == ([], [], [[0, 1, 2, 3]])
    for key in ("coverage", "islands", "least_gap_px", "texture_size"):
        assert report[key] == pytest.approx(packed[key], rel=1e-4)
    assert check(margin_px=40)["faults"]


def test_a_button_takes_the_panel_and_a_script_the_defaults(addon):
    squares((0.1, 0.1), (0.1, 0.1))
    bpy.context.scene.skerry.stacks = "KEEP"
    assert check(stacks="KEEP")["faults"] == []
    assert check()["faults"]
    assert pressed(addon).stacks == "KEEP"


def test_the_button_judges_the_map_that_pack_wrote(addon):
    scenes.boxes()
    bpy.context.scene.skerry.target_uv_map = "Lightmap"
    assert pressed(addon).source_uv_map == ""
    scenes.pack(target_uv_map="Lightmap")
    assert pressed(addon).source_uv_map == "Lightmap"


def test_the_redo_panel_ignores_an_argument_that_it_hides(addon):
    squares((0.1, 0.1))
    operator = pressed(addon)
    operator.stacks, operator.stack_offset, operator.report = "SEPARATE", 1, Mock()
    for is_repeat, status in ((True, "FINISHED"), (False, "CANCELLED")):
        operator.options = SimpleNamespace(is_repeat=is_repeat)
        assert addon.operators.check.UV_OT_skerry_check.execute(operator, bpy.context) == {status}


def test_the_redo_panel_shows_the_arguments_that_apply(addon):
    arguments = bpy.context.window_manager.operator_properties_last("uv.skerry_check")
    operator = SimpleNamespace(layout=Mock(), **addon.pack.settings.values(arguments))
    addon.operators.check.UV_OT_skerry_check.draw(operator, bpy.context)
    shown = {call.args[1] for call in operator.layout.column().prop.call_args_list}
    assert shown >= {"margin_px", "stacks", "shared_scale"}
    assert not shown & {"similar_tolerance", "effort"}


def test_hidden_faces_are_judged_and_stay_hidden(addon):
    obj = squares((0.1, 0.1), (0.15, 0.1), (0.5, 0.5))
    scenes.enter("EDIT")
    scenes.edited(obj).faces[1].hide_set(True)
    assert check()["counts"]["overlapping_islands"] == 2
    assert (selected_in_editor(addon), scenes.edited(obj).faces[1].hide) == ([[0]], True)


def test_a_mesh_from_a_library_is_judged(tmp_path):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {faulty().data})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (stored, linked):
        linked.meshes = stored.meshes
    obj = bpy.data.objects.new("Linked", linked.meshes[0])
    bpy.context.scene.collection.objects.link(obj)
    obj.select_set(True)
    assert check()["counts"]["overlapping_islands"] == 2


def test_the_size_is_that_of_the_image():
    obj = squares((0.1, 0.1), (0.21, 0.1))
    assert check()["faults"] == []
    obj.data.materials.append(scenes.image_material("Small", (256, 512)))
    report = check()
    assert (report["texture_size"], report["least_gap_px"]) == ([256, 512], pytest.approx(2.56, abs=1e-3))
    assert report["faults"]


def test_texture_sets_do_not_clash():
    squares((0.1, 0.1), name="A")
    squares((0.15, 0.1), name="B")
    assert check()["faults"]
    assert check(group_by="OBJECT", group_layout="TEXTURE_SETS")["faults"] == []


def test_another_uv_map_is_checked_and_a_missing_one_is_a_fault(mode):
    obj = squares((0.1, 0.1), (0.5, 0.1))
    obj.data.uv_layers.new(name="Lightmap").uv.foreach_set(
        "vector", np.tile(SQUARE / 2 + 0.1, (2, 1)).ravel()
    )
    scenes.enter(mode)
    assert check()["faults"] == []
    assert check(source_uv_map="Lightmap")["counts"]["overlapping_islands"] == 2
    assert check(source_uv_map="None")["faults"] == ['"Squares" has no UV map named "None"']
    assert obj.data.uv_layers.active_index == 0


def test_it_finishes_with_nothing_to_check_and_refuses_a_bad_setting():
    assert "Nothing to check" in check()["faults"][0]
    squares((0.1, 0.1))
    with pytest.raises(RuntimeError, match="margin_px must"):
        check(margin_px=-1)


def test_similar_stacks_pass_after_an_obj_export(tmp_path):
    scenes.boxes(sizes=[(0.3, 0.1), (0.1, 0.301), (0.15, 0.15), (0.151, 0.15), (0.05, 0.25)])
    options = {"stacks": "SIMILAR", "margin_px": 3, "border_px": 1}
    assert scenes.pack(**options)["stacks"] == 2
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "packed.obj"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "packed.obj"))
    report = check(**options)
    assert (report["faults"], report["stacks"]) == ([], 2)
