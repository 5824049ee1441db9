"""Seeded combinations of the production options, judged on the stored UVs alone.

SKERRY_CASES=1000 in the environment runs more of them.
"""

import os
import random

import bpy
import numpy as np
import pytest

from layouts import (
    SHAPES,
    SIZE,
    apart_in_space,
    assert_clear_of,
    assert_valid,
    densities,
    in_pixels,
    mark,
    motion,
    outlines,
    paint,
    pin,
    same,
    scattered,
    tile_of,
    tiles_of,
    udim_material,
)
from scenes import enter, pack, polygons, report, select_faces

CASES = int(os.environ.get("SKERRY_CASES", "30"))
FACES = 6  # in each object


def draw_options(draw, seed):
    options = {
        "mode": ["SHAPE", "STRIP", "SPRITE"][seed % 3],
        "texture_size": draw.choice([(512, 512), (1024, 512)]),
        "margin_px": draw.choice([1, 6]),
        "border_px": draw.choice([0, 3]),
        "rotation": draw.choice(["NONE", "QUARTER", "ANY"]),
        "allow_flip": draw.random() < 0.3,
        "stacks": draw.choice(["SEPARATE", "KEEP", "OVERLAPPING"]),
        "keep_pinned": draw.random() < 0.4,
        "avoid": draw.choice(["NONE", "ALL"]),
        "scale_mode": draw.choice(["FIT", "FIT", "KEEP", "DENSITY"]),
        "texel_density": 200,
        "average_scale": draw.random() < 0.3,
        "tiles": draw.choice([1, 1, 3]),
        "group_by": draw.choice(["NONE", "NONE", "OBJECT", "MATERIAL"]),
        "group_layout": draw.choice(["TILES", "TEXTURE_SETS", "REGIONS"]),
        "target_box": draw.choice([(0, 0, 1, 1), (0, 0, 1, 1), (0.125, 0, 1, 0.875)]),
        "target_uv_map": draw.choice(["", "Second"]),
        "mip_levels": draw.choice([0, 0, 2]),
        "block_align": draw.random() < 0.2,
    }
    if options["scale_mode"] == "KEEP":
        options["average_scale"] = False
        options["snap_to_pixels"] = options["rotation"] != "ANY" and draw.random() < 0.5
    if options["group_by"] == "NONE":
        options["group_layout"] = "TILES"
    return options


@pytest.mark.parametrize("seed", range(CASES))
def test_combination_keeps_every_promise(seed):
    draw = random.Random(seed)
    options = draw_options(draw, seed)
    size = options["texture_size"]

    # Face 0 of the first object is pinned, 1 is locked, 2 has a weight and 3 is not selected.
    # Faces 4 and 5 of the second are a stack.
    first = scattered("A", FACES, seed, side=0.1)
    paint(first, ["M0", "M1"], [0, 1] * 3)
    pin(first, [0])
    mark(first, [1], bpy.ops.uv.skerry_lock_rotation)
    weight = draw.choice([1, 1.5])
    mark(first, [2], bpy.ops.uv.skerry_set_weight, weight=weight)
    shapes = [face + (0, 0.5) for face in outlines(first)]
    second = apart_in_space(polygons("B", [*shapes[:5], shapes[4]]))
    paint(second, first.data.materials, [0, 1, 0, 1, 1, 1])
    second.scale = (draw.choice([1, -1.5]),) * 3
    before = outlines(first) + outlines(second)
    enter("EDIT")
    select_faces(first, [0, 1, 2, 4, 5])

    made = pack(**options)
    enter("OBJECT")
    uv_map = options["target_uv_map"]
    after = outlines(first, uv_map) + outlines(second, uv_map)
    assert not uv_map or same(outlines(first) + outlines(second), before)

    fixed = [0, 3] if options["keep_pinned"] else [3]
    assert same([after[n] for n in fixed], [before[n] for n in fixed])
    moving = [n for n in range(2 * FACES) if n not in fixed]
    if options["stacks"] != "SEPARATE":
        assert same([after[10]], [after[11]])
        moving.remove(11)

    groups = {
        "NONE": [0] * 2 * FACES,
        "OBJECT": [0] * FACES + [1] * FACES,
        "MATERIAL": [face.material_index for obj in (first, second) for face in obj.data.polygons],
    }[options["group_by"]]
    sets = groups if options["group_layout"] == "TEXTURE_SETS" else [0] * 2 * FACES
    obstacles = [n for n in fixed if n == 0 or options["avoid"] == "ALL"]
    assert made["margin_px"] >= options["margin_px"] and made["border_px"] >= options["border_px"]
    for number in set(sets):
        faces = [after[n] for n in moving if sets[n] == number]
        assert_valid(faces, size, made["margin_px"], made["border_px"])
        assert_clear_of(faces, [after[n] for n in obstacles if sets[n] == number], size, made["margin_px"])
    within = np.concatenate([after[n] - np.floor(after[n].mean(axis=0)) for n in moving])
    assert (within >= options["target_box"][:2]).all() and (within <= options["target_box"][2:]).all()
    assert tiles_of(after[n] for n in moving) <= set(made["tiles"])
    if options["group_layout"] == "TILES":
        assert len({(tile_of(after[n]), groups[n]) for n in moving}) == len(
            tiles_of(after[n] for n in moving)
        )

    motions = {n: motion(before[n], after[n], size) for n in moving}
    assert motions[1].upright
    assert options["allow_flip"] or not any(each.mirrored for each in motions.values())
    if not options["allow_flip"] and (step := {"NONE": 360, "QUARTER": 90}.get(options["rotation"])):
        assert all(abs((each.degrees + 1) % step - 1) < 0.1 for each in motions.values())

    found = np.concatenate([densities(obj, size, uv_map) for obj in (first, second)])
    found[2] /= weight
    if options["scale_mode"] == "KEEP":
        assert [each.scale for each in motions.values()] == pytest.approx([1] * len(moving), 1e-3)
    elif options["scale_mode"] == "DENSITY":
        assert found[moving] == pytest.approx(options["texel_density"], 1e-3)
    elif options["average_scale"]:
        assert found[moving] == pytest.approx(found[1], 1e-3)
    else:
        for number in set(sets):
            plain = [each.scale for n, each in motions.items() if n != 2 and sets[n] == number]
            assert plain == pytest.approx([plain[0]] * len(plain), 1e-3)


@pytest.mark.parametrize("seed", range(CASES // 2))
def test_like_shapes_share_a_place_within_each_group(seed):
    draw = random.Random(seed)
    options = {
        "texture_size": SIZE,
        "stacks": "SIMILAR",
        "stack_offset": draw.choice([0, 5]),
        "group_by": draw.choice(["NONE", "AUTO", "ATTRIBUTE"]),
    }
    # Two groups, in two tiles, each with three copies of three shapes.
    turns = [np.linalg.matrix_power([[0, 1], [-1, 0]], draw.randrange(4)) for _ in range(18)]
    places = [np.array([n % 3, n // 3 % 3]) * 0.3 + (0.2 + 1.05 * (n // 9), 0.2) for n in range(18)]
    obj = polygons("Bolts", [SHAPES[n % 3] @ turns[n] * 0.1 + places[n] for n in range(18)])
    if options["group_by"] == "AUTO":
        paint(obj, [udim_material()], [0] * 18)
    mark(obj, range(9, 18), bpy.ops.uv.skerry_set_group, group="Second")
    before = outlines(obj)
    scale_mode, rotation = draw.choice(["FIT", "KEEP", "DENSITY"]), draw.choice(["QUARTER", "ANY"])
    made = pack(
        mode=["SHAPE", "STRIP", "SPRITE"][seed % 3], scale_mode=scale_mode, rotation=rotation, **options
    )

    after = outlines(obj)
    assert not any(motion(*pair).mirrored for pair in zip(before, after, strict=True))
    members = [range(18)] if options["group_by"] == "NONE" else [range(9), range(9, 18)]
    homes = []
    for tile, group in enumerate(members, 1001):
        for shape in range(3):
            stack = sorted((after[n] for n in group[shape::3]), key=tile_of)
            assert list(map(tile_of, stack)) == [tile] + [tile + options["stack_offset"]] * (len(stack) - 1)
            home, *others = in_pixels(stack)
            assert all(home.hausdorff_distance(other) < 0.01 for other in others)
            homes.append(stack[0])
    assert_valid(homes)
    assert made["stacks"] == len(homes)
    bpy.ops.uv.skerry_check(**options)
    assert report()["faults"] == []
