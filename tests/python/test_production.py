import numpy as np
import pytest
import shapely

from production import Result, flat
from shapes import blobs, cells, fan, join, moved, rectangle
from skerry import PackError

every_mode = pytest.mark.parametrize("mode", ["SHAPE", "STRIP", "SPRITE"])
BLOBS = [moved(blob, (at, -1)) for at, blob in enumerate(blobs(24))]
HOOK = fan([(0.3, 0.3), (0.6, 0.3), (0.6, 0.4), (0.4, 0.4), (0.4, 0.7), (0.3, 0.7)])


def back_of(mesh):
    return mesh[0], mesh[1][:, ::-1]


@every_mode
def test_a_kept_stack_stays_equal_and_one_tile_away(mode):
    meshes = [HOOK, back_of(HOOK), moved(HOOK, (1, 0)), *BLOBS[:5]]
    result = Result(meshes, [0, 0, 0, 1, 2, 3, 4, 5], mode=mode, stacks="KEEP", rotation="ANY")
    first, back, offset = (result.uv[corners] for corners in result.corners[:3])
    assert first.tobytes() == back.tobytes()
    assert np.allclose(offset - first, (1, 0), atol=1e-6)
    assert result.report["stacks"] == 1
    assert np.isclose(result.report["coverage"], shapely.area(result.shapes[2:]).sum(), rtol=1e-4)


@pytest.mark.parametrize("allow_flip", [False, True])
def test_the_offset_leaves_an_unmirrored_island_and_a_second_pack_adds_no_more(allow_flip):
    meshes = [back_of(HOOK), HOOK, HOOK, *BLOBS[:5]]
    for _ in range(2):
        result = Result(
            meshes, [0, 0, 0, 1, 2, 3, 4, 5], stacks="KEEP", stack_offset=2, allow_flip=allow_flip
        )
        assert list(result.tiles[:3]) == [1003, 1001, 1003]
        assert not result.mirrored[1]
        meshes = result.meshes


def test_an_offset_into_a_filled_tile_is_refused():
    with pytest.raises(PackError, match=r"stack_offset .* Use an offset of 2"):
        Result([HOOK, HOOK, *BLOBS[:5]], stacks="KEEP", stack_offset=1, tiles=2)


@pytest.mark.parametrize(
    ("stacks", "options", "stacks_of"),
    [
        ("SEPARATE", {}, [0, 1, 2, 3, 4]),
        ("KEEP", {}, [0, 0, 2, 3, 4]),
        ("OVERLAPPING", {}, [0, 0, 0, 3, 4]),
        ("SIMILAR", {}, [0, 0, 2, 0, 4]),
        ("SIMILAR", {"rotation": "NONE"}, [0, 0, 2, 3, 4]),
        ("SIMILAR", {"allow_flip": True}, [0, 0, 2, 0, 0]),
    ],
    ids=str,
)
def test_what_stacks(stacks, options, stacks_of):
    patch, turned = moved(rectangle(0.2, 0.1), (0.25, 0.5)), moved(HOOK, (5.1, 0), degrees=90)
    result = Result(
        [HOOK, HOOK, patch, turned, (HOOK[0] * (-1, 1) - 0.2, HOOK[1])], stacks_of, stacks=stacks, **options
    )
    assert list(shapely.intersects(result.shapes[0], result.shapes)) == [stack == 0 for stack in stacks_of]


@every_mode
def test_the_rest_pack_around_pinned_and_avoided_islands(mode):
    stray = fan([(0.9, 0.9), (23372, 0.9), (0.9, 0.95)])
    result = Result(
        [HOOK, stray, *BLOBS],
        mode=mode,
        pinned=[True] + [False] * 25,
        selected=[True, False] + [True] * 24,
        avoid="ALL",
    )
    assert (result.report["pinned_islands"], result.report["islands"]) == (1, 25)
    assert result.report["coverage"] > 0.3


def test_a_new_part_finds_the_one_hole_that_it_just_fits():
    ring = moved(cells("###", "#.#", "###"), (0.01, 0.01), 0.98 / 3)
    part = moved(rectangle(), (5, 5), 0.98 / 3 - 6.6 / 256)
    result = Result([ring, part], selected=[False, True], avoid="ALL", scale_mode="KEEP")
    assert np.isclose(result.scales[1], 1)


def test_a_layout_with_pins_only_gives_way_as_far_as_its_margins_need():
    first = Result(BLOBS)
    result = Result(first.meshes, pinned=[at % 3 == 0 for at in range(24)], margin_px=3.3)
    assert result.report["coverage"] > first.report["coverage"] - 0.04


def test_pinned_islands_that_overlap_are_reported_and_left():
    result = Result([HOOK, moved(HOOK, (0.05, 0.02)), *BLOBS[:3]], pinned=[True, True, False, False, False])
    assert any("Pinned islands overlap" in warning for warning in result.report["warnings"])


@every_mode
def test_no_room_among_pins_is_refused_and_nothing_but_pins_is_a_warning(mode):
    with pytest.raises(PackError, match="leave no room"):
        Result([rectangle(), BLOBS[0]], mode=mode, pinned=[True, False])
    assert "every island is pinned" in Result([HOOK], mode=mode, pinned=[True]).report["warnings"][0]


@every_mode
def test_a_tight_layout_at_its_own_size_is_never_refused(mode):
    meshes = Result(BLOBS, effort="BALANCED").meshes
    assert np.allclose(Result(meshes, mode=mode, scale_mode="KEEP").scales, 1, rtol=1e-4)


@every_mode
def test_average_scale_and_weights_set_densities_however_often_they_are_applied(mode):
    sizes = np.linspace(0.5, 2, 24)
    meshes, positions = (
        [moved(blob, scale=size) for blob, size in zip(BLOBS, sizes, strict=True)],
        flat(join(*BLOBS)),
    )
    weights = np.array([2.0, 0.5] + [1] * 22)
    first = Result(meshes, mode=mode, positions=positions, weights=weights, average_scale=True)
    assert np.allclose(first.scales * sizes / weights, first.scales[-1] * sizes[-1], rtol=1e-3)
    second = Result(first.meshes, mode=mode, positions=positions, weights=weights)
    assert np.allclose(second.scales, second.scales[-1], rtol=1e-3)


@every_mode
def test_locked_islands_keep_their_angle_while_others_turn(mode):
    meshes = [moved(rectangle(3, 1), (4 * at, 0), degrees=20 + at) for at in range(8)]
    result = Result(
        meshes, mode=mode, locked=[True, False] * 4, rotation="ANY", orient="AUTO", allow_flip=True
    )
    assert np.median(np.abs(result.degrees[1::2])) > 1


def test_flipping_lets_mirror_images_nest():
    slanted = fan([(0, 0), (1, 0), (4, 8), (3, 8)])
    meshes = [moved((slanted[0] * (side, 1), slanted[1]), (9 * at, 0)) for at, side in enumerate([1, -1] * 3)]
    plain, flipped = (Result(meshes, rotation="NONE", allow_flip=flip) for flip in (False, True))
    assert flipped.mirrored.any()
    assert flipped.report["coverage"] > 1.15 * plain.report["coverage"]


@pytest.mark.parametrize(("options", "texel"), [({"mip_levels": 3}, 8), ({"block_align": True}, 4)], ids=str)
def test_no_two_islands_touch_one_coarse_texel(options, texel):
    result = Result(BLOBS, margin_px=0, border_px=0, rotation="ANY", **options)
    corners = np.mgrid[0:256:texel, 0:256:texel].reshape(2, -1) / 256
    touched, _ = shapely.STRtree(result.shapes).query(
        shapely.box(*corners, *(corners + texel / 256)), "intersects"
    )
    assert np.bincount(touched).max() == 1
    assert result.gap_px() >= result.report["margin_px"] > texel


@every_mode
@pytest.mark.parametrize("size", [(256, 256), (300, 500)])
def test_snapped_islands_move_by_whole_pixels(mode, size):
    meshes = [moved(blob, (at * 0.137, 0.31), 0.7) for at, blob in enumerate(blobs(24))]
    result = Result(meshes, mode=mode, texture_size=size, scale_mode="KEEP", snap_to_pixels=True)
    shifts = result.packed.transforms[:, :, 2] * size
    assert np.allclose(shifts, shifts.round(), atol=1e-6)


@every_mode
@pytest.mark.parametrize(("side", "margin"), [(16, 0), (14, 2)])
def test_snapped_sprites_fill_a_texture_exactly(mode, side, margin):
    sprites = [moved(rectangle(), (at, 1), side / 64) for at in range(16)]
    spacing = {"margin_px": margin, "border_px": margin / 2, "texture_size": (64, 64)}
    result = Result(sprites, mode=mode, scale_mode="KEEP", snap_to_pixels=True, **spacing)
    assert result.report["coverage"] == pytest.approx((side / 16) ** 2)


def random_case(seed):
    random = np.random.default_rng(seed)

    def pick(*values):
        return values[random.integers(len(values))]

    count = pick(2, 5, 12, 25)
    meshes = [moved(blob, random.uniform(0.1, 0.9, 2), 0.5) for blob in blobs(count, seed)]
    options = {
        "mode": pick("SHAPE", "SHAPE", "STRIP", "SPRITE"),
        "rotation": pick("NONE", "HALF", "QUARTER", "ANY"),
        "margin_px": pick(0, 1, 4),
        "border_px": pick(0, 2),
        "texture_size": pick((256, 256), (512, 200)),
        "scale_mode": pick("FIT", "FIT", "KEEP", "DENSITY"),
        "texel_density": pick(100, 300),
        "tiles": pick(1, 1, 3),
        "first_tile": pick(1001, 1001, 1019),
        "allow_flip": pick(False, True),
        "shared_scale": pick(False, True),
        "target_box": pick((0, 0, 1, 1), (0, 0, 1, 1), (0.1, 0.3, 0.8, 1)),
        "locked": random.random(count) < 0.2,
        "positions": flat(join(*meshes)),
    }
    if pick(False, True):
        options |= {
            "groups": random.choice(list("abc"), count),
            "group_layout": pick("TILES", "TEXTURE_SETS", "REGIONS"),
        }
    stays = (random.random(count) < 0.3) & (np.arange(count) > 0)
    options |= pick({}, {"pinned": stays}, {"selected": ~stays, "avoid": "ALL"})
    if options["scale_mode"] != "FIT":
        options["tiles"] = 0
    if options["scale_mode"] == "KEEP" and options["rotation"] != "ANY":
        options["snap_to_pixels"] = pick(False, True)
    return meshes, options


@pytest.mark.parametrize("seed", range(60))
def test_any_combination_is_valid(seed):
    meshes, options = random_case(seed)
    result = Result(meshes, **options)
    scales = result.scales[result.moved]
    if options["scale_mode"] == "KEEP":
        assert np.allclose(scales, 1, rtol=1e-3)
    elif options["scale_mode"] == "FIT" and (options["shared_scale"] or "groups" not in options):
        assert np.allclose(scales, scales[0], rtol=1e-3)
