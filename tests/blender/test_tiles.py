"""UDIM tiles, the target box, and groups."""

import itertools

import bpy
import numpy as np
import pytest
import shapely

from layouts import (
    SIZE,
    assert_valid,
    densities,
    duplicate,
    every_packer,
    mark,
    outlines,
    paint,
    scales,
    scattered,
    select_objects,
    tile_of,
    tiles_of,
    udim_material,
)
from scenes import (
    add_image_node,
    boxes,
    dominoes,
    enter,
    image_material,
    pack,
    report,
    warned,
)

set_group = bpy.ops.uv.skerry_set_group


def tiles_by_group():
    return {group["name"]: group["tiles"] for group in report()["groups"]}


def udim_asset():
    objects = [scattered("Head", at=(0, 0)), scattered("Body", seed=1, at=(1, 1))]
    material = udim_material(tiles=(1001, 1012))
    for obj in objects:
        paint(obj, [material], [0] * 6)
    return objects


@every_packer
def test_tiles_are_filled_at_one_scale(packer):
    obj = scattered(count=16)
    before = outlines(obj)
    made = pack(mode=packer, tiles=3, first_tile=1012, tiles_per_row=2, texture_size=SIZE)
    assert made["tiles"] == sorted(tiles_of(outlines(obj))) == [1012, 1013, 1022]
    assert scales(before, outlines(obj)) == pytest.approx(made["scale"], 1e-3)
    assert_valid(outlines(obj))


@every_packer
def test_no_tile_count_takes_as_few_as_will_do(packer):
    obj = boxes(sizes=[(0.45, 0.45)] * 9)
    assert pack(mode=packer, tiles=0, scale_mode="KEEP", texture_size=SIZE)["tiles"] == [1001, 1002, 1003]
    assert_valid(outlines(obj))


@every_packer
def test_target_box_is_filled_and_not_left(packer):
    obj = scattered()
    pack(mode=packer, target_box=(0.5, 0.25, 1, 0.5), texture_size=SIZE)
    points = np.concatenate(outlines(obj))
    assert (points >= (0.5, 0.25)).all() and (points <= (1, 0.5)).all()
    assert (np.ptp(points, axis=0) / (0.5, 0.25)).max() > 0.85
    assert_valid(outlines(obj))


@every_packer
def test_udim_asset_keeps_its_tiles_with_no_settings(packer, mode):
    head, body = udim_asset()
    enter(mode)
    made = pack(mode=packer)
    assert (tiles_of(outlines(head)), tiles_of(outlines(body))) == ({1001}, {1012})
    assert (made["texture_size"], made["warnings"]) == (list(SIZE), [])
    assert_valid(outlines(head) + outlines(body))


def test_udim_image_counts_though_another_is_active():
    head, body = udim_asset()
    add_image_node(head.active_material.node_tree, "Detail", SIZE)
    pack()
    assert tiles_of(outlines(body)) == {1012}


def test_collapsing_udim_tiles_and_filling_missing_ones_are_reported():
    udim_asset()
    assert pack(group_by="NONE", target_uv_map="Light")["warnings"] == []
    pack(group_by="NONE")
    assert warned("Skin Tiles", "tile 1001") and not warned("has no tile")
    pack(tiles=3)
    assert warned("Skin Tiles", "has no tile", "1002-1003") and not warned("several")


@every_packer
@pytest.mark.parametrize("shared", [True, False])
def test_groups_take_tiles_in_order_of_name(packer, shared):
    few, many = scattered("B Few", 2), scattered("A Many", 12)
    pack(mode=packer, group_by="OBJECT", shared_scale=shared, texture_size=SIZE)
    assert tiles_by_group() == {"A Many": [1001], "B Few": [1002]}
    assert (tiles_of(outlines(many)), tiles_of(outlines(few))) == ({1001}, {1002})
    ratio = densities(few).mean() / densities(many).mean()
    assert ratio == pytest.approx(1, 1e-3) if shared else ratio > 1.3
    assert_valid(outlines(few) + outlines(many))


def test_materials_group_across_objects_and_faces_with_none_are_a_group(mode):
    odd = bpy.data.materials.new('<b>&"é/../x')
    first, second, bare = scattered("First", 4), scattered("Second", 2), scattered("Bare", 1)
    paint(first, ["Wood", odd, None, "Unused"], [0, 1, 2, 0])
    paint(second, [odd], [0, 0])
    enter(mode)
    pack(group_by="MATERIAL")
    assert tiles_by_group() == {"(no material)": [1001], odd.name: [1002], "Wood": [1003]}
    faces = outlines(first) + outlines(second) + outlines(bare)
    assert list(map(tile_of, faces)) == [1003, 1002, 1001, 1003, 1002, 1002, 1001]


@every_packer
def test_island_across_two_materials_is_named_and_not_torn(packer):
    obj = dominoes()
    paint(obj, ["Left", "Right"], [0, 1, 0, 0, 1, 1])
    pack(mode=packer, group_by="MATERIAL")
    left, right = outlines(obj)[:2]
    assert (left[[1, 2]] == right[[0, 3]]).all()
    assert warned("Dominoes", "face 0", "several groups")


def test_linked_duplicates_with_their_own_materials_are_named():
    obj = scattered("First")
    paint(obj, ["Red"], [0] * 6)
    slot = duplicate(obj, "Second").material_slots[0]
    slot.link = "OBJECT"
    slot.material = bpy.data.materials.new("Blue")
    pack(group_by="MATERIAL")
    assert list(tiles_by_group()) == ["Red"] and warned("First", "Second", "not their materials")


def test_collections_group_their_objects():
    _loose, crate, both = (scattered(name, 2) for name in ("Loose", "Crate", "Both"))
    for name, objects in {"Props": [crate, both], "Set": [both], "A Stray": [crate]}.items():
        collection = bpy.data.collections.new(name)
        if name != "A Stray":
            bpy.context.scene.collection.children.link(collection)
        for obj in objects:
            collection.objects.link(obj)
    pack(group_by="COLLECTION")
    assert tiles_by_group() == {"Props": [1001], "Scene Collection": [1002]}
    assert tiles_of(outlines(crate) + outlines(both)) == {1001}
    assert warned("Both", "Props", "Set") and not warned("Crate", "collections")


@every_packer
def test_group_goes_to_the_tiles_that_it_was_given(packer):
    obj = scattered(count=16)
    mark(obj, range(12), set_group, group="Head", tiles="1001 to 1003")
    mark(obj, [12, 13], set_group, group="Arms")
    pack(mode=packer, group_by="ATTRIBUTE", texture_size=SIZE)
    assert tiles_by_group() == {"(no group)": [1004], "Arms": [1005], "Head": [1001, 1002, 1003]}
    faces = outlines(obj)
    assert [tiles_of(faces[:12]), tiles_of(faces[12:14])] == [{1001, 1002, 1003}, {1005}]
    assert_valid(faces)


def test_grouping_by_marks_says_if_there_are_none():
    scattered()
    assert pack(group_by="ATTRIBUTE")["tiles"] == [1001] and warned("No island has been given a group")


def test_faces_added_to_a_marked_island_belong_with_it():
    obj = dominoes(count=2)
    set_group(group="Head", tiles="1005")
    obj.data.attributes["skerry_group_1005-1005:Head"].data.foreach_set("value", [0, 1, 0, 0])
    assert pack(group_by="ATTRIBUTE")["warnings"] == []
    assert list(map(tile_of, outlines(obj))) == [1005, 1005, 1001, 1001]


def test_group_with_different_tiles_in_two_objects_gets_them_all():
    objects = []
    for name, tiles in (("Skull", "1003"), ("Eyes", "1004"), ("Teeth", "")):
        objects.append(scattered(name))
        select_objects(objects[-1])
        set_group(group="Head", tiles=tiles)
    select_objects(*objects)
    pack(group_by="ATTRIBUTE")
    assert tiles_by_group() == {"Head": [1003, 1004]} and warned("Head", "Skull", "Eyes", "1003-1004")


@every_packer
@pytest.mark.parametrize("shared", [True, False])
def test_texture_sets_fill_their_own_images(packer, shared):
    sizes = [(256, 256), (1024, 1024)]
    obj = scattered(count=12)
    paint(obj, [image_material(f"Set {n}", size) for n, size in enumerate(sizes)], [0] * 6 + [1] * 6)
    options = {"group_by": "MATERIAL", "group_layout": "TEXTURE_SETS", "average_scale": True}
    made = pack(mode=packer, shared_scale=shared, **options)
    assert [tuple(group["texture_size"]) for group in made["groups"]] == sizes
    assert tiles_of(outlines(obj)) == {1001} and not warned("different sizes")
    assert_valid(outlines(obj)[:6], sizes[0])
    assert_valid(outlines(obj)[6:], sizes[1])
    ratio = densities(obj, sizes[1])[6:].mean() / densities(obj, sizes[0])[:6].mean()
    assert ratio == pytest.approx(1, 1e-3) if shared else ratio > 2.5


@every_packer
def test_texture_sets_with_no_size_each_get_their_smallest(packer):
    objects = [boxes(f"Prop {n}", [(side, side)]) for n, side in enumerate([0.5, 1, 3])]
    options = {"group_by": "OBJECT", "group_layout": "TEXTURE_SETS", "scale_mode": "DENSITY"}
    groups = pack(mode=packer, texel_density=100, **options)["groups"]
    assert [group["texture_size"] for group in groups] == [[64, 64], [128, 128], [512, 512]]
    for obj, group in zip(objects, groups, strict=True):
        assert densities(obj, group["texture_size"]) == pytest.approx(100, 1e-3)
        assert_valid(outlines(obj), group["texture_size"])


def test_two_hundred_objects_get_their_lightmaps_in_one_press():
    objects = [boxes(f"Prop {n:03}", [(0.3 + n / 50, 0.4), (0.2, 0.2)]) for n in range(200)]
    options = {"group_by": "OBJECT", "group_layout": "TEXTURE_SETS", "scale_mode": "DENSITY"}
    made = pack(target_uv_map="Light", texel_density=100, **options)
    assert made["uv_channels"] == {obj.name: 1 for obj in objects}
    for obj, group in zip(objects, made["groups"], strict=True):
        assert_valid(outlines(obj, "Light"), group["texture_size"])


@every_packer
def test_regions_keep_each_group_together_in_one_tile(packer):
    objects = [scattered(f"Prop {n}", 5, n) for n in range(4)]
    pack(mode=packer, group_by="OBJECT", group_layout="REGIONS", texture_size=SIZE)
    faces = [face for obj in objects for face in outlines(obj)]
    assert tiles_of(faces) == {1001}
    assert_valid(faces)
    regions = [shapely.multipoints(np.concatenate(outlines(obj))).convex_hull for obj in objects]
    shared = sum(first.intersection(second).area for first, second in itertools.combinations(regions, 2))
    assert shared <= (0.2 if packer == "SHAPE" else 0)


@pytest.mark.parametrize(
    ("settings", "options", "overlaps"),
    [
        ({"offset_u": 1}, {"tiles": 2}, True),
        ({"offset_v": 1}, {"tiles": 2}, False),
        ({"use_mirror_u": True}, {"target_box": (0, 0, 0.5, 1)}, False),
        ({"use_mirror_v": True}, {"target_box": (0, 0, 0.5, 1)}, True),
        ({"use_mirror_u": True, "use_mirror_udim": True}, {"first_tile": 1002}, True),
    ],
)
def test_mirror_modifier_is_judged_on_the_space_that_was_filled(settings, options, overlaps):
    modifier = scattered().modifiers.new("Live", "MIRROR")
    for name, value in settings.items():
        setattr(modifier, name, value)
    pack(**options)
    assert warned("Parts", "Live") == overlaps
