"""Update, and the result box that tells what a pack cost."""

import bpy
import numpy as np
import pytest

import paints
from bench import painted
from layouts import SIZE, assert_valid, duplicate, mark, mirrored_halves, outlines, same, scattered, tiles_of
from scenes import SQUARE, boxes, edited, enter, pack, polygons, refused, report, select_faces, uv, warned
from windowless import drawn


def panel():
    return drawn(bpy.types.SKERRY_PT_pack.draw)


def number_of(kind):
    return [message["kind"] for message in report()["messages"]].index(kind)


def selected(obj):
    return [face.index for face in edited(obj).faces if face.select]


def fresh_part():
    """A tenth of a metre wide, and unwrapped over the whole texture."""
    part = polygons("Part", [SQUARE * 0.98 + 0.01])
    part.scale = (0.1, 0.1, 0.1)
    bpy.context.view_layer.update()
    return part


@pytest.mark.parametrize("faces", [None, [], [0]], ids=["objects", "nothing selected", "one selected"])
def test_update_moves_only_the_new_part_and_can_select_it(faces):
    layout, part = scattered(), fresh_part()
    before = outlines(layout)
    if faces is not None:
        enter("EDIT")
        select_faces(layout, [])
        select_faces(part, faces)
    made = pack(keep_layout=True, texture_size=SIZE)
    assert made["moved_islands"] == 1 and not made["warnings"] and same(outlines(layout), before)
    assert_valid(before + outlines(part))
    assert "Last Update" in panel().text and "uv.skerry_select_islands" in panel().buttons
    bpy.context.scene.tool_settings.use_uv_select_sync = True
    bpy.ops.uv.skerry_select_islands(message=-1)
    assert (selected(layout), selected(part)) == ([], [0])


def test_a_refusals_islands_can_be_selected_and_its_advice_followed():
    obj = polygons("Full", [SQUARE * (0.98, 0.7) + 0.01, SQUARE * 0.5 + 2])
    assert "no room" in refused(keep_layout=True)
    bpy.context.scene.tool_settings.use_uv_select_sync = True
    bpy.ops.uv.skerry_select_islands(message=0)
    assert selected(obj) == [0, 1]
    bpy.ops.uv.skerry_apply_remedy(message=0)
    assert report()["moved_islands"] == 2


def test_a_carry_copies_the_texels_of_islands_that_stay():
    ring = paints.model()
    pack(margin_px=12, border_px=6)
    old = uv(ring)
    images = {name: painted.pixels_of(paints.node(ring, name).image) for name in ("Colour", "Normal")}
    count = len(bpy.data.images)
    assert paints.carry(keep_layout=True)["kept_input"] and len(bpy.data.images) == count
    paints.set_uv(ring, old + np.float32([1, 0]) * (np.arange(len(old)) >= len(old) // 2)[:, None])
    assert paints.likeness(keep_layout=True) > 35
    stayed = old[: len(old) // 2]
    assert (uv(ring)[: len(stayed)] == stayed).all()
    # The four texels that are read at each corner, those beyond an island's outline too.
    x, y = (np.floor(stayed * paints.SIDE - 0.5).astype(int)[:, None] + SQUARE).reshape(-1, 2).T
    for name, before in images.items():
        assert (painted.pixels_of(paints.node(ring, name).image)[y, x] == before[y, x]).all()


def packed_halves():
    obj = mirrored_halves()
    pack(stacks="KEEP")
    bpy.context.scene.skerry.effort = "FAST"
    return obj


def test_the_panel_keeps_mirrored_stacks_and_a_script_does_not(addon):
    packed_halves()
    pack(**addon.pack.settings.applied_values(bpy.context.scene.skerry))
    assert report()["stacks"] == 6 and not warned("density")
    assert pack()["stacks"] == 0 and warned("Texel density fell")


def test_a_remedy_packs_again_from_where_the_islands_were(mode):
    packed_halves()
    enter(mode)
    made = pack()
    assert f"{made['texel_density_before']:,.0f} → {made['texel_density']:,.0f} px/m" in panel().text
    bpy.ops.uv.skerry_select_islands(message=number_of("stacks_separated"))
    bpy.ops.uv.skerry_apply_remedy(message=number_of("density_lost"))
    assert (report()["stacks"], report()["islands"]) == (6, 12) and not report()["warnings"][1:]
    assert bpy.context.scene.skerry.stacks == "KEEP"


def test_a_remedy_packs_the_same_objects_whatever_is_selected_now():
    obj = packed_halves()
    pack()
    other = boxes()
    obj.select_set(False)
    before = uv(other)
    bpy.ops.uv.skerry_apply_remedy(message=number_of("density_lost"))
    assert report()["stacks"] == 6 and (uv(other) == before).all()


def test_a_remedy_after_a_carry_asks_for_an_undo():
    paints.model()
    paints.carry(texture_size=(32, 32), margin_px=1, border_px=1)
    with pytest.raises(RuntimeError, match="Undo the pack first"):
        bpy.ops.uv.skerry_apply_remedy(message=number_of("density_fell"))


def test_many_warnings_fold_into_one_line():
    for name in "ABCD":
        duplicate(boxes(name), f"{name} twin")
    count = len(pack()["warnings"])
    assert "share one mesh" not in panel().text
    assert f"{count} warnings" in [call.text for call in panel().calls]
    bpy.context.window_manager.skerry_shows_warnings = True
    assert panel().text.count("share one mesh") == 4
    bpy.context.window_manager.skerry_shows_warnings = False


def test_check_says_that_linked_copies_share_texels():
    obj = scattered()
    for number in range(15):
        duplicate(obj, f"Copy {number}")
    bpy.ops.uv.skerry_check()
    assert warned("share texels")
    bpy.ops.uv.skerry_check(stacks="KEEP")
    assert not warned("share texels")


@pytest.mark.parametrize(("weight", "said"), [(0.5, "never enlarges"), (2, "40 times their present size")])
def test_a_weight_that_would_jump_is_explained(weight, said):
    obj = scattered()
    points = uv(obj)
    points[:4] *= 0.05
    paints.set_uv(obj, points)
    mark(obj, [0], bpy.ops.uv.skerry_set_weight, weight=weight)
    assert warned(said)


@pytest.mark.parametrize("layout", ["TILES", "REGIONS"])
@pytest.mark.parametrize("second", ["1002", "1002-1003"])
def test_named_groups_share_a_tile(layout, second):
    obj = scattered(count=9)
    for name, faces, tiles in (("A", [0, 1, 2], "1002"), ("B", [3, 4, 5], second), ("C", [6, 7, 8], "1001")):
        mark(obj, faces, bpy.ops.uv.skerry_set_group, group=name, tiles=tiles)
    groups = pack(group_by="ATTRIBUTE", group_layout=layout, texture_size=SIZE)["groups"]
    faces = outlines(obj)
    assert_valid(faces)
    assert [sorted(tiles_of(faces[at : at + 3])) for at in (0, 3, 6)] == [group["tiles"] for group in groups]
    assert (groups[0]["tiles"], groups[2]["tiles"]) == ([1002], [1001])
    assert set(groups[1]["tiles"]) <= {1002, int(second[-4:])}
