"""What a pack made, the next must understand, and what stays must be respected."""

import numpy as np
import pytest

from production import Result, flat
from shapes import blobs, fan, join, moved, rectangle
from skerry import PackError


def box(u, v, width, height):
    return moved(rectangle(width, height), (u, v))


A, B = box(0.1, 0.1, 0.3, 0.2), box(0.5, 0.5, 0.2, 0.3)
BLOBS = [moved(blob, (at, -1)) for at, blob in enumerate(blobs(24))]


def warns(result, text):
    return any(text in warning for warning in result.report["warnings"])


def test_overlapping_islands_are_a_stack_again_after_their_offset():
    meshes = [A, moved(A, (0.1, 0.1)), moved(B, (0.2, 0))]
    for _ in range(2):
        result = Result(meshes, [0, 0, 1], stacks="OVERLAPPING", stack_offset=1)
        assert (result.report["stacks"], list(result.tiles)) == (1, [1001, 1002, 1001])
        meshes = result.meshes


def test_a_stack_across_tiles_is_kept_in_one_tile_and_named_in_several():
    meshes = [A, moved(A, (1, 0)), B]
    assert Result(meshes, [0, 0, 1], stacks="KEEP", groups=list("aaa")).report["stacks"] == 1
    assert warns(Result(meshes, stacks="KEEP", tiles=2), "were not kept as a stack")


def test_an_offset_island_on_a_pinned_one_is_a_warning():
    def pack(pinned):
        return Result([A, A, pinned], [0, 0, 0], pinned=[False, False, True], stacks="KEEP", stack_offset=1)

    assert warns(pack(box(1.02, 0.02, 0.96, 0.96)), "now lie on pinned")
    assert not warns(pack(box(2.02, 0.02, 0.96, 0.96)), "now lie on pinned")


@pytest.mark.parametrize("rise", [0, 1e-6])
def test_a_collapsed_island_is_not_enlarged_to_a_density(rise):
    meshes = [A, B, fan([(0.1, 0.9), (0.11, 0.907 + rise), (0.13, 0.921)])]
    positions = flat(join(A, B, fan([(0, 0), (0.1, 0), (0.1, 0.1)])))
    result = Result(meshes, positions=positions, average_scale=True, weights=[1, 1, 2])
    assert np.allclose(result.scales, result.scales[0], rtol=1e-3)


def test_islands_of_unlike_weights_are_not_similar():
    meshes = [box(0, 0, 0.1, 0.1), box(0.3, 0, 0.2, 0.2)]
    assert not Result(meshes, positions=flat(join(*meshes)), weights=[2, 1], stacks="SIMILAR").report[
        "stacks"
    ]


@pytest.mark.parametrize(
    "stays", [{"pinned": [True, False]}, {"selected": [False, True], "avoid": "ALL"}], ids=str
)
def test_a_new_part_is_averaged_to_the_islands_that_stay(stays):
    meshes, positions = [box(0.05, 0.05, 0.4, 0.4), box(2, 2, 0.1, 0.1)], flat(join(rectangle(), rectangle()))
    assert np.isclose(
        Result(meshes, positions=positions, average_scale=True, scale_mode="KEEP", **stays).scales[1], 4
    )


@pytest.mark.parametrize("scale", [{}, {"scale_mode": "KEEP"}], ids=str)
def test_groups_and_regions_find_the_room_that_pins_leave(scale):
    pins = {"groups": list("abb"), "pinned": [False, True, False], **scale}
    assert list(Result([A, box(0.05, 0.05, 0.4, 0.4), B], **pins).tiles) == [1002, 1001, 1001]
    for group_layout in ("TILES", "REGIONS"):
        Result([A, rectangle(), B], tiles=3, group_layout=group_layout, **pins)
    assert Result([A, box(0, 0, 0.6, 1), B], group_layout="REGIONS", **pins).scales.min() > 0.999


@pytest.mark.parametrize("more", [{}, {"groups": list("abc") * 8, "group_layout": "REGIONS"}], ids=str)
def test_a_full_tile_is_not_spread_over_two(more):
    meshes = Result(BLOBS, effort="BALANCED", **more).meshes
    assert Result(meshes, scale_mode="KEEP", tiles=0, **more).report["tiles"] == [1001]


def test_an_advised_texture_has_the_shape_of_the_asked_one():
    options = {"positions": flat(rectangle(1, 0.5)), "scale_mode": "DENSITY", "texel_density": 1500}
    with pytest.raises(PackError, match="a texture of 2048 x 1152 px"):
        Result([rectangle(1, 0.5)], texture_size=(1920, 1080), **options)
    Result([rectangle(1, 0.5)], texture_size=(2048, 1152), **options)


def test_an_island_beyond_the_tiles_is_named():
    assert warns(Result([A, moved(B, (-2, 0))], group_by="TILE"), "outside the UDIM tiles")


def test_the_island_that_stayed_at_an_offset_stays_again():
    meshes = [moved(A, (1.1, 0.1)), A, moved(B, (0.2, 0))]
    result = Result(meshes, [0, 0, 1], stacks="OVERLAPPING", stack_offset=1)
    assert list(result.tiles) == [1002, 1001, 1001]
