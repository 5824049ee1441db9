"""What is particular to the strip and sprite modes and to `orient`. Hard geometry is in test_geometry."""

import numpy as np
import pytest
import shapely

import skerry
from bench.study_strip import METHODS
from judge import judge, pack_valid
from shapes import blobs, fan, join, moved, rectangle, spread

BOX_MODES = [{"mode": "SPRITE"}] + [{"mode": "STRIP", "strip_method": method} for method in METHODS]
ANGLES = np.array([10, 40, 50, 100, 170, 200, 290])
ASKEW = spread(*(moved(rectangle(0.3, 0.1), degrees=degrees) for degrees in ANGLES))


def turns(packed):
    return np.degrees(np.arctan2(packed.transforms[:, 1, 0], packed.transforms[:, 0, 0]))


def pack_oriented(mesh, **options):
    packed = skerry.pack(*mesh, effort="FAST", **options)
    verdict = judge(mesh[0], packed.uv, mesh[1], packed.islands, step_degrees=0)
    assert verdict.gap_px >= 8
    assert verdict.border_px >= 4
    assert verdict.warp_px < 0.01
    return packed


@pytest.mark.parametrize("options", BOX_MODES, ids=str)
@pytest.mark.parametrize("rotation", ["NONE", "QUARTER", "ANY"])
def test_boxes_keep_the_margin(options, rotation):
    line, point = fan([(0, 0), (0, 0.2), (0, 0.1)]), fan([(0, 0)] * 3)
    _, verdict = pack_valid(
        *spread(*blobs(25), line, point), rotation=rotation, texture_size=(1024, 512), **options
    )
    bounds = shapely.bounds(verdict.shapes)
    apart = (bounds[:, None, :2] - bounds[None, :, 2:]).max(axis=2)
    assert (np.maximum(apart, apart.T) + 1e9 * np.eye(27) >= 8).all()


def test_each_method_has_its_own_layout_and_best_is_fullest():
    mesh = spread(*blobs(60))
    sprite, *strips = (skerry.pack(*mesh, **options) for options in BOX_MODES)
    assert len({packed.uv.tobytes() for packed in [sprite, *strips]}) == len(BOX_MODES)
    assert np.argmax([packed.report["coverage"] for packed in strips]) == METHODS.index("BEST")


def test_a_method_with_no_room_gives_rows_and_says_so():
    # SAS puts each square in a row of its own, and 300 margins are taller than the texture.
    packed, verdict = pack_valid(*spread(*[rectangle()] * 300), mode="STRIP", strip_method="SAS")
    assert verdict.coverage > 0.7
    assert any("plain rows" in warning for warning in packed.report["warnings"])


@pytest.mark.parametrize("options", [{"mode": "STRIP"}, {"mode": "SPRITE"}, {"orient": "AUTO"}], ids=str)
def test_a_fuller_input_is_not_kept(options):
    jigsaw = join(fan([(0, 0), (1, 0), (0, 1)]), fan([(1, 1), (0, 1), (1, 0)]))
    packed = skerry.pack(*jigsaw, margin_px=0, border_px=0, effort="FAST", **options)
    assert not packed.report["kept_input"]
    assert packed.report["least_gap_px"] > 0


@pytest.mark.parametrize("mode", ["SHAPE", "STRIP", "SPRITE"])
def test_auto_straightens_by_the_least_angle(mode):
    packed = pack_oriented(ASKEW, mode=mode, orient="AUTO", rotation="NONE")
    assert turns(packed) == pytest.approx(-((ANGLES + 45) % 90 - 45), abs=0.01)


@pytest.mark.parametrize("mode", ["SHAPE", "STRIP", "SPRITE"])
@pytest.mark.parametrize("rotation", ["NONE", "QUARTER", "ANY"])
@pytest.mark.parametrize(("orient", "degrees"), [("HORIZONTAL", 0), ("VERTICAL", 90)])
def test_rotation_keeps_the_long_side_where_orient_put_it(mode, rotation, orient, degrees):
    packed = pack_oriented(ASKEW, mode=mode, orient=orient, rotation=rotation)
    assert np.abs(np.sin(np.radians(ANGLES + turns(packed) - degrees))).max() < 1e-4


def test_orient_leaves_straight_islands_alone():
    mesh = spread(
        rectangle(0.3, 0.1), rectangle(0.1, 0.1), fan([(0, 0), (0.2, 0), (0, 0.1)]), fan([(0, 0)] * 3)
    )
    for orient in ("AUTO", "HORIZONTAL"):
        assert not turns(pack_oriented(mesh, mode="STRIP", orient=orient, rotation="NONE")).any()


def test_any_angle_starts_no_lower_than_quarter_turns():
    mesh, options = join(*blobs(600, 505)), {"texture_size": (8192, 64), "time_limit": 1e-9}
    quarter = skerry.pack(*mesh, **options).report["scale"]
    for step in (0, 15):
        assert skerry.pack(*mesh, rotation="ANY", rotation_step=step, **options).report["scale"] >= quarter


@pytest.mark.parametrize(
    ("count", "options", "expected"),
    [
        (200, {"mode": "STRIP", "strip_method": "SAS"}, ["far less than plain rows"]),
        (200, {"mode": "STRIP"}, []),
        (400, {"mode": "STRIP", "texture_size": (161, 161)}, ["almost no room"]),
        (400, {"effort": "FAST", "texture_size": (161, 161)}, ["almost no room"]),
        (1, {"effort": "FAST", "border_px": 1000}, ["almost no room"]),
    ],
)
def test_a_nearly_empty_texture_is_explained(count, options, expected):
    warnings = skerry.pack(*spread(*[rectangle()] * count), **options).report["warnings"]
    assert len(warnings) == len(expected)
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))
