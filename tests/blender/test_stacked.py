"""Islands that share texels."""

import bpy
import numpy as np
import pytest

from layouts import (
    ELL,
    SIZE,
    WEDGE,
    apart_in_space,
    assert_valid,
    every_packer,
    mirrored_halves,
    motion,
    outlines,
    paint,
    scattered,
    tile_of,
    tiles_of,
    udim_material,
)
from scenes import enter, pack, polygons, refused, select_faces, warned


def pair(offset, name="Pair"):
    """Two copies of one shape, `offset` apart, and a third island."""
    return apart_in_space(polygons(name, [ELL * 0.3 + 0.1, ELL * 0.3 + 0.1 + offset, WEDGE * 0.3 + 0.6]))


def corners(face):
    return sorted(map(tuple, face.tolist()))


@every_packer
def test_stacks_are_parted_by_default_with_a_warning(packer):
    obj = mirrored_halves()
    made = pack(mode=packer, texture_size=SIZE)
    assert_valid(outlines(obj))
    assert made["stacks"] == 0 and warned("Stacked", "Character")


@every_packer
@pytest.mark.parametrize("apart", [False, True])
def test_mirrored_halves_stay_exactly_equal_also_across_objects(packer, apart):
    obj = mirrored_halves()
    enter("EDIT")
    if apart:
        select_faces(obj, range(6, 12))
        bpy.ops.mesh.separate()
        enter("OBJECT")
    made = pack(mode=packer, stacks="KEEP", texture_size=SIZE, rotation="ANY")
    faces = [face for each in bpy.data.objects for face in outlines(each)]
    assert list(map(corners, faces[:6])) == list(map(corners, faces[6:]))
    assert_valid(faces[:6])
    assert (made["stacks"], made["islands"]) == (6, 12)


@every_packer
def test_half_that_was_moved_for_baking_stays_one_tile_away(packer):
    obj = pair((1, 0))
    assert pack(mode=packer, stacks="KEEP", texture_size=SIZE)["stacks"] == 1
    first, second, third = outlines(obj)
    assert second - (1, 0) == pytest.approx(first, abs=2e-6)
    assert tiles_of([first, third]) == {1001}
    assert_valid([first, third])


@pytest.mark.parametrize(
    ("stacks", "texels", "count"),
    [("KEEP", 0.4, 1), ("KEEP", 2, 0), ("OVERLAPPING", 20, 1), ("OVERLAPPING", 160, 0)],
)
def test_how_near_islands_must_be_to_stack(stacks, texels, count):
    pair((texels / SIZE[0], 0))
    assert pack(stacks=stacks, texture_size=SIZE)["stacks"] == count


@every_packer
def test_overlapping_islands_move_as_one_body(packer):
    obj = pair((0.05, 0.02))
    before = outlines(obj)
    pack(mode=packer, stacks="OVERLAPPING", texture_size=SIZE)
    after = outlines(obj)
    motion(np.concatenate(before[:2]), np.concatenate(after[:2]))
    assert_valid(after[1:])
    assert_valid(after[::2])


def test_tiles_of_a_udim_material_never_stack():
    obj = pair((1, 0))
    paint(obj, [udim_material()], [0] * 3)
    assert pack(stacks="KEEP", group_by="NONE")["stacks"] == 0
    assert_valid(outlines(obj))


@every_packer
@pytest.mark.parametrize("flip", [False, True])
def test_like_shapes_are_stacked_and_mirror_images_only_if_allowed(packer, flip):
    shape = ELL * 0.2
    obj = polygons(
        "Bolts", [shape, shape @ [[0, 1], [-1, 0]] + 0.5, shape * (-1, 1) + 0.8, WEDGE * 0.2 + (0.5, 0)]
    )
    before = outlines(obj)
    pack(mode=packer, stacks="SIMILAR", allow_flip=flip, texture_size=SIZE)
    after = outlines(obj)
    assert after[1] == pytest.approx(after[0], abs=1e-5)
    assert np.allclose(after[2], after[0], atol=1e-5) == flip
    assert flip or not any(motion(*each).mirrored for each in zip(before, after, strict=True))
    assert_valid([after[0], after[3]] if flip else after[1:])


@pytest.mark.parametrize(("tolerance", "count"), [(0.01, 0), (0.15, 1)])
def test_tolerance_says_how_unlike_stacked_shapes_may_be(tolerance, count):
    polygons("Bolts", [ELL * 0.2, ELL * (0.21, 0.2) + 0.5])
    assert pack(stacks="SIMILAR", similar_tolerance=tolerance)["stacks"] == count


@every_packer
def test_offset_leaves_one_unmirrored_island_of_each_stack_in_the_tile(packer):
    obj = mirrored_halves()
    for offset in (2, 2, 1):
        pack(mode=packer, stacks="KEEP", stack_offset=offset, texture_size=SIZE)
        faces = outlines(obj)
        assert [tile_of(face) for face in faces] == [1001] * 6 + [1001 + offset] * 6
        assert_valid(faces)


def test_offset_without_stacks_is_refused_by_name():
    scattered()
    message = refused(stack_offset=1)
    assert "stack_offset" in message and "stacks" in message
