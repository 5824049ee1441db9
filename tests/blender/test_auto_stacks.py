"""Stacks set to Auto keeps those that were meant, and parts the rest."""

import bpy
import numpy as np
import pytest

import paints
from layouts import ELL, SIZE, WEDGE, apart_in_space, assert_valid, mirrored_halves, outlines, paint, same
from scenes import image_material, pack, polygons, report, warned


def painted_material(name):
    material = image_material(name, SIZE)
    node = material.node_tree.nodes.active
    node.image.pixels[0] = 1
    node.image.pack()
    material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    return material


def copies(materials, slots, apart=0.0):
    """Two copies of one shape, wound alike, and a third island."""
    obj = apart_in_space(polygons("Copies", [ELL * 0.3 + 0.1, ELL * 0.3 + 0.1 + apart, WEDGE * 0.3 + 0.6]))
    paint(obj, materials, slots)
    return obj


def checked():
    bpy.ops.uv.skerry_check(stacks="AUTO", texture_size=SIZE)
    return report()


def test_mirrored_halves_of_one_mesh_stay_stacked():
    obj = mirrored_halves()
    assert pack(stacks="AUTO", texture_size=SIZE)["stacks"] == 6
    assert_valid(outlines(obj)[:6])
    assert not checked()["faults"]


def test_mirror_images_in_two_meshes_are_parted():
    objects = [polygons(name, [(ELL * 0.3 + 0.1)[::way]]) for name, way in (("Left", 1), ("Right", -1))]
    assert pack(stacks="AUTO", texture_size=SIZE)["stacks"] == 0
    assert_valid([face for obj in objects for face in outlines(obj)])


def test_copies_that_show_one_painted_image_stay_stacked():
    material = painted_material("Wood")
    obj = copies([material, material.copy()], [0, 1, 0])
    assert pack(stacks="AUTO")["stacks"] == 1
    assert same(outlines(obj)[:1], outlines(obj)[1:2])
    assert not checked()["faults"]


@pytest.mark.parametrize("images", ["none", "blank", "two"])
def test_copies_that_share_no_paint_are_parted(images):
    made = {"none": str, "blank": lambda name: image_material(name, SIZE), "two": painted_material}[images]
    obj = copies([made("A"), made("B")], [0, images == "two", 0])
    assert checked()["messages"][0]["remedies"] == [{"stacks": "KEEP"}]
    assert pack(stacks="AUTO", texture_size=SIZE)["stacks"] == 0 and warned("Stacked")
    assert_valid(outlines(obj))


@pytest.mark.parametrize("carries", [False, True])
def test_painted_islands_that_only_overlap_stay_so_with_a_carry(carries):
    obj = copies([painted_material("Wood")], [0, 0, 0], apart=0.05)
    assert pack(stacks="AUTO", carry_textures=carries)["stacks"] == carries
    if carries:
        assert np.ptp(outlines(obj)[1] - outlines(obj)[0], axis=0).max() < 1e-6


def test_another_map_has_no_stacks_unless_it_is_carried():
    obj = mirrored_halves()
    paint(obj, [painted_material("Skin")], [0] * 12)
    assert pack(stacks="AUTO", stack_offset=1, target_uv_map="Lightmap")["stacks"] == 0
    assert_valid(outlines(obj, "Lightmap"))
    assert paints.carry(stacks="AUTO", target_uv_map="Atlas")["stacks"] == 6
