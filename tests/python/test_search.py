"""What the search promises of its efforts, angles and controls."""

import numpy as np
import pytest
import shapely

import skerry
from judge import pack_valid
from shapes import blobs, cells, join, moved, rectangle, spread

FEW = spread(*blobs(5, seed=1))
SOME = spread(*blobs(40))


def coverage(mesh, **options):
    return pack_valid(*mesh, **options)[1].coverage


def test_more_effort_and_more_angles_never_cover_less():
    efforts = ["FAST", "BALANCED", "BEST"]
    quarter, free = (
        [skerry.pack(*FEW, effort=effort, rotation=rotation).report["coverage"] for effort in efforts]
        for rotation in ["QUARTER", "ANY"]
    )
    assert quarter == sorted(quarter)
    assert free == sorted(free)
    assert all(np.greater(free, quarter))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("step", [0, 45])
def test_any_angle_covers_what_quarter_turns_do(seed, step):
    sizes = np.random.default_rng(seed).integers(1, 6, (25, 2))
    boxes = spread(*(rectangle(*size) for size in sizes))
    assert coverage(boxes, rotation="ANY", rotation_step=step, seed=seed) >= coverage(boxes, seed=seed)


@pytest.mark.parametrize("step", [7, 15, 45, 60, 120])
def test_a_step_allows_its_multiples_alone(step):
    packed, _ = pack_valid(*SOME, rotation="ANY", rotation_step=step)
    degrees = np.degrees(np.arctan2(*np.asarray(packed.transforms)[:, ::-1, 0].T)).round(3) % 360
    assert (degrees % step == 0).all()
    assert (degrees % 90 != 0).any()


def test_free_angles_straighten_tilted_boxes():
    angles = np.random.default_rng(0).uniform(10, 80, 18)
    tilted = spread(*(moved(rectangle(2, 1), degrees=angle) for angle in angles))
    assert coverage(tilted, rotation="ANY", margin_px=2, border_px=1) > 0.95


def test_a_long_bar_lies_on_the_diagonal():
    packed, _ = pack_valid(*spread(rectangle(100, 1), *blobs(5)), rotation="ANY")
    assert abs(np.divide(*packed.transforms[0][:, 0])) == pytest.approx(1, abs=0.01)


def test_pieces_end_at_the_margin_and_not_at_a_cell():
    _, verdict = pack_valid(*SOME, grid_resolution=128)
    assert verdict.gap_px < 8.3


@pytest.mark.parametrize(
    "control",
    [
        {"seed": 1},
        {"attempts": 8},
        {"grid_resolution": 32},
        {"grid_resolution": 2000},
        {"candidates": 1},
        {"search_depth": 1},
        {"alignment": 8},
        {"weight_area": 0},
        {"weight_waste": 10},
        {"weight_perimeter": 10},
        {"weight_contact": 0},
    ],
    ids=str,
)
def test_each_control_changes_the_layout(control):
    assert not np.array_equal(pack_valid(*SOME, **control)[0].uv, pack_valid(*SOME)[0].uv)


def test_an_alignment_wider_than_the_board_still_gives_a_layout():
    assert coverage(SOME, alignment=256, grid_resolution=32) > 0.3


def test_a_grid_too_coarse_to_beat_plain_rows_is_named():
    packed, _ = pack_valid(*join(*blobs(2000)), grid_resolution=32)
    assert any("grid resolution" in warning for warning in packed.report["warnings"])
    assert not pack_valid(*SOME, grid_resolution=300)[0].report["warnings"]


@pytest.mark.parametrize("size", [(16384, 16), (16, 32768)], ids=str)
def test_a_crowd_fits_a_very_narrow_texture(size):
    # Two rows of squares cover 27%, and three rows 25%.
    square = rectangle(1 / size[0], 1 / size[1])
    assert coverage(join(*[square] * 6001), texture_size=size, margin_px=2, border_px=1) > 0.26


def test_a_time_limit_ends_the_search_with_a_valid_layout():
    # Without the limit, this many attempts would take hours.
    assert coverage(SOME, effort="BEST", attempts=65_536, time_limit=0.3) > 0.3


def test_wide_margins_leave_the_search_ahead_of_boxes():
    wide = {"margin_px": 24, "texture_size": (512, 512)}
    mesh = spread(*blobs(150))
    assert coverage(mesh, **wide) > 1.05 * coverage(mesh, mode="STRIP", **wide)


@pytest.mark.parametrize("rotation", ["NONE", "ANY"])
def test_a_crowd_is_packed_by_shape_and_fills_the_holes_of_large_islands(rotation):
    ring = moved(cells("#####", "#...#", "#...#", "#...#", "#####"), scale=2)
    crowd = join(ring, *blobs(6500))
    options = {"margin_px": 2, "border_px": 1, "rotation": rotation}
    _, verdict = pack_valid(*crowd, **options)
    assert verdict.coverage > 1.15 * skerry.pack(*crowd, mode="STRIP", **options).report["coverage"]
    assert shapely.contains(verdict.shapes[0].convex_hull, verdict.shapes[1:]).sum() > 50
