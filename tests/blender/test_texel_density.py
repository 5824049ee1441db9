"""Scale, texel density, weights, rotation locks, and the margins that engines need."""

import re

import bpy
import numpy as np
import pytest
import shapely

from layouts import (
    ELL,
    SIZE,
    assert_valid,
    densities,
    duplicate,
    every_packer,
    in_pixels,
    mark,
    motion,
    outlines,
    scales,
    scattered,
    tiles_of,
)
from scenes import enter, image_material, pack, polygons, refused, warned


def unevenly_scaled():
    objects = [scattered(name, 3, seed) for seed, name in enumerate(["Plain", "Uneven", "Negative"])]
    objects[1].scale, objects[1].rotation_euler = (3, 0.5, 7), (0.3, 1, 2)
    objects[2].scale, objects[2].parent = (-2, 1, 1), objects[1]
    return objects


def all_densities(objects):
    enter("OBJECT")
    return np.concatenate([densities(obj) for obj in objects])


@every_packer
def test_average_scale_gives_one_density_in_world_space(packer):
    objects = unevenly_scaled()
    made = pack(mode=packer, average_scale=True, texture_size=SIZE)
    assert all_densities(objects) == pytest.approx(made["texel_density"], 1e-3)
    assert_valid([face for obj in objects for face in outlines(obj)])


@every_packer
@pytest.mark.parametrize(("unit", "density"), [(1, 150), (0.01, 15_000)])
def test_density_is_in_world_metres(packer, mode, unit, density):
    objects = unevenly_scaled()
    bpy.context.scene.unit_settings.scale_length = unit
    enter(mode)
    made = pack(mode=packer, scale_mode="DENSITY", texel_density=density, texture_size=SIZE)
    assert all_densities(objects) == pytest.approx(density, 1e-3)
    assert made["texel_density"] == pytest.approx(density, 1e-3)


def test_unit_scale_counts_only_with_a_unit_system():
    obj = scattered()
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.context.scene.unit_settings.system = "NONE"
    before = outlines(obj)
    pack(scale_mode="DENSITY", texel_density=SIZE[0], texture_size=SIZE)
    assert scales(before, outlines(obj)) == pytest.approx(1, 1e-3)


def test_linked_duplicates_are_measured_on_the_largest(mode):
    small = scattered("Small")
    large = duplicate(small, "Tall")
    large.scale = (2, 2, 2)
    enter(mode)
    pack()
    assert not warned("different scales")
    pack(scale_mode="DENSITY", texel_density=200, texture_size=SIZE)
    assert all_densities([large]) == pytest.approx(200, 1e-3)
    assert warned("different scales", 'largest, "Tall"')


def test_object_with_no_size_is_named():
    scattered()
    scattered("Flat").scale = (0, 0, 0)
    pack(average_scale=True)
    assert warned("Flat")


@every_packer
def test_keep_changes_no_size(packer):
    obj = scattered(at=(3, 2))
    before = outlines(obj)
    pack(mode=packer, scale_mode="KEEP", texture_size=SIZE)
    assert scales(before, outlines(obj)) == pytest.approx(1, 1e-4)
    assert tiles_of(outlines(obj)) == {1001}
    assert_valid(outlines(obj))


@every_packer
def test_refusal_gives_a_density_a_size_and_a_tile_count_that_do(packer):
    scattered(count=12)
    options = {"mode": packer, "scale_mode": "DENSITY", "texel_density": 1800, "texture_size": SIZE}
    message = refused(**options)
    density, side, tiles = (
        re.search(pattern, message)[1]
        for pattern in (r"density of ([\d.]+)", r"texture of (\d+) x", r"(\d+) tiles")
    )
    for remedy in (
        {"texel_density": float(density)},
        {"texture_size": (int(side),) * 2},
        {"tiles": int(tiles)},
    ):
        pack(**options | remedy)


def test_refusal_names_the_image_that_is_too_small_for_the_density():
    scattered().data.materials.append(image_material("Swatch", (128, 128)))
    assert '"Swatch"' in refused(scale_mode="DENSITY")


@every_packer
def test_smallest_texture_holds_everything_and_half_of_it_does_not(packer):
    scattered()
    options = {"mode": packer, "scale_mode": "DENSITY", "texel_density": 600}
    width, height = pack(**options, texture_size=(4096, 4096))["smallest_texture_size"]
    assert width == height and width.bit_count() == 1
    pack(**options, texture_size=(width, height))
    refused(**options, texture_size=(width // 2, height // 2))


@every_packer
@pytest.mark.parametrize(
    "options", [{}, {"average_scale": True}, {"scale_mode": "DENSITY", "texel_density": 300}]
)
def test_weight_multiplies_the_density_however_often_it_is_packed(packer, options):
    obj = scattered()
    mark(obj, [0], bpy.ops.uv.skerry_set_weight, weight=2)
    mark(obj, [1], bpy.ops.uv.skerry_set_weight, weight=0.5)
    for _ in range(2):
        pack(mode=packer, texture_size=SIZE, **options)
        found = densities(obj)
        assert found / options.get("texel_density", found[-1]) == pytest.approx([2, 0.5, 1, 1, 1, 1], 1e-3)
        assert_valid(outlines(obj))


@every_packer
@pytest.mark.parametrize("options", [{"rotation": "ANY", "allow_flip": True}, {"orient": "HORIZONTAL"}])
def test_locked_islands_stay_upright(packer, options):
    obj = polygons("Planks", [ELL * (0.05, 0.4) @ [[1, 0.2], [-0.2, 1]] + (n / 4, 0) for n in range(8)])
    mark(obj, range(4), bpy.ops.uv.skerry_lock_rotation)
    before = outlines(obj)
    pack(mode=packer, texture_size=SIZE, **options)
    upright = [motion(*each).upright for each in zip(before, outlines(obj), strict=True)]
    assert all(upright[:4])
    assert "orient" not in options or not any(upright[4:])
    assert_valid(outlines(obj))


def test_flipping_lets_mirror_images_nest():
    def coverage(allow_flip):
        bpy.ops.wm.read_homefile(use_empty=True)
        half = np.array([(0, 0), (1, 0), (0, 1)]) * 0.2
        polygons("Halves", [half, half * (1, -1) + 0.5])
        return pack(allow_flip=allow_flip, rotation="NONE", texture_size=SIZE)["coverage"]

    assert coverage(True) > 0.85 > coverage(False)


def cells(island, side):
    """The squares of `side` pixels that an island reaches into."""
    x, y = np.mgrid[0 : SIZE[0] : side, 0 : SIZE[1] : side].reshape(2, -1)
    return set(
        np.flatnonzero(shapely.intersects(island.buffer(-1e-3), shapely.box(x, y, x + side, y + side)))
    )


@every_packer
@pytest.mark.parametrize(("options", "side"), [({"block_align": True}, 4), ({"mip_levels": 4}, 16)])
def test_no_two_islands_share_a_block_or_a_mip_texel(packer, options, side):
    obj = scattered(count=12)
    made = pack(mode=packer, margin_px=1, border_px=0, texture_size=SIZE, rotation="ANY", **options)
    reached = [cells(island, side) for island in in_pixels(outlines(obj))]
    assert sum(map(len, reached)) == len(set().union(*reached))
    assert_valid(outlines(obj), margin=made["margin_px"], border=made["border_px"])


@every_packer
def test_snapped_islands_keep_their_place_within_the_pixel(packer):
    obj = scattered(count=12, at=(1, 0))
    before = np.concatenate(outlines(obj)) * SIZE
    pack(mode=packer, scale_mode="KEEP", snap_to_pixels=True, texture_size=SIZE)
    after = np.concatenate(outlines(obj)) * SIZE
    off_grid = [np.sort(np.abs(points - points.round())) for points in (before, after)]  # alike after a turn
    assert off_grid[1] == pytest.approx(off_grid[0], abs=1e-3)
    assert_valid(outlines(obj))


@pytest.mark.parametrize(
    "options",
    [
        {"snap_to_pixels": True, "scale_mode": "FIT"},
        {"tiles": 0, "scale_mode": "FIT"},
        {"tiles": 2, "group_by": "TILE"},
        {"target_box": (0.5, 0, 0.25, 1)},
    ],
)
def test_contradictions_are_refused_by_name(options):
    scattered()
    message = refused(**options)
    assert all(name in message for name in options)
