"""A pack that covers texels which other faces use says so, and no other pack does."""

import itertools

import bpy
import numpy as np
import pytest
import shapely
from shapely import affinity

import paints
from bench import painted
from layouts import SHAPES, add_map, apart_in_space, outlines, paint, pin, scattered, select_objects
from scenes import SQUARE, enter, pack, polygons, report, select_faces

SIDE = 64
KINDS = {"covers_unselected", "covers_used_texels"}
SMALL = {"texture_size": (SIDE, SIDE), "margin_px": 2, "border_px": 1}


def said():
    return [message for message in report()["messages"] if message["kind"] in KINDS]


def image(name="Atlas"):
    return painted.image(name, np.full((SIDE, SIDE, 3), 0.5))


def showing(picture, extension="REPEAT"):
    material = painted.material("Paint", {"Colour": picture})
    material.node_tree.nodes["Colour"].extension = extension
    return material


def wall_and_part(materials, wall=SQUARE):
    """Face 0 is hidden, and face 1 selected."""
    obj = polygons("Room", [wall, SQUARE * 0.1 + 3])
    paint(obj, materials, [0, 1])
    enter("EDIT")
    select_faces(obj, [0])
    bpy.ops.mesh.hide()
    select_faces(obj, [1])
    return obj


@pytest.mark.parametrize("carry", [False, True])
def test_a_lightmap_is_one_texture_for_all_materials(carry):
    wall_and_part([showing(image()), showing(image())], SQUARE * 0.5)
    pack(target_uv_map="Lightmap", carry_textures=carry, **SMALL)
    (message,) = said()
    assert (message["places"], message["remedies"]) == ([{"object": "Room", "face": 0}], [{"avoid": "ALL"}])


def test_a_face_that_is_a_point_on_a_palette_uses_a_texel():
    wall_and_part([showing(image())] * 2, SQUARE * 0 + 0.5)
    pack(**SMALL)
    assert said()


def test_of_many_faces_the_one_that_is_grazed_is_named():
    obj = polygons(
        "Room", [*(SQUARE * (0.4, 0.1) + (0.55 - 0.1 * (n == 3), n / 8) for n in range(6)), SQUARE + 3]
    )
    enter("EDIT")
    select_faces(obj, [6])
    pack(target_box=(0, 0, 0.5, 0.5), **SMALL)
    assert said()[0]["places"] == [{"object": "Room", "face": 3}]


@pytest.mark.parametrize(("shift", "covers"), [(0.5, False), (1, True)])
def test_a_mapping_node_counts(shift, covers):
    picture = image()
    moved = showing(picture)
    tree = moved.node_tree
    mapping = paints.add(tree, "Mapping", paints.add(tree, "TexCoord").outputs["UV"], (shift, 0, 0))
    tree.links.new(mapping.outputs[0], tree.nodes["Colour"].inputs[0])
    wall_and_part([moved, showing(picture)], SQUARE * 0.45)
    pack(target_box=(0, 0, 0.5, 0.5), **SMALL)
    assert bool(said()) == covers


@pytest.mark.parametrize("is_connected", [False, True])
def test_an_object_that_is_not_packed_counts_if_it_has_the_image(is_connected):
    picture = image()
    outsider, obj = polygons("Outsider", [SQUARE]), scattered()
    for each in (outsider, obj):
        each.data.materials.append(showing(picture))
        if not is_connected:  # a bake target
            each.active_material.node_tree.links.clear()
    select_objects(obj)
    pack(target_uv_map="Lightmap", **SMALL)
    assert not said()
    pack(**SMALL)
    assert '"Atlas"' in said()[0]["text"] and said()[0]["places"][0]["object"] == "Outsider"


def on_image(outline, extension):
    """What a face covers of the image, in texels."""
    shape = shapely.Polygon(outline)
    if extension in {"REPEAT", "MIRROR"}:
        copies = []
        for u, v in itertools.product(range(-2, 4), repeat=2):
            flips = [-1 if extension == "MIRROR" and it % 2 else 1 for it in (u, v)]
            copies.append(affinity.scale(affinity.translate(shape, -u, -v), *flips, origin=(0.5, 0.5)))
        shape = shapely.union_all(copies) & shapely.box(0, 0, 1, 1)
    return affinity.scale(shape, SIDE, SIDE, origin=(0, 0))


@pytest.mark.parametrize("seed", range(60))
def test_it_says_so_exactly_when_shapes_overlap_on_a_texture(seed):
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    extension, count = one_of("REPEAT", "REPEAT", "MIRROR", "CLIP", "UDIM"), 6
    if extension == "UDIM":
        pictures = [bpy.data.images.new(name, SIDE, SIDE, tiled=True) for name in "AB"]
        for picture in pictures:
            picture.tiles.new(1002)
    else:
        pictures = [image("A"), image("B")]
    of_slot = [pictures[0], one_of(*pictures), None]
    materials = [showing(it, extension.replace("UDIM", "REPEAT")) for it in of_slot[:2]] + ["Plain"]
    shifts = [(0, 0), (1, 0)] if extension == "UDIM" else [(0, 0), (0, 0), (1, 0), (0, -1), (0.7, 0)]
    faces = [
        SHAPES[n % 3] * random.uniform(0.15, 0.3) + random.uniform(0.02, 0.65, 2) + one_of(*shifts)
        for n in range(count)
    ]
    obj, slots = apart_in_space(polygons("Room", faces)), random.integers(3, size=count)
    paint(obj, materials, slots)

    mode, target = one_of("EDIT", "EDIT", "EDIT", "OBJECT"), one_of("", "", "New", "Light")
    add_map(obj, "Light", 0.05)
    pinned = [0] if target != "Light" and one_of(mode == "OBJECT", mode == "OBJECT", True, False) else []
    pin(obj, pinned)
    enter(mode)
    unselected = [1, 2] if mode == "EDIT" else []
    if mode == "EDIT":
        select_faces(obj, [1])
        bpy.ops.mesh.hide()
        select_faces(obj, [0, 3, 4, 5])
    options = {
        "avoid": one_of("NONE", "VISIBLE", "ALL"),
        "carry_textures": extension != "UDIM" and target != "Light" and one_of(False, False, True),
        "keep_pinned": bool(pinned),
        "mode": one_of("SHAPE", "STRIP"),
    } | one_of({}, {}, {"tiles": 2}, {"group_by": "MATERIAL", "group_layout": "TEXTURE_SETS"})
    pack(target_uv_map=target, **SMALL | options)

    after, overlaps = outlines(obj, target), []
    for moved, other in itertools.product({*range(count)} - {*pinned, *unselected}, pinned + unselected):
        picture, wrap = of_slot[slots[moved]], "UDIM"
        if target:
            wrap = "REPEAT" if extension != "UDIM" and report()["tiles"] == [1001] else wrap
            share = "group_by" not in options or slots[moved] == slots[other]
        elif picture:
            share, wrap = picture == of_slot[slots[other]] and not options["carry_textures"], extension
        else:
            share = slots[moved] == slots[other]
        if share:
            overlaps.append(on_image(after[moved], wrap) & on_image(after[other], wrap))
    if said():
        assert any(overlap.area for overlap in overlaps)
        assert all(options[name] != value for it in said()[0]["remedies"] for name, value in it.items())
    else:
        assert all(
            overlap.buffer(-0.75).is_empty for overlap in overlaps
        )  # or it would hold a texel's centre
