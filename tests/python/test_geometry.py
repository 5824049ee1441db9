"""Geometry that breaks packers must give a valid layout and a true report."""

import functools
import re

import numpy as np
import pytest
import shapely

import skerry
from judge import pack_valid
from shapes import blobs, cells, fan, join, moved, native, rectangle, spread

LINE = fan([(0, 0), (0.2, 0.1), (0.1, 0.05)])
POINT = fan([(0, 0)] * 3)


@pytest.fixture(params=["SHAPE", "STRIP", "SPRITE"])
def pack(request):
    """`pack_valid` in each mode."""
    return functools.partial(pack_valid, mode=request.param)


def warns(packed, words):
    return any(words in warning for warning in packed.report["warnings"])


def test_a_plain_mesh_has_no_warnings(pack):
    packed, _ = pack(*spread(*blobs(30)))
    assert packed.report["warnings"] == packed.report["faults"] == []


def test_lines_and_points_keep_their_margin_and_are_counted(pack):
    whisker = np.array([(0, 0), (0.2, 0), (0, 0.2), (0.5, 0)]), np.array([[0, 1, 2], [0, 1, 3]])
    packed, _ = pack(*join(*blobs(8), whisker, LINE, LINE, POINT, POINT), margin_px=24)
    assert packed.report["zero_area_islands"] == 4
    assert packed.report["zero_area_triangles"] == 5
    assert warns(packed, "zero UV area")


@pytest.mark.parametrize("rotation", ["NONE", "QUARTER", "ANY"])
def test_a_mesh_of_lines_alone_is_packed(pack, rotation):
    upright = fan([(0, 0), (0, 1), (0, 0.5)])
    packed, _ = pack(*spread(upright, upright, POINT), rotation=rotation)
    assert packed.report["coverage"] == 0


@pytest.mark.parametrize("mesh", [join(POINT, POINT), join(POINT, moved(POINT, (1, 0)))])
def test_points_alone_need_unwrapping(mesh):
    with pytest.raises(skerry.PackError, match="needs unwrapping"):
        skerry.pack(*mesh)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300])
def test_a_uv_that_is_not_finite_is_refused_with_its_face(value):
    uv, triangles = join(rectangle(), rectangle())
    uv[7, 1] = value
    with pytest.raises(skerry.PackError, match='Face 3 of "mesh" has a UV that is NaN or infinite'):
        skerry.pack(uv, triangles)


def test_tiny_scan_triangles_are_not_dropped(pack):
    packed, verdict = pack(*spread(*(moved(blob, scale=3e-5) for blob in blobs(20))))
    assert packed.report["zero_area_islands"] == 0
    assert verdict.coverage > 0.3


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_ends_of_float32_are_packed(pack, scale):
    packed, verdict = pack(*moved(spread(*blobs(10)), scale=scale))
    assert packed.report["zero_area_triangles"] == 0
    assert verdict.coverage > 0.3


def test_specks_beside_a_large_island_keep_their_margin(pack):
    specks = [moved(rectangle(), (at * 1e-5, 0), scale=1e-6) for at in range(20)]
    packed, _ = pack(*join(moved(rectangle(1, 0.8), (1, 0)), *specks))
    assert packed.report["zero_area_islands"] == 0


@pytest.mark.parametrize("long", [fan([(0, 0), (23372, 0.1), (0, 0.1)]), rectangle(20, 0.01)])
@pytest.mark.parametrize("rotation", ["QUARTER", "ANY"])
def test_the_island_that_caps_the_scale_is_named(pack, long, rotation):
    others = spread(*blobs(12))
    packed, _ = pack(*join(others, long), rotation=rotation)
    assert packed.report["capping_island"] == 12
    assert warns(packed, f'face {len(others[1])} of "mesh" spans the texture and caps the scale')


@pytest.mark.parametrize("rotation", ["NONE", "QUARTER", "ANY"])
def test_a_sliver_keeps_the_margin_along_its_whole_length(pack, rotation):
    slivers = [moved(fan([(0, 0), (0.6, 0), (0.6, 1e-5)]), degrees=17 * at) for at in range(11)]
    pack(*join(*slivers, *blobs(20)), rotation=rotation)


def test_winding_never_changes(pack):
    uv, triangles = spread(*blobs(6), *(moved(blob, scale=(-1, 1)) for blob in blobs(6)))
    packed, _ = pack(uv, triangles)

    def windings(uv):
        return np.sign(np.linalg.det(uv[triangles[:, 1:]] - uv[triangles[:, :1]]))

    assert (windings(packed.uv) == windings(uv)).all()
    assert packed.report["folded_islands"] == 0


def test_a_folded_island_stays_whole_with_a_warning(pack):
    folded = np.array([(0, 0), (0.4, 0), (0.1, 0.3), (0.4, 0.2)]), np.array([[0, 1, 2], [1, 0, 3]])
    packed, _ = pack(*spread(folded, *blobs(8)))
    assert (packed.report["islands"], packed.report["folded_islands"]) == (9, 1)
    assert warns(packed, 'face 0 of "mesh" folds over itself and will not bake cleanly')


def test_no_face_is_torn_from_a_shared_corner_or_a_non_manifold_edge(pack):
    fins = np.array([(0, 0), (2, 0), (1, 2), (1, -2), (3, 1)]), np.array([[0, 1, 2], [1, 0, 3], [0, 1, 4]])
    packed, _ = pack(*spread(cells("#.", ".#"), fins, rectangle()))
    assert packed.islands.tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("margin", [0, 8])
@pytest.mark.parametrize(("count", "columns"), [(1, 1), (4, 2), (255, 16), (256, 16), (257, 17)])
def test_equal_squares_reach_the_plain_grid(pack, count, columns, margin):
    _, verdict = pack(*spread(*[rectangle()] * count), margin_px=margin, border_px=margin / 2)
    assert verdict.coverage > count * (1 / columns - margin / 2048) ** 2 - 1e-4


def test_overflowing_margins_are_refused_with_settings_that_just_work(pack):
    mesh = spread(*[rectangle()] * 200)
    with pytest.raises(skerry.PackError, match="margins alone overflow") as refusal:
        skerry.pack(*mesh, texture_size=(64, 64))
    advice = re.search(
        r"margin of at most (\d+) px, or a texture of at least (\d+) x \2 px", str(refusal.value)
    )
    margin, side = map(int, advice.groups())
    pack(*mesh, texture_size=(64, 64), margin_px=margin)
    pack(*mesh, texture_size=(side, side))
    for options in [
        {"texture_size": (64, 64), "margin_px": margin + 1},
        {"texture_size": (side - 1, side - 1)},
    ]:
        with pytest.raises(skerry.PackError, match="margins alone overflow"):
            skerry.pack(*mesh, **options)


def test_a_border_that_fills_the_texture_is_refused():
    with pytest.raises(skerry.PackError, match="border of at most 31 px, or a texture of at least 81 x 81"):
        skerry.pack(*rectangle(), texture_size=(64, 64), border_px=40)


@pytest.mark.parametrize(
    "options",
    [
        {"margin_px": 0},
        {"border_px": 0},
        {"margin_px": 0, "border_px": 0, "rotation": "ANY"},
        {"margin_px": 64},
        {"margin_px": 0.5, "border_px": 300},
        {"texture_size": (64, 64)},
        {"texture_size": (4096, 512)},
        {"texture_size": (300, 1000), "rotation": "ANY"},
        {"texture_size": (16384, 16384)},
        {"texture_size": (32768, 32768), "margin_px": 1, "border_px": 0},
        {"texture_size": (1, 1), "margin_px": 0, "border_px": 0},
        {"rotation": "NONE"},
        {"rotation": "HALF"},
        {"rotation": "ANY", "rotation_step": 45},
        {"rotation": "ANY", "rotation_step": 50},
        {"time_limit": 1e-9, "effort": "BEST"},
    ],
    ids=str,
)
def test_every_setting_holds_in_pixels_on_the_stored_values(pack, options):
    pack(*spread(*blobs(20)), **options)


def test_a_valid_input_that_covers_more_is_kept_bit_for_bit():
    uv, triangles = moved(rectangle(), (4 / 2048, 4 / 2048), scale=2040 / 2048)
    packed, _ = pack_valid(uv, triangles)
    assert packed.report["kept_input"]
    assert warns(packed, "kept as they were")
    assert packed.uv.tobytes() == np.float32(uv).tobytes()
    assert packed.transforms.tolist() == [[[1, 0, 0], [0, 1, 0]]]
    assert not pack_valid(uv, triangles, border_px=4.5)[0].report["kept_input"]


def test_a_jigsaw_is_kept_only_at_margin_zero():
    jigsaw = join(fan([(0, 0), (1, 0), (0.3, 0.6), (0, 1)]), fan([(1, 1), (0, 1), (0.3, 0.6), (1, 0)]))
    packed, verdict = pack_valid(*jigsaw, margin_px=0, border_px=0)
    assert packed.report["kept_input"]
    assert verdict.coverage == pytest.approx(1)
    assert not pack_valid(*jigsaw, margin_px=1, border_px=0)[0].report["kept_input"]


@pytest.mark.parametrize("shift", [0, 0.39])
def test_an_input_that_overlaps_is_never_kept(shift):
    half = rectangle(0.6, 1)
    packed, _ = pack_valid(*join(half, moved(half, (shift, 0))), margin_px=0, border_px=0)
    assert not packed.report["kept_input"]


def test_parting_a_stack_is_reported_but_parting_neighbours_is_not(pack):
    lower, upper = fan([(0, 0), (1, 0), (0, 1)]), fan([(1, 1), (0, 1), (1, 0)])
    assert not warns(pack(*join(lower, upper))[0], "Stacked")
    mirrored = lower[0], lower[1][:, ::-1]
    packed, _ = pack(*join(upper, lower, mirrored))
    assert warns(packed, 'Stacked islands were separated, such as those at face 1 of "mesh" and face 2')


def test_an_island_of_random_uvs_is_packed_whole_and_named():
    uv = np.random.default_rng(0).random((2002, 2))
    tangle = uv, np.arange(2000)[:, None] + [0, 1, 2]
    packed = skerry.pack(*spread(tangle, *blobs(10)), effort="FAST")
    assert packed.report["folded_islands"] == 1
    hull = shapely.MultiPoint(packed.uv[:2002] * 2048).convex_hull
    assert hull.distance(shapely.MultiPoint(packed.uv[2002:] * 2048)) >= 8


@pytest.mark.parametrize("by", [(0, 0), (0, -1), (-3, 2)])
def test_the_coverage_before_is_that_of_check_in_any_tile(by):
    mesh = moved(join(rectangle(0.5, 0.6), moved(rectangle(0.6, 0.2), (0.6, 0.1))), by)
    checked = skerry._native.check_meshes([native(mesh)], {})["report"]["coverage"]
    assert skerry.pack(*mesh, effort="FAST").report["coverage_before"] == pytest.approx(checked, abs=0.01)
