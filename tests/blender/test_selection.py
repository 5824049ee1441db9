import bpy
import numpy as np
import pytest

from scenes import (
    SQUARE,
    boxes,
    dominoes,
    edited,
    enter,
    moved_quads,
    pack,
    polygons,
    refused,
    select_faces,
    uv,
    warned,
)

NEW_SELECTION = bpy.app.version >= (5, 0)


def select_in_uv_editor(obj, numbers):
    mesh = edited(obj)
    for number, face in enumerate(mesh.faces):
        chosen = number in numbers
        for corner in face.loops:
            if NEW_SELECTION:
                corner.uv_select_vert = corner.uv_select_edge = face.uv_select = chosen
            else:
                data = corner[mesh.loops.layers.uv.active]
                data.select = data.select_edge = chosen


def assert_whole(obj, island):
    corners = uv(obj)[8 * island :]
    assert (corners[[1, 2]] == corners[[4, 7]]).all()


def test_partly_selected_island_moves_whole():
    obj = dominoes()
    before = uv(obj)
    enter("EDIT")
    select_faces(obj, [3])
    assert pack()["islands"] == 1
    assert moved_quads(obj, before) == [2, 3]
    assert_whole(obj, 1)


def test_partly_hidden_island_moves_whole_and_a_hidden_one_stays():
    obj = dominoes()
    before = uv(obj)
    enter("EDIT")
    select_faces(obj, [1, 4, 5])
    bpy.ops.mesh.hide()
    bpy.ops.mesh.select_all(action="SELECT")
    pack()
    assert moved_quads(obj, before) == [0, 1, 2, 3]
    assert_whole(obj, 0)
    assert [face.index for face in edited(obj).faces if face.hide] == [1, 4, 5]


def test_object_mode_packs_every_face():
    obj = dominoes()
    enter("EDIT")
    select_faces(obj, [0, 1])
    bpy.ops.mesh.hide()
    enter("OBJECT")
    assert pack()["islands"] == 3


@pytest.mark.parametrize("select_mode", ["VERTEX", "EDGE", "FACE"])
def test_without_sync_a_face_must_be_shown_and_selected_in_the_editor(select_mode):
    obj = dominoes()
    before = uv(obj)
    enter("EDIT")
    bpy.context.scene.tool_settings.use_uv_select_sync = False
    bpy.context.scene.tool_settings.uv_select_mode = select_mode
    select_faces(obj, [0, 1, 2, 3])
    select_in_uv_editor(obj, [2, 4, 5])
    pack()
    assert moved_quads(obj, before) == [2, 3]


@pytest.mark.skipif(not NEW_SELECTION, reason="before 5.0, a synced selection is the mesh's")
@pytest.mark.parametrize("sticky", ["DISABLED", "SHARED_LOCATION", "SHARED_VERTEX"])
def test_synced_uv_selection_means_what_it_does_to_blenders_packer(sticky):
    moved = []
    for operator in (bpy.ops.uv.pack_islands, pack):
        bpy.ops.wm.read_homefile(use_empty=True)
        obj = dominoes()
        before = uv(obj)
        enter("EDIT")
        bpy.context.scene.tool_settings.uv_sticky_select_mode = sticky
        edited(obj).uv_select_sync_from_mesh()
        select_in_uv_editor(obj, [2, 3])
        operator()
        moved.append(moved_quads(obj, before))
        assert edited(obj).uv_select_sync_valid
    assert moved[0] == moved[1]


@pytest.mark.parametrize("sync", [True, False])
def test_nothing_selected_is_a_message(sync):
    obj = dominoes()
    enter("EDIT")
    bpy.context.scene.tool_settings.use_uv_select_sync = sync
    select_faces(obj, []) if sync else select_in_uv_editor(obj, [])
    assert "select at least one face" in refused()


@pytest.mark.parametrize("same_material", [True, False])
def test_packing_over_unselected_islands_warns_if_they_share_a_material(same_material):
    still, moving = polygons("Still", [SQUARE]), boxes("Moving")
    paint, other = bpy.data.materials.new("Paint"), bpy.data.materials.new("Other")
    moving.data.materials.append(paint)
    still.data.materials.append(other)
    still.data.materials.append(paint)
    still.data.polygons[0].material_index = int(same_material)
    enter("EDIT")
    select_faces(still, [])
    pack()
    assert np.array_equal(uv(still), SQUARE)
    assert warned("unselected") == same_material


def use_select_mode(sync, select_mode):
    tools = bpy.context.scene.tool_settings
    tools.use_uv_select_sync = sync
    if select_mode == "ISLAND" and NEW_SELECTION:
        tools.use_uv_select_island = True
    elif not sync:
        tools.uv_select_mode = select_mode
    elif select_mode != "ISLAND":
        bpy.ops.mesh.select_mode(type=select_mode.replace("VERTEX", "VERT"))


SELECT_MODES = pytest.mark.parametrize("select_mode", ["VERTEX", "EDGE", "FACE", "ISLAND"])


@SELECT_MODES
@pytest.mark.parametrize("sync", [True, False])
def test_the_same_islands_move_as_with_blenders_packer(sync, select_mode):
    """Of two edited objects, islands are selected whole, by one corner, by one edge, or not at all."""
    moved = []
    for operator in (bpy.ops.uv.pack_islands, pack):
        bpy.ops.wm.read_homefile(use_empty=True)
        objects = [boxes("One"), boxes("Other")]
        before = [uv(obj) for obj in objects]
        enter("EDIT")
        use_select_mode(sync, select_mode)
        (bpy.ops.mesh if sync else bpy.ops.uv).select_all(action="DESELECT")
        for whole, obj in enumerate(objects):
            mesh = edited(obj)
            partial = {"VERTEX": mesh.faces[2].loops[:1], "EDGE": mesh.faces[2].loops[:2]}.get(
                select_mode, []
            )
            if sync:
                mesh.faces[whole].select_set(True)
            else:
                select_in_uv_editor(obj, [whole])
            for corner in partial:
                if sync:
                    corner.vert.select_set(True)
                elif NEW_SELECTION:
                    corner.uv_select_vert = True
                else:
                    corner[mesh.loops.layers.uv.active].select = True
            if sync and NEW_SELECTION:
                mesh.uv_select_sync_from_mesh()
        operator()
        moved.append([moved_quads(obj, was) for obj, was in zip(objects, before, strict=True)])
    assert moved[1] == moved[0] == [[0], [1]]


@SELECT_MODES
@pytest.mark.parametrize("sync", [True, False])
def test_faces_that_skerry_selects_are_selected_to_blender(addon, mode, sync, select_mode):
    objects = [dominoes("One"), dominoes("Other")]
    before = [uv(obj) for obj in objects]
    enter("EDIT")
    use_select_mode(sync, select_mode)
    bpy.ops.uv.select_all(action="SELECT")
    bpy.ops.object.mode_set(mode=mode)
    chosen = {objects[0].data: np.array([2, 3]), objects[1].data: np.array([], int)}
    addon.mesh.selection.select_only(bpy.context, chosen)
    bpy.ops.object.mode_set(mode="EDIT")
    assert all((uv(obj) == was).all() for obj, was in zip(objects, before, strict=True))
    assert sum(obj.data.total_face_sel for obj in objects) == (2 if sync else 12)
    bpy.ops.uv.pack_islands()
    assert [moved_quads(obj, was) for obj, was in zip(objects, before, strict=True)] == [[2, 3], []]
