import re

import numpy as np
import pytest
import shapely

from production import Result, flat
from shapes import blobs, join, moved, rectangle
from skerry import PackError

every_mode = pytest.mark.parametrize("mode", ["SHAPE", "STRIP", "SPRITE"])
BLOBS = [moved(blob, (at, -1)) for at, blob in enumerate(blobs(30))]
POSITIONS = flat(join(*BLOBS))
THREE = ["a"] * 18 + ["b"] * 8 + ["c"] * 4


@every_mode
def test_tiles_are_filled_at_one_scale(mode):
    one, four = Result(BLOBS, mode=mode), Result(BLOBS, mode=mode, tiles=4, first_tile=1013, tiles_per_row=2)
    assert sorted(set(four.tiles)) == four.report["tiles"] == [1013, 1014, 1023, 1024]
    assert np.allclose(four.scales, four.report["scale"], rtol=1e-3)
    assert four.report["scale"] > 1.8 * one.report["scale"]
    assert np.isclose(four.report["coverage"], shapely.area(four.shapes).sum() / 4)


@every_mode
def test_equal_squares_fill_every_tile(mode):
    squares = [moved(rectangle(), (2 * at, 0)) for at in range(16)]
    assert Result(squares, mode=mode, tiles=4, margin_px=0, border_px=0).report["coverage"] > 0.999


@every_mode
def test_target_box(mode):
    result = Result(BLOBS, mode=mode, target_box=(0.5, 0.25, 1, 0.5), tiles=2)
    assert result.report["coverage"] > 0.3 / 8


@every_mode
def test_groups_take_tiles_in_order_of_name_and_the_largest_gets_the_spare_one(mode):
    result = Result(BLOBS, mode=mode, groups=THREE, tiles=4)
    tiles = {name: sorted(set(result.tiles[result.groups == name])) for name in "abc"}
    assert tiles == {"a": [1001, 1002], "b": [1003], "c": [1004]}
    assert {group["name"]: group["tiles"] for group in result.report["groups"]} == tiles
    assert np.allclose(result.scales, result.scales[0], rtol=1e-3)


def test_numbered_groups_go_in_order_of_number():
    assert list(Result(BLOBS[:3], groups=[10, 2, 9]).tiles) == [1003, 1001, 1002]


@every_mode
@pytest.mark.parametrize("group_layout", ["TILES", "TEXTURE_SETS"])
def test_without_a_shared_scale_each_group_fills_its_space(mode, group_layout):
    result = Result(BLOBS, mode=mode, groups=THREE, group_layout=group_layout, shared_scale=False)
    assert result.scales[-1] > 1.4 * result.scales[0]
    assert min(group["coverage"] for group in result.report["groups"]) > 0.3


def test_texture_sets_share_one_density_in_the_world():
    positions = (
        POSITIONS
        * np.repeat([3 if name == "c" else 1 for name in THREE], [len(uv) for uv, _ in BLOBS])[:, None]
    )
    result = Result(BLOBS, groups=THREE, group_layout="TEXTURE_SETS", positions=positions)
    assert set(result.tiles) == {1001}
    assert np.isclose(result.scales[-1], 3 * result.scales[0], rtol=1e-3)


@pytest.mark.parametrize("mode", ["STRIP", "SPRITE"])
@pytest.mark.parametrize("groups", [THREE, list("abcdefghij") * 3], ids=["three", "ten"])
def test_regions_of_boxes_are_rectangles_of_their_own(mode, groups):
    result = Result(BLOBS, mode=mode, groups=groups, group_layout="REGIONS")
    boxes = [shapely.box(*shapely.total_bounds(result.shapes[result.groups == name])) for name in set(groups)]
    assert np.isclose(shapely.union_all(boxes).area, shapely.area(boxes).sum())
    assert np.allclose(result.scales, result.scales[0], rtol=1e-3)
    assert result.report["coverage"] > 0.7 * Result(BLOBS, mode=mode).report["coverage"]


@pytest.mark.parametrize("count", [2, 5, 8])
def test_regions_of_shapes_stay_together_and_cover_nearly_as_much(count):
    groups = np.arange(len(BLOBS)) % count
    result = Result(BLOBS, groups=groups, group_layout="REGIONS")
    for group in range(count):
        assert shapely.union_all(shapely.buffer(result.shapes[groups == group], 0.07)).geom_type == "Polygon"
    assert np.allclose(result.scales, result.scales[0], rtol=1e-3)
    assert result.report["coverage"] > Result(BLOBS).report["coverage"] - 0.08


def test_rounds_gather_the_groups_again_and_lose_nothing():
    options = {"groups": [0, 1, 2, 0], "group_layout": "REGIONS", "rotation": "NONE"}
    best, more = (
        Result(BLOBS[:4], **options, **it).report
        for it in ({"effort": "BEST"}, {"effort": "MAX", "rounds": 1})
    )
    assert more["rounds"] == 1 and more["coverage"] >= best["coverage"]


def test_clusters_serve_a_fixed_scale():
    options = {"groups": np.arange(12) % 6, "group_layout": "REGIONS"}
    first = Result(BLOBS[:12], **options)
    smaller = [moved(mesh, (2, 0), 0.97) for mesh in first.meshes]
    assert np.allclose(Result(smaller, scale_mode="KEEP", **options).scales, 1, rtol=1e-3)


@every_mode
def test_islands_grouped_by_tile_stay_in_it(mode):
    homes = [(0, 0), (3, 0), (1, 2)] * 10
    meshes = [moved(blob, np.add(home, 0.5)) for blob, home in zip(blobs(30), homes, strict=True)]
    assert list(Result(meshes, mode=mode, group_by="TILE").tiles) == [1001, 1004, 1022] * 10


def at_density(texel_density=400, **options):
    return Result(BLOBS, positions=POSITIONS, scale_mode="DENSITY", texel_density=texel_density, **options)


@every_mode
@pytest.mark.parametrize(
    "more", [{}, {"groups": THREE}, {"groups": THREE, "group_layout": "REGIONS"}], ids=str
)
def test_every_setting_that_a_refusal_advises_would_do(mode, more):
    with pytest.raises(PackError, match=r"At 450 px/m, .* do not fit") as refusal:
        at_density(450, mode=mode, **more)
    advice = str(refusal.value).partition("Use")[2]
    density = float(re.search(r"density of ([\d.]+) px/m", advice)[1])
    assert np.isclose(at_density(density, mode=mode, **more).report["texel_density"], density, rtol=1e-4)
    side = int(re.search(r"texture of (\d+) x", advice)[1])
    at_density(450, mode=mode, texture_size=(side, side), **more)
    if "group_layout" not in more:
        tiles = int(re.search(r"(\d+) tiles", advice)[1])
        assert len(at_density(450, mode=mode, tiles=tiles, **more).report["tiles"]) <= tiles


@every_mode
def test_the_fewest_tiles_and_the_smallest_texture_are_the_least_that_work(mode):
    fewest = len(at_density(mode=mode, tiles=0).report["tiles"])
    with pytest.raises(PackError, match="do not fit"):
        at_density(mode=mode, tiles=fewest - 1)
    side, _ = at_density(mode=mode, texture_size=(4096, 4096)).report["smallest_texture_size"]
    at_density(mode=mode, texture_size=(side, side))
    with pytest.raises(PackError, match="do not fit"):
        at_density(mode=mode, texture_size=(side // 2, side // 2))


@every_mode
def test_texture_sets_with_no_size_each_get_their_smallest(mode):
    squares = [moved(rectangle(), (2 * at, 0), scale) for at, scale in enumerate([0.1, 1, 0.49])]
    options = {
        "scale_mode": "DENSITY",
        "texel_density": 256,
        "texture_size": (0, 0),
        "margin_px": 0,
        "border_px": 0,
    }
    result = Result(
        squares,
        mode=mode,
        positions=flat(join(*squares)),
        groups=list("abc"),
        group_layout="TEXTURE_SETS",
        **options,
    )
    assert [group["texture_size"][0] for group in result.report["groups"]] == [32, 256, 128]
    assert np.allclose([group["texel_density"] for group in result.report["groups"]], 256, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"tiles": 0}, "tiles=0 and scale_mode"),
        ({"tiles": 2, "group_by": "TILE"}, "tiles and group_by"),
        ({"tiles": 3, "first_tile": 1999}, "first_tile"),
        ({"stack_offset": 1}, "stack_offset and stacks"),
        ({"snap_to_pixels": True}, "snap_to_pixels and scale_mode"),
        ({"snap_to_pixels": True, "scale_mode": "KEEP", "rotation": "ANY"}, "snap_to_pixels and rotation"),
        ({"snap_to_pixels": True, "scale_mode": "KEEP", "orient": "AUTO"}, "snap_to_pixels and orient"),
        (
            {"snap_to_pixels": True, "scale_mode": "KEEP", "average_scale": True},
            "snap_to_pixels and average_scale",
        ),
        ({"target_box": (0.5, 0, 0.5, 1)}, "target_box must be"),
        ({"group_by": "MATERIAL"}, 'group_by needs groups, and "mesh" has none'),
        ({"scale_mode": "DENSITY"}, "DENSITY' needs faces with an area"),
        ({"average_scale": True}, "average_scale needs"),
        ({"weights": [0.0] * 30}, "face 0 has weight 0"),
        ({"mip_levels": 6}, "mip_levels of at most 4"),
    ],
    ids=str,
)
def test_contradictions_are_refused_by_name(options, names):
    with pytest.raises(PackError, match=re.escape(names)):
        Result(BLOBS, **options)
