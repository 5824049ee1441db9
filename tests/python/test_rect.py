"""`pack_strip`, `SpritePacker` and the study that is built on them."""

import json

import numpy as np
import pytest

import skerry
from bench import study_strip

SIZES = [(1, 7), (4, 5), (7, 5), (3, 3), (5, 4), (3, 6), (1, 3), (4, 3), (2, 6)]
FIRST_FIT = [[0, 0], [6, 0], [0, 7], [7, 7], [0, 12], [1, 0], [9, 12], [5, 12], [4, 0]]


def test_each_name_runs_its_own_method():
    heights = {"NFDH": 20, "FFDH": 16, "SLEATOR": 18, "SPLIT": 19, "SAS": 24, "AD_SAS": 21}
    assert {method: skerry.pack_strip(SIZES, 10, method).height for method in heights} == heights
    assert skerry.pack_strip(SIZES, 10).height == skerry.pack_strip(SIZES, 10, "best").height == 14


@pytest.mark.parametrize("dtype", [None, "i8", "i4", "u4", "u1", ">i4", ">i8", "f4", "f8", object])
@pytest.mark.parametrize("order", "CF")
def test_lists_and_arrays_agree(dtype, order):
    sizes = SIZES if dtype is None else np.array(SIZES, dtype, order=order)
    assert skerry.pack_strip(sizes, np.int64(10), method="FFDH").positions.tolist() == FIRST_FIT


@pytest.mark.parametrize("sizes", [[], np.empty((0, 2), int)])
def test_no_boxes(sizes):
    packing = skerry.pack_strip(sizes, 5)
    assert (packing.positions.shape, packing.height) == ((0, 2), 0)


def test_heights_past_32_bits():
    packing = skerry.pack_strip(np.full((65_537, 2), 65_536), 65_536)
    assert (packing.height, packing.positions.max()) == (65_536 * 65_537, 2**32)


@pytest.mark.parametrize("make", [list, np.array])
@pytest.mark.parametrize("bad", [0, -1, 2.5, float("nan"), float("inf"), 2**31, 2**32 + 1, 10**400])
def test_bad_size_names_its_index(make, bad):
    with pytest.raises(skerry.PackError, match="The height of box 2 is"):
        skerry.pack_strip(make([(1, 1), (1, 1), (1, bad)]), 10)


@pytest.mark.parametrize("bad", [3, (1, 2, 3), ("1", 2), (None, 1), (True, 1)])
def test_wrong_type_names_its_index(bad):
    with pytest.raises(TypeError, match=r"[Bb]ox 1 must be"):
        skerry.pack_strip([(1, 1), bad], 10)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([(1, 1), (11, 1)], 10), "box 1, which is 11 wide"),
        ((SIZES, -3), "strip's width is -3"),
        ((SIZES, 10, "TETRIS"), "method must be one of NFDH"),
        ((np.broadcast_to([1, 1], (10**10, 2)), 10), "Too many boxes"),
    ],
)
def test_other_refusals(arguments, words):
    with pytest.raises(skerry.PackError, match=words):
        skerry.pack_strip(*arguments)


def test_sprites():
    atlas = skerry.SpritePacker(256, 256)
    found = [atlas.alloc(w, h) for w, h in [(100, 100), (80, 60), (200, 200), (100, 80)]]
    assert found == [(0, 0), (0, 100), None, (0, 160)]
    with pytest.raises(skerry.PackError, match=r"sprite's height is 1\.5"):
        atlas.alloc(1, 1.5)
    assert atlas.free_regions == [(100, 0, 156, 256), (0, 240, 100, 16), (80, 100, 20, 60)]
    with pytest.raises(skerry.PackError, match="atlas's width is 0"):
        skerry.SpritePacker(0, 1)


@pytest.mark.parametrize("family", study_strip.FAMILIES)
def test_study_cases_are_seeded_and_bounded_below(family):
    case = study_strip.generate(family, 40, 0)
    assert len(case.sizes) == 40
    assert case == study_strip.generate(family, 40, 0) != study_strip.generate(family, 40, 1)
    assert all(result.ratio >= 1 for result in study_strip.run(case, study_strip.METHODS[:-1]).values())


def test_study_reads_a_file_of_instances(tmp_path, capsys):
    path = tmp_path / "instances.json"
    path.write_text(json.dumps({"nine": {"width": 10, "optimal_height": 16, "rects": SIZES}}))
    study_strip.study_instances(path)
    assert "| nine | 25.00 | 0.00 |" in capsys.readouterr().out
    path.write_text("[]")
    with pytest.raises(SystemExit, match="not a file of strip instances"):
        study_strip.study_instances(path)
