"""Cuts for coverage, and along folds."""

import numpy as np
import pytest
import shapely

import skerry
from judge import island_shapes, judge
from shapes import cells, join, moved, native, rectangle, spread
from skerry import _native

SIZE = 2048
STRIP = cells("#" * 24, "#" * 24)
CROSS = cells(*["....####...."] * 4, *["#" * 12] * 4, *["....####...."] * 4)
SQUARE = cells(*["###"] * 3)


def pack(mesh, **options):
    """Asserts that the parts are rigid, at one scale and apart, and that `source` tells their corners."""
    uv, triangles = mesh
    packed = skerry.pack(uv, triangles, **{"effort": "FAST"} | options)
    assert (packed.source[packed.triangles] == triangles).all()
    assert (packed.source[: len(uv)] == np.arange(len(uv))).all()
    if not options.keys() & {"stacks", "tiles", "pinned", "selected"}:
        verdict = judge(uv[packed.source], packed.uv, packed.triangles, packed.islands)
        assert (verdict.gap_px >= 8, verdict.border_px >= 4, verdict.warp_px < 0.01) == (True,) * 3
    return packed


def outline_length(uv, triangles):
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2))
    edges, counts = np.unique(edges, axis=0, return_counts=True)
    return np.linalg.norm(np.subtract(*uv[edges[counts == 1]].swapaxes(0, 1)), axis=1).sum()


def test_with_no_budget_nothing_is_cut():
    mesh = spread(STRIP, SQUARE)
    packed = pack(mesh)
    assert packed.uv.shape == mesh[0].shape
    assert (packed.triangles == mesh[1]).all()
    assert (packed.report["cut_islands"], packed.report["new_seams"]) == (0, 0)


@pytest.mark.parametrize("budget", [0.01, 0.08, 0.3])
@pytest.mark.parametrize("mode", ["SHAPE", "STRIP"])
def test_the_budget_is_a_ceiling_and_the_report_is_true(budget, mode):
    uv, triangles = mesh = spread(STRIP, CROSS, SQUARE, SQUARE)
    whole, cut = pack(mesh, mode=mode), pack(mesh, mode=mode, max_new_seams=budget)
    growth = outline_length(uv[cut.source], cut.triangles) / outline_length(uv, triangles) - 1
    assert cut.report["new_seams"] == pytest.approx(growth, abs=1e-6)
    assert growth <= budget
    gain = cut.report["coverage"] - whole.report["coverage"]
    assert gain == 0 if budget == 0.01 else gain > 0.15


def test_cuts_that_do_not_pay_are_not_made():
    mesh = spread(*[cells(*["#" * 6] * 6)] * 4)
    assert (pack(mesh, max_new_seams=1, effort="BALANCED").uv == pack(mesh, effort="BALANCED").uv).all()


def test_flat_arrays_stay_flat():
    uv, triangles = spread(STRIP, SQUARE)
    packed = skerry.pack(uv.ravel(), triangles.ravel(), effort="FAST", max_new_seams=0.3)
    assert packed.uv.shape == (2 * len(packed.source),) != (uv.size,)
    assert packed.triangles.shape == (triangles.size,)


def test_the_warning_about_a_capping_island_gives_the_budget_that_cuts_it():
    mesh = spread(STRIP, SQUARE, SQUARE)
    (capped,) = (each for each in pack(mesh).report["messages"] if each["kind"] == "capped")
    report = pack(mesh, **capped["remedies"][0]).report
    assert (report["capping_island"], report["cut_islands"]) == (None, 1)
    (uncuttable,) = pack(spread(rectangle(24, 0.01), SQUARE)).report["messages"]
    assert uncuttable["kind"] == "capped"


def test_an_island_that_is_larger_than_a_tile_is_cut_to_fit():
    mesh = moved(cells(*["#" * 12] * 12), scale=1.5 / 12)
    fixed = {"scale_mode": "KEEP", "tiles": 0}
    with pytest.raises(skerry.PackError) as refusal:
        pack(mesh, **fixed, max_new_seams=0.2)
    report = pack(mesh, **fixed, **refusal.value.details["remedies"][-1], time_limit=1e-3).report
    assert (report["scale"], report["cut_islands"]) == (pytest.approx(1), 1)


def test_at_a_fixed_scale_what_fits_one_tile_is_left_whole():
    assert not pack(moved(CROSS, scale=0.05), scale_mode="KEEP", max_new_seams=1).report["cut_islands"]


@pytest.mark.parametrize("stacks", ["KEEP", "OVERLAPPING", "SIMILAR"])
def test_the_islands_of_a_stack_are_cut_alike(stacks):
    uv, triangles = spread(STRIP, SQUARE)
    packed = pack(join((uv, triangles), (uv, triangles[::-1, ::-1])), stacks=stacks, max_new_seams=0.3)
    first, second = np.split(packed.uv[packed.triangles], 2)
    assert packed.report["cut_islands"] >= 2
    assert np.abs(first - second[::-1, ::-1]).max() < 1e-6


def test_a_stack_of_unlike_meshes_stays_whole():
    mesh = join(moved(STRIP, by=(9, 9)), moved(rectangle(24, 2), by=(9, 9)), SQUARE)
    report = pack(mesh, stacks="KEEP", max_new_seams=0.1).report
    assert (report["stacks"], report["cut_islands"]) == (1, 0)


def test_pinned_islands_are_never_cut():
    uv, triangles = mesh = join(moved(STRIP, by=(0.02, 0.02), scale=0.04), moved(STRIP, by=(2, 0)))
    pinned = np.arange(len(uv)) == 0
    packed = pack(mesh, pinned=pinned, keep_pinned=True, max_new_seams=0.5, cut_folds=True)
    assert packed.report["cut_islands"] == 1
    assert (packed.uv[packed.triangles] == np.float32(uv)[triangles])[: len(STRIP[1])].all()


def test_parts_keep_their_islands_marks_and_density():
    uv, triangles = mesh = spread(STRIP, CROSS)
    in_strip, first = np.arange(len(triangles)) < len(STRIP[1]), np.arange(len(triangles)) == 0
    stretched = np.column_stack([uv[:, 0] ** 1.3, uv[:, 1], np.zeros(len(uv))])
    marks = {"locked": first, "selected": first | ~in_strip, "weights": np.where(first, 1.5, 1)}
    packed = pack(mesh, **marks, positions=stretched, average_scale=True, max_new_seams=0.3)
    parts = packed.transforms[np.unique(packed.islands[in_strip]), :, :2]
    assert len(parts) > 1
    assert packed.islands.min() == 0
    assert np.allclose(parts, parts[0, 0, 0] * np.eye(2))


def test_no_face_is_split():
    mesh = spread(STRIP, CROSS)
    faces = np.arange(len(mesh[1])) // 2
    result = _native.pack_meshes([native(mesh, faces=faces)], {"effort": "FAST", "max_new_seams": 1.0})
    islands = np.frombuffer(result["islands"][0], np.int32)
    assert islands.max() > 1
    assert (islands[::2] == islands[1::2]).all()


def folded(fold):
    uv, triangles = cells(*["#" * 30] * 2)
    return fold(*uv.T).view(float).reshape(-1, 2), triangles


MIRRORED = folded(lambda x, y: abs(x - 15) + 1j * y)
WOUND = folded(lambda x, y: (6 + y) * np.exp(0.33j * x))
PLEATED = folded(lambda x, y: abs(x % 12 - 6) + 0.1 * x + 1j * y)


@pytest.mark.parametrize("mesh", [MIRRORED, WOUND, PLEATED], ids=["mirrored", "wound", "pleated"])
def test_after_cut_folds_each_texel_is_used_once(mesh):
    (warning,) = (each for each in pack(mesh).report["messages"] if each["kind"] == "folded")
    packed = pack(mesh, **warning["remedies"][0])
    faces = shapely.polygons(packed.uv[packed.triangles].astype(float))
    covered = shapely.area(island_shapes(packed.uv.astype(float), packed.triangles, packed.islands)).sum()
    assert covered == pytest.approx(shapely.area(faces).sum(), rel=1e-5)
    assert (packed.report["folded_islands"], packed.report["cut_islands"]) == (0, 1)
    assert packed.report["islands"] <= 5


def test_mirrored_halves_become_a_stack_that_a_budget_cuts_alike():
    uv, half = STRIP
    twins = np.where(uv[half][..., 0] == 0, half, half + len(uv))
    welded = np.vstack([uv, uv]), np.vstack([half, twins[:, ::-1]])
    assert pack(welded, stacks="KEEP", stack_offset=1).report["cut_islands"] == 0
    packed = pack(welded, stacks="KEEP", stack_offset=1, cut_folds=True, max_new_seams=0.3)
    assert packed.report["islands"] == 2 * packed.report["stacks"] > 2
    assert (packed.uv[packed.triangles][:, 0, 0] > 1).mean() == 0.5


def test_a_watched_pack_ends_with_the_same_layout():
    meshes, options = [native(spread(STRIP, CROSS))], {"effort": "BALANCED", "max_new_seams": 0.3}
    search = _native.Search(meshes, options)
    assert search.wait(120)
    assert search.poll()["layouts"] > 1
    best, plain = search.best(), _native.pack_meshes(meshes, options)
    assert (best["uv"], best["splits"]) == (plain["uv"], plain["splits"])


@pytest.mark.parametrize("stacks", ["KEEP", "OVERLAPPING", "SIMILAR", "AUTO"])
def test_parts_form_no_new_stacks(stacks):
    packed = pack(spread(STRIP, SQUARE), stacks=stacks, max_new_seams=1)
    assert (packed.report["cut_islands"] > 0, packed.report["stacks"], packed.uv.max() < 1) == (True, 0, True)
    assert not packed.report["messages"]


def test_a_stack_of_folded_islands_comes_apart_alike():
    uv, triangles = WOUND
    packed = pack(join(WOUND, (uv, triangles[::-1])), stacks="KEEP", cut_folds=True)
    first, second = np.split(packed.uv[packed.triangles], 2)
    assert packed.report["folded_islands"] == 0
    assert np.abs(first - second[::-1]).max() < 1e-6


def test_the_remedy_for_a_fold_does_not_let_its_parts_join_again():
    (warning,) = (it for it in pack(WOUND, stacks="OVERLAPPING").report["messages"] if it["kind"] == "folded")
    assert pack(WOUND, **{"stacks": "OVERLAPPING"} | warning["remedies"][0]).report["stacks"] == 0


def test_the_parts_of_a_slight_fold_are_not_taken_for_a_stack():
    uv, triangles = cells(*["#" * 60] * 2)
    along, across = uv.T
    ring = (20 + across) * np.exp(1.015j * along * np.pi / 30)
    report = pack((ring.view(float).reshape(-1, 2), triangles), max_new_seams=0.5).report
    assert report["cut_islands"] == 1
    assert "stacks_separated" not in [message["kind"] for message in report["messages"]]
