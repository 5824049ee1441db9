"""Late changes: what is valid where it lies stays, and the rest is fitted in."""

import numpy as np
import pytest

from production import Result, corners_of, flat
from shapes import blobs, join, moved, rectangle
from skerry import PackError


def box(u, v, width, height=None):
    return moved(rectangle(width, height or width), (u, v))


def updated(meshes, metres=None, **options):
    """With the indices of the meshes that moved. `metres` has those in a unit of each one's UVs."""
    positions = flat(join(*meshes)) * corners_of(meshes, metres or [1] * len(meshes))[:, None]
    positions[:, 2] = corners_of(meshes, range(len(meshes)))
    result = Result(meshes, positions=positions, keep_layout=True, **options)
    changed = [at for at, corners in enumerate(result.corners) if (result.uv != result.old)[corners].any()]
    assert result.report["moved_islands"] == len(changed)
    return result, changed


def kinds(result):
    return [message["kind"] for message in result.report["messages"]]


def test_a_valid_layout_is_left_alone():
    result, changed = updated(Result(blobs(30)).meshes, rotation="ANY", average_scale=True)
    assert not changed and result.report["kept_input"] and kinds(result) == ["kept_input"]


@pytest.mark.parametrize(
    "options", [{}, {"mode": "SPRITE"}, {"rotation": "ANY", "allow_flip": True}], ids=str
)
def test_new_parts_take_the_free_room_and_the_layouts_density(options):
    layout = [box(0.02, 0.02, 0.4), box(0.5, 0.02, 0.4), box(0.02, 0.5, 0.4)]
    result, changed = updated(
        [*layout, box(0.02, 0.02, 0.9), box(3, 0, 0.8)], [1, 1, 1, 0.25, 0.125], **options
    )
    assert changed == [3, 4] and not kinds(result)
    assert result.report["texel_density"] == pytest.approx(result.report["texel_density_before"], rel=1e-3)
    assert result.scales[3:] == pytest.approx([0.25, 0.125], rel=1e-3)


@pytest.mark.parametrize(
    ("options", "scale"),
    [
        ({"scale_mode": "KEEP"}, 1),
        ({"scale_mode": "DENSITY", "texel_density": 128}, 0.25),
        ({"weights": [1, 1, 1.5]}, 0.75),
    ],
    ids=["kept", "set", "weighted"],
)
def test_the_size_of_an_odd_part_follows_the_settings(options, scale):
    result, changed = updated(
        [box(0.02, 0.02, 0.4), box(0.5, 0.02, 0.4), box(0.1, 0.1, 0.2)], [1, 1, 0.5], **options
    )
    assert changed == [2] and result.scales[2] == pytest.approx(scale, rel=1e-3)


LARGE, SMALL, OTHER, FAR = box(0.1, 0.1, 0.3), box(0.3, 0.1, 0.15), box(0.1, 0.3, 0.15), box(0.7, 0.7, 0.25)


@pytest.mark.parametrize(
    ("meshes", "options", "mover"),
    [
        ([LARGE, SMALL, FAR], {}, 1),
        ([LARGE, SMALL, OTHER], {}, 0),
        ([LARGE, SMALL, FAR], {"metres": [0.5, 1, 1]}, 0),
        ([LARGE, SMALL, FAR], {"metres": [1, 0.5, 1], "selected": [True, False, False]}, 0),
        ([LARGE, SMALL, FAR], {"selected": [False] * 3}, 1),
        ([LARGE, SMALL, FAR], {"pinned": [False, True, False]}, 0),
    ],
    ids=["smaller", "more clashes", "odd", "selected", "none selected", "pinned"],
)
def test_which_of_two_that_clash_moves(meshes, options, mover):
    assert updated(meshes, scale_mode="KEEP", **options)[1] == [mover]


def test_a_short_gap_and_a_short_border_count():
    assert updated([box(0.1, 0.1, 0.3), box(0.405, 0.1, 0.2), box(0.002, 0.6, 0.2)])[1] == [1, 2]


def test_the_least_area_makes_way():
    """The only room for the new square has a crumb in its middle."""
    layout = [box(0.01, 0.01, 0.98, 0.55), box(0.01, 0.6, 0.5, 0.39), box(0.73, 0.77, 0.04)]
    result, changed = updated([*layout, box(2, 0, 0.35)])
    assert changed == [2, 3]
    assert [(it["kind"], it["islands"]) for it in result.report["messages"]] == [("made_way", [2])]


def test_a_larger_neighbour_is_nudged():
    layout = [box(0.01, 0.01, 0.98, 0.5), box(0.2, 0.53, 0.6, 0.45)]
    assert updated([*layout, box(2, 0, 0.3, 0.45)], rotation="NONE")[1] == [1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_a_change_to_a_full_layout_moves_little_and_always_alike(seed):
    layout = Result(blobs(40, seed), margin_px=4).meshes
    change = [*layout, box(0.5, 0.5, 0.04), box(0.5, 0.5, 0.02, 0.07)]
    result, changed = updated(change)
    assert 2 <= len(changed) < 12
    assert updated(change)[0].uv.tobytes() == result.uv.tobytes()


def test_a_refusal_names_what_is_in_the_way_and_a_size_that_fits():
    layout = [box(0.01, 0.01, 0.98, 0.7)]
    with pytest.raises(
        PackError, match=r'no room for the island at face 2 .* way is the island at face 0 of "mesh"'
    ) as no:
        updated([*layout, box(2, 0, 0.5)])
    details = no.value.details
    assert 0.45 <= details["figures"]["share"] <= 0.55 and details["remedies"] == [{"keep_layout": False}]
    assert updated([*layout, box(2, 0, 0.5 * details["figures"]["share"])])[1] == [1]


def test_a_layout_with_a_narrower_margin_is_recognised():
    quarters = [box(u, v, 0.485) for u in (0.01, 0.505) for v in (0.01, 0.505)]
    with pytest.raises(PackError, match="also fits with margin_px=2") as no:
        updated(quarters, margin_px=8, border_px=4)
    assert not updated(quarters, **no.value.details["remedies"][-1])[1]


def test_a_stack_stays_or_moves_as_one():
    meshes = [LARGE, LARGE, SMALL, SMALL]
    assert updated(meshes, stacks="KEEP", stacks_of=[0, 0, 1, 1])[1] == [2, 3]


def test_an_exact_hole_is_filled_by_whole_pixels():
    cells = [box(u / 2, v / 2, 0.5) for u, v in ((0, 0), (1, 0), (0, 1), (5, 5))]
    options = {"snap_to_pixels": True, "scale_mode": "KEEP", "margin_px": 0, "border_px": 0}
    result, changed = updated(cells, **options)
    assert changed == [3] and result.report["coverage"] == pytest.approx(1)


def test_tiles_and_groups_keep_their_places():
    meshes = [box(1.1, 0.1, 0.5), box(0.1, 0.1, 0.5), box(0.7, 0.7, 0.2)]
    result, changed = updated(meshes, groups=list("aba"), tiles=2)
    assert changed == [2] and result.tiles.tolist() == [1002, 1001, 1002]
    result, changed = updated([box(0.1, 0.1, 0.8), box(0.1, 0.1, 0.7)], tiles=0, scale_mode="KEEP")
    assert changed == [1] and result.report["tiles"] == [1001, 1002]


@pytest.mark.parametrize("mode", ["SHAPE", "STRIP"])
def test_selected_islands_that_are_valid_among_avoided_ones_stay(mode):
    meshes, options = [LARGE, FAR, SMALL], {"avoid": "ALL", "scale_mode": "KEEP", "mode": mode}
    result = Result(meshes[:2], selected=[False, True], **options)
    assert result.report["kept_input"] and (result.uv == result.old).all()
    assert Result(meshes, selected=[False, True, True], **options).report["moved_islands"] == 1


def test_an_island_that_is_valid_among_pinned_ones_stays_at_a_kept_scale():
    assert Result([LARGE, FAR], pinned=[True, False], scale_mode="KEEP").report["kept_input"]


def test_a_low_weight_never_enlarges():
    meshes = [LARGE, FAR, box(0.5, 0.1, 0.01)]
    positions = flat(join(*meshes)) * corners_of(meshes, [1, 1, 20])[:, None]
    scales = Result(meshes, positions=positions, weights=[1, 1, 0.5]).scales
    assert scales[2] == pytest.approx(scales[0], rel=1e-2)


@pytest.mark.parametrize("axes", [(0, 2), (1, 2), (0, 1)], ids=["wall", "side", "floor"])
def test_up_on_the_model_is_up_in_the_texture(axes):
    shapes = blobs(6)
    meshes = [moved(shape, (at, 0), degrees=70 * at) for at, shape in enumerate(shapes)]
    positions = np.zeros((len(join(*shapes)[0]), 3))
    positions[:, axes] = join(*shapes)[0]
    result = Result(meshes, positions=positions, orient="WORLD", rotation="ANY")
    assert np.abs((result.degrees + 70 * np.arange(6) + 180) % 360 - 180).max() < 0.1
    with pytest.raises(PackError, match="needs positions"):
        Result(meshes, orient="WORLD")
