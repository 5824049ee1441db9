"""The library's Check, against shapely on every pair, and on what Pack makes."""

import itertools

import numpy as np
import pytest
import shapely

from skerry import PackError, _native

SIZE = 1024
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


def square(x, y, side=100):
    return SQUARE * side + (x, y)


def star(rng, radius):
    count = rng.integers(3, 9)
    angles = (np.arange(count) + rng.uniform(0, 0.4, count)) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.5, 1, (count, 1)) * radius


def mesh_of(outlines, name="mesh", **per_island):
    """One face for each outline in pixels, fanned from its middle."""
    rings = [np.vstack([outline.mean(axis=0), outline]) for outline in outlines]
    starts = np.cumsum([0, *map(len, rings)])
    fans = [
        (start, start + 1 + at, start + 1 + (at + 1) % len(outline))
        for start, outline in zip(starts, outlines, strict=False)
        for at in range(len(outline))
    ]
    uv = (np.vstack(rings) / SIZE).astype(np.float32)
    faces = np.repeat(np.arange(len(outlines), dtype=np.uint32), list(map(len, outlines)))
    mesh = {"name": name, "uv": uv, "triangles": np.array(fans, np.uint32), "faces": faces}
    return mesh | {key: values[faces] for key, values in per_island.items()}


def check(*meshes, **options):
    """The report, and the first mesh's culprit faces."""
    result = _native.check_meshes(meshes, {"texture_size": (SIZE, SIZE)} | options)
    marks = np.frombuffer(result["culprits"][0], np.bool_)
    return result["report"], np.unique(meshes[0]["faces"][marks]).tolist()


def counts(*outlines, **options):
    report, _ = check(mesh_of(outlines), **options)
    return {kind: count for kind, count in report["counts"].items() if count}


@pytest.mark.parametrize("seed", range(20))
def test_every_culprit_is_found(seed):
    rng = np.random.default_rng(seed)
    mesh = mesh_of(outlines := [star(rng, rng.uniform(8, 70)) + rng.uniform(0, SIZE, 2) for _ in range(70)])
    shapes = list(map(shapely.Polygon, outlines))
    tiles = [tuple(np.add(s.bounds[:2], s.bounds[2:]) // (2 * SIZE)) for s in shapes]
    overlapping, close = set(), set()
    for a, b in itertools.combinations(range(len(shapes)), 2):
        if shapes[a].intersects(shapes[b]):
            overlapping |= {a, b}
        elif shapes[a].distance(shapes[b]) < 20 and tiles[a] == tiles[b]:
            close |= {a, b}
    rooms = [min(*s.bounds[:2], *(SIZE - np.array(s.bounds[2:]))) for s in shapes]

    report, culprits = check(mesh, margin_px=20, border_px=10)
    assert set(culprits) == overlapping | close | {at for at, room in enumerate(rooms) if room < 10}
    assert report["counts"]["overlapping_islands"] == len(overlapping)
    assert len(close - overlapping) <= report["counts"]["short_gap_islands"] <= len(close)
    assert report["counts"]["crossing_islands"] == sum(room < 0 for room in rooms)
    area = shapely.union_all(shapes).area / SIZE**2
    assert report["coverage"] == pytest.approx(area / len(set(tiles)), rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_least_gap_is_that_of_all_pairs(seed):
    rng = np.random.default_rng(seed)
    outlines = [star(rng, 40) + np.array(divmod(cell, 8)) * 100 + 100 for cell in range(64)]
    least = min(a.distance(b) for a, b in itertools.combinations(map(shapely.Polygon, outlines), 2))
    assert check(mesh_of(outlines))[0]["least_gap_px"] == pytest.approx(least, abs=1e-3)


def test_a_clean_layout_is_measured():
    mesh = mesh_of([square(4, 4), square(112, 4)])
    mesh["positions"] = np.column_stack([mesh["uv"] * 2, np.zeros(10)]).astype(np.float32)
    report, culprits = check(mesh)
    assert (report["faults"], report["warnings"], culprits) == ([], [], [])
    assert (report["islands"], report["tiles"], report["device"]) == (2, [1001], "CPU")
    assert (report["least_gap_px"], report["texel_density"]) == pytest.approx((8, SIZE / 2))
    assert report["coverage"] == pytest.approx(2e4 / SIZE**2)


def test_a_short_gap_is_named_with_its_length():
    report, _ = check(mesh_of([square(4, 4), square(111.99, 4)], name='<b>&"é'))
    assert report["faults"] == [
        '2 islands have a gap under the margin of 8 px: face 0 of "<b>&"é" is 7.99 px from face 1 of "<b>&"é"'
    ]


def test_mip_levels_and_blocks_raise_the_margin():
    pair = square(4, 50), square(109, 50)
    assert counts(*pair, margin_px=2) == {}
    assert counts(*pair, margin_px=2, block_align=True) == {"short_gap_islands": 2}
    assert counts(*pair, margin_px=2, mip_levels=3) == {"short_gap_islands": 2, "short_border_islands": 1}


def test_touching_is_no_overlap_and_a_line_inside_is_no_gap():
    assert counts(square(0, 0, 512), square(512, 0, 512), margin_px=0, border_px=0) == {}
    line = np.array([(40, 40), (50, 50), (60, 60)], float)
    assert counts(square(4, 4), line) == {"short_gap_islands": 2, "zero_area_faces": 1}


def test_each_tile_is_judged_alone():
    assert counts(square(SIZE - 101, 9), square(SIZE + 1, 9), border_px=1) == {}
    assert counts(square(SIZE - 60, 9), square(SIZE + 20, 9)) == {
        "overlapping_islands": 2,
        "crossing_islands": 1,
    }


def test_stacks_are_faults_unless_they_are_kept():
    halves = square(10, 10), square(10, 10)[::-1]
    assert counts(*halves) == {"overlapping_islands": 2, "mirrored_islands": 1}
    for stacks in ("KEEP", "OVERLAPPING", "SIMILAR"):
        assert counts(*halves, stacks=stacks) == {}
        assert counts(*halves, square(115, 10), stacks=stacks) == {"short_gap_islands": 3}
    for stacks, expected in [("KEEP", 2), ("SIMILAR", 2), ("OVERLAPPING", None)]:
        assert counts(square(10, 10), square(30, 10), stacks=stacks).get("overlapping_islands") == expected
    assert counts(square(10, 10), square(12, 10), stacks="KEEP") == {"loosely_stacked_islands": 1}


def test_a_stack_one_tile_away_is_one_tile():
    mesh = mesh_of([square(10.3, 10), square(10.3 + SIZE, 10)[::-1], square(300, 10)])
    for offset in (0, 1):
        report, _ = check(mesh, stacks="KEEP", stack_offset=offset)
        assert (report["faults"], report["warnings"], report["stacks"], report["tiles"]) == (
            [],
            [],
            1,
            [1001],
        )
        assert report["coverage"] == pytest.approx(2e4 / SIZE**2, rel=1e-4)


def test_offset_members_that_only_overlap_the_one_at_home_are_a_stack():
    outlines = square(10, 10, 300), square(20 + SIZE, 20), square(122 + SIZE, 20)
    assert counts(*outlines, stacks="OVERLAPPING") == {"short_gap_islands": 2}
    assert counts(*outlines, stacks="OVERLAPPING", stack_offset=1) == {}


def test_texture_sets_never_clash_and_have_their_own_sizes():
    table = [{"name": "large", "texture_size": (1024, 1024)}, {"name": "small", "texture_size": (512, 512)}]
    mesh = mesh_of([square(20, 20), square(130, 20)] * 2, groups=np.array([0, 0, 1, 1], np.uint32))
    options = {"texture_size": (0, 0), "group_by": "MATERIAL"}
    report, culprits = check(mesh | {"group_table": table}, group_layout="TEXTURE_SETS", **options)
    assert (culprits, len(report["faults"]), report["least_gap_px"]) == ([2, 3], 1, pytest.approx(5))
    assert check(mesh | {"group_table": table}, group_layout="REGIONS", **options)[1] == [0, 1, 2, 3]


def test_only_the_folded_or_flat_face_is_a_culprit():
    uv = np.array([(0.1, 0.1), (0.5, 0.1), (0.1, 0.5), (0.2, 0.2), (0.7, 0.1)], np.float32)
    triangles = np.array([(0, 1, 2), (2, 1, 3), (0, 4, 1)], np.uint32)
    report, culprits = check(
        {"name": "a", "uv": uv, "triangles": triangles, "faces": np.arange(3, dtype=np.uint32)}
    )
    assert (report["faults"], culprits) == ([], [1, 2])
    assert [warning[-13:] for warning in report["warnings"]] == ['face 1 of "a"', 'face 2 of "a"']


def test_density_is_uneven_unless_a_weight_or_a_group_asks_for_it():
    outlines = [square(10, 10), square(200, 10), square(400, 10, 200)]
    unit = np.column_stack([np.vstack([(0.5, 0.5), SQUARE] * 3), np.zeros(15)]).astype(np.float32)
    report, culprits = check(mesh_of(outlines) | {"positions": unit})
    assert culprits == [2]
    assert "200% of the usual" in report["warnings"][0]
    assert check(mesh_of(outlines, weights=np.float32([1, 1, 2])) | {"positions": unit})[1] == []
    grouped = mesh_of(outlines, groups=np.uint32([0, 0, 1]))
    grouped |= {"positions": unit, "group_table": [{"name": "a"}, {"name": "b"}]}
    assert check(grouped, group_by="MATERIAL")[1] == [2]
    assert check(grouped, group_by="MATERIAL", shared_scale=False)[1] == []


def test_broken_uvs_are_faults_and_the_rest_is_judged():
    broken, collapsed = (
        mesh_of([square(9, 9), square(200, 9)], "broken"),
        mesh_of([square(9, 9, 0)], "collapsed"),
    )
    broken["uv"][7] = np.nan
    report, culprits = check(broken, collapsed, mesh_of([square(1, 9)]))
    assert (culprits, report["islands"]) == ([1], 1)
    for fault, words in zip(report["faults"], ["NaN", "needs unwrapping", "border"], strict=True):
        assert words in fault


def test_an_invalid_setting_is_refused():
    with pytest.raises(PackError, match="margin_px"):
        check(mesh_of([square(9, 9)]), margin_px=-1)


def test_piles_of_thousands_are_all_found():
    halves = [SQUARE[[0, 1, 2]] * SIZE, SQUARE[[0, 2, 3]] * SIZE] * 5000
    assert counts(*halves, border_px=0, margin_px=0) == {"overlapping_islands": 10000}


def test_where_an_island_winds_onto_itself_only_those_faces_are_folded():
    angles = np.radians(np.arange(0, 421, 30) * 0.97)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    uv = (0.5 + np.stack([rays * 0.1, rays * 0.3], axis=1)).reshape(-1, 2).astype(np.float32)
    triangles = np.uint32([np.add((0, 1, 3, 0, 3, 2), 2 * step) for step in range(14)]).reshape(-1, 3)
    mesh = {"name": "a", "uv": uv, "triangles": triangles, "faces": np.arange(28, dtype=np.uint32) // 2}
    report, culprits = check(mesh)
    assert (culprits, report["counts"]["folded_faces"]) == ([0, 1, 12, 13], 4)


@pytest.mark.parametrize(
    ("stray", "overlapping"), [(None, 0), ((412.5, 0), 0), ((400.5, 0), 2), ((399, 0), 2)]
)
def test_rings_in_one_another_overlap_only_what_lies_on_them(stray, overlapping):
    """The stray square is between two, wholly on one, or on its edge."""
    turns = np.exp(2j * np.pi * np.arange(4) / 4)
    rings = [np.concatenate([radius * turns, (radius + 6) * turns]) for radius in np.arange(100, 500, 20)]
    points = np.concatenate(rings)
    quads = np.array([(at, at + 4, (at + 1) % 4 + 4, at, (at + 1) % 4 + 4, (at + 1) % 4) for at in range(4)])
    mesh = {
        "name": "rings",
        "uv": np.float32((np.column_stack([points.real, points.imag]) + 512) / SIZE),
        "triangles": np.uint32(quads + 8 * np.arange(len(rings))[:, None, None]).reshape(-1, 3),
    }
    strays = [mesh_of([square(512 + stray[0], 512 + stray[1], 2)])] if stray else []
    report = _native.check_meshes([mesh, *strays], {"texture_size": (SIZE, SIZE), "margin_px": 1})["report"]
    assert report["counts"]["overlapping_islands"] == overlapping
    if not stray:
        assert report["least_gap_px"] == pytest.approx(14 / 2**0.5)


def test_every_island_on_a_hollow_one_is_found_behind_other_hollow_ones():
    def ring(x, y, radius, width):
        turns, at = np.exp(2j * np.pi * np.arange(48) / 48), np.arange(48)
        points = np.concatenate([radius * turns, (radius - width) * turns]) + x + y * 1j
        triangles = np.column_stack([at, (at + 1) % 48, at + 48, (at + 1) % 48, (at + 1) % 48 + 48, at + 48])
        uv = np.float32(np.column_stack([points.real, points.imag]) / SIZE)
        return {"name": "ring", "uv": uv, "triangles": np.uint32(triangles).reshape(-1, 3)}

    on_its_band = [ring(300 + 6 * at, 25, 2, width) for at, width in enumerate([0.08, 1.9, 1.9])]
    apart = [ring(700 + 50 * (at % 5), 100 + 50 * (at // 5), 20, 0.8) for at in range(20)]
    meshes = [ring(300, 300, 280, 10), *on_its_band, *apart]
    report = _native.check_meshes(meshes, {"texture_size": (SIZE, SIZE), "margin_px": 0})["report"]
    assert report["counts"]["overlapping_islands"] == 4
