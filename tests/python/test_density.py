"""Inputs that only a packing by shape does well on."""

import pytest
import shapely

from judge import pack_valid
from shapes import blobs, cells, fan, moved, rectangle, spread

RING = cells("#####", "#...#", "#...#", "#...#", "#####")
NOTCH = cells("#...#", "#...#", "#...#", "#...#", "#####")


@pytest.mark.parametrize("large", [RING, NOTCH], ids=["ring", "notch"])
def test_small_islands_go_inside_a_large_one(large):
    _, verdict = pack_valid(*spread(large, *[rectangle()] * 4))
    assert shapely.contains(verdict.shapes[0].convex_hull, verdict.shapes[1:]).all()


def test_right_triangles_pair_up():
    _, squares = pack_valid(*spread(*[rectangle()] * 64), margin_px=4)
    _, triangles = pack_valid(*spread(*[fan([(0, 0), (1, 0), (0, 1)])] * 128), margin_px=4)
    assert triangles.coverage > 0.9 * squares.coverage


@pytest.mark.parametrize("change", [{"scale": 1e-4}, {"scale": 1e4}, {"by": (500, 0)}], ids=str)
def test_the_size_and_place_of_the_input_do_not_matter(change):
    mesh = spread(*blobs(100))
    assert pack_valid(*moved(mesh, **change))[1].coverage == pytest.approx(
        pack_valid(*mesh)[1].coverage, abs=0.01
    )
