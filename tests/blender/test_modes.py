import bpy
import numpy as np
import pytest
import shapely

from scenes import SIZES, SQUARE, assert_apart, boxes, enter, pack, polygons, quads
from test_panel import OPTIONS, all_controls

METHODS = [item[0] for option in OPTIONS if option["name"] == "strip_method" for item in option["items"]]
CHOICES = [{"mode": "SPRITE"}] + [{"mode": "STRIP", "strip_method": method} for method in METHODS]


@pytest.mark.parametrize("options", CHOICES, ids=str)
def test_boxes_keep_their_margins_and_reach_a_border(options, mode):
    obj = boxes()
    enter(mode)
    report = pack(texture_size=(1024, 512), **options)
    islands = quads(obj, size=(1024, 512))
    assert_apart(islands, size=(1024, 512))
    assert report["coverage"] == pytest.approx(sum(island.area for island in islands) / 1024 / 512, rel=1e-4)
    assert min((1020, 508) - shapely.total_bounds(islands)[2:]) < 0.01


@pytest.mark.parametrize(("orient", "long_axis"), [("HORIZONTAL", 0), ("VERTICAL", 1)])
def test_orient_straightens_askew_islands(orient, long_axis):
    askew = np.array([(0.8, 0.6), (-0.6, 0.8)])
    obj = polygons("Askew", [SQUARE * size @ askew + (number, 0) for number, size in enumerate(SIZES)])
    pack(mode="STRIP", orient=orient)
    for island in quads(obj):
        size = np.subtract(island.bounds[2:], island.bounds[:2])
        assert size.prod() == pytest.approx(island.area, rel=1e-4)
        assert size[long_axis] > size[1 - long_axis] - 0.01


def test_panel_shows_only_what_the_mode_uses():
    def shown(mode):
        bpy.context.scene.skerry.mode = mode
        return {"strip_method", "effort", "seed"} & set(all_controls())

    assert shown("STRIP") == {"strip_method"}
    assert shown("SPRITE") == set()
    assert shown("SHAPE") == {"effort", "seed"}
