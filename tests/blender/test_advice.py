"""The add-on's own messages advise no setting that is made already, and each remedy mends its problem."""

import contextlib

import bpy
import numpy as np
import pytest

import paints
from bench import painted
from layouts import SHAPES, add_map, apart_in_space, paint, pin, select_objects, udim_material
from scenes import SQUARE, enter, pack, polygons, report, select_faces, warned
from skerry import _native

SIDE, SEEDS = 48, 64
DEFAULTS = {option["name"]: option["default"] for option in _native.options()}
ADVISING = {
    "bad_directory",
    "covers_unselected",
    "covers_used_texels",
    "density_fell",
    "materials_split",
    "no_groups",
    "nothing_carried",
    "outside_udim_tiles",
    "paint_clashes",
    "stale_textures",
    "udim_tiles_merged",
}


def messy_model(seed):
    """Starts afresh, and returns settings for it."""
    bpy.ops.wm.read_homefile(use_empty=True)
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    kind = one_of("painted", "painted", "painted", "tiled", "plain")
    faces = [SHAPES[n % 3] * 0.22 + random.uniform(0.02, 0.7, 2) for n in range(5)]
    faces[3] = faces[3] + ((1, 0) if kind == "tiled" else one_of((0, 0), (0, 0), (1, 0)))
    faces.append(faces[1] + one_of((0, 0), (0, -1)))
    obj = apart_in_space(polygons("Model", faces))
    if kind == "painted":
        images = [painted.image(name, random.random((SIDE, SIDE, 3))) for name in "AB"]
        paint(obj, [painted.material("A", {"Colour": it}) for it in images], [0, 0, one_of(0, 1), 0, 0, 0])
    elif kind == "tiled":
        paint(obj, [udim_material(size=(SIDE, SIDE))], [0] * 6)
    add_map(obj, "Light")
    if kind == "painted" and one_of(False, False, False, True):
        paints.feed(obj, paints.add(paints.tree(obj), "UVMap", uv_map="Light").outputs[0], "Colour")
    pin(obj, [0, 2])
    select_objects(obj)
    if one_of(False, True):
        enter("EDIT")
        select_faces(obj, [1, 2, 4, 5])

    options = {"margin_px": 1, "border_px": 1, "mode": "STRIP", "texture_size": (one_of(32, 64),) * 2}
    for choices in (
        [{}, {"carry_textures": True}, {"carry_textures": True}, {"merge_materials": True}],
        [{}, {"stacks": "KEEP"}, {"stacks": "SIMILAR"}, {"stacks": "KEEP", "stack_offset": 10}],
        [{}, {}, {"avoid": "VISIBLE"}, {"avoid": "ALL"}, {"keep_pinned": True}],
        [{}, {}, {"scale_mode": "KEEP"}, {"scale_mode": "DENSITY", "texel_density": 20}],
        [{}, {}, {"first_tile": 1002}, {"group_by": "NONE"}, {"group_by": "ATTRIBUTE"}, {"group_by": "TILE"}],
        [{}, {}, {"group_layout": "TEXTURE_SETS"}, {"average_scale": True}],
        [{}] * 6 + [{"target_uv_map": "Light"}] * 2 + [{"image_directory": "//maps"}],
    ):
        options |= one_of(*choices)
    return options


def messages(options):
    with contextlib.suppress(RuntimeError):
        pack(**options)
    return report()["messages"]


def test_following_the_advice_mends_the_problem():
    followed = set()
    for seed in range(SEEDS):
        options = messy_model(seed)
        held = DEFAULTS | options
        for message in (it for it in messages(options) if it["kind"] in ADVISING):
            case = seed, options, message["text"]
            for part in (it for it in message["parts"] if it["form"] in {"setting", "order"}):
                assert held[part["option"]] != part["value"], case
            for remedy in message["remedies"]:
                after = messages(messy_model(seed) | remedy)
                assert message["kind"] not in [it["kind"] for it in after], case
                # A pack that went through still does, unless it now carries with settings that cannot.
                faults = {it["kind"] for it in after if it["is_fault"]}
                allowed = {"bad_directory", "outside_udim_tiles"} if "carry_textures" in remedy else set()
                assert message["is_fault"] or faults <= allowed, case
                followed.add(message["kind"])
    assert followed == ADVISING


@pytest.mark.parametrize("group_by", ["AUTO", "TILE"])
def test_an_island_across_udim_tiles_is_named(group_by):
    halves = [SQUARE * 0.4 + (u, 0.2) for u in (0.6, 1)]
    polygons("Welded", halves, [0, 1, 2, 3, 1, 4, 5, 2]).data.materials.append(udim_material())
    (message,) = pack(group_by=group_by)["messages"]
    assert (message["kind"], message["islands"], message["remedies"]) == ("across_udim_tiles", [0], [])
    assert 'face 0 of "Welded"' in message["text"] and "Group" not in message["text"]


@pytest.mark.parametrize("stacks", ["SEPARATE", "KEEP"])
def test_a_fold_is_not_blamed_on_stacks(stacks):
    diamond = (SQUARE - 0.5) @ np.array([(1, 1), (-1, 1)]) * 0.3 + 0.5
    obj = polygons("Folded", [diamond, diamond[[1, 0, 3, 2]]], [0, 1, 2, 3, 1, 4, 5, 2])
    for vertex in obj.data.vertices[4:]:
        vertex.co.x, vertex.co.y = 3, vertex.co.y * 4
    tilted = painted.image("Tilted", np.full((32, 32, 3), (0.9, 0.5, 0.8)), is_data=True)
    obj.data.materials.append(painted.material("Tilted", {"Normal": tilted}))
    paints.carry(stacks=stacks, rotation="ANY", orient="AUTO")
    assert warned("need different paint", "unfold") and not warned("Stacks")
