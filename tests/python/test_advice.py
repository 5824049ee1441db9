"""Random jobs provoke refusals and warnings. Each setting that one advises must mend it."""

import collections

import numpy as np
import pytest

import skerry
from shapes import blobs, join, moved, native, rectangle
from skerry import _native

# Each option is left alone, or takes one of these.
CHOICES = {
    "mode": ["STRIP", "SPRITE"],
    "texture_size": [(32, 32), (64, 16), (256, 256)],
    "margin_px": [0, 6, 25],
    "border_px": [0, 6, 20],
    "rotation": ["NONE", "ANY"],
    "stacks": ["KEEP", "OVERLAPPING", "SIMILAR"],
    "keep_pinned": [True],
    "avoid": ["ALL"],
    "scale_mode": ["KEEP", "DENSITY"],
    "texel_density": [30, 300, 3000],
    "tiles": [0, 2, 3],
}
RARE_CHOICES = {
    "orient": ["AUTO"],
    "stack_offset": [1],
    "average_scale": [True],
    "first_tile": [1009, 2000],
    "group_by": ["TILE", "MATERIAL"],
    "group_layout": ["REGIONS", "TEXTURE_SETS"],
    "target_box": [(0, 0, 0.3, 1)],
    "mip_levels": [2, 4],
    "block_align": [True],
    "snap_to_pixels": [True],
    "strip_method": ["NFDH", "SLEATOR"],
    "grid_resolution": [32],
}


def job(seed):
    random = np.random.default_rng(seed)
    islands = [
        moved(blob, random.uniform(0, random.choice([1, 1, 2]), 2), random.choice([0.3, 1, 3]))
        for blob in blobs(random.choice([2, 6, 30]), seed)
    ]
    islands += [islands[0]] * (random.random() < 0.3) + [rectangle()] * (random.random() < 0.15)
    mesh = join(*islands)
    arguments = {"effort": "FAST", "texture_size": (128, 128), "margin_px": 2, "border_px": 1}
    for choices, chance in ((CHOICES, 0.35), (RARE_CHOICES, 0.08)):
        for name, values in choices.items():
            if random.random() < chance:
                arguments[name] = values[random.integers(len(values))]
    triangles, corners = ([len(island[part]) for island in islands] for part in (1, 0))
    arrays = {
        "positions": np.pad(mesh[0], ((0, 0), (0, 1))),
        "pinned": np.repeat(random.random(len(islands)) < 0.4, corners),
        "selected": np.repeat(np.arange(len(islands)) % 2 == 0, triangles),
        "groups": np.repeat(random.integers(3, size=len(islands)), triangles),
    }
    chances = {"positions": 0.9, "pinned": 0.5, "selected": 0.4, "groups": 0.25}
    return mesh, arguments | {name: arrays[name] for name, p in chances.items() if random.random() < p}


def of_pack(mesh, arguments):
    try:
        return skerry.pack(*mesh, **arguments).report["messages"]
    except skerry.PackError as error:
        return [error.details]


def of_check(mesh, arguments):
    options = {name: value for name, value in arguments.items() if name in _native.check_options()}
    try:
        return _native.check_meshes([native(mesh)], options)["report"]["messages"]
    except skerry.PackError as error:
        return [error.details]


def follow_advice(messages_of, seeds):
    """Counts the remedies that were followed, by the kind of their message."""
    followed = collections.Counter()
    for seed in seeds:
        mesh, arguments = job(seed)
        for message in messages_of(mesh, arguments):
            advised = [part for part in message["parts"] if part["option"] and part["form"] == "order"]
            assert not [part for part in advised if arguments.get(part["option"]) == part["value"]], seed
            for remedy in message["remedies"]:
                assert all(value != arguments.get(name) for name, value in remedy.items()), (seed, remedy)
                left = [each["text"] for each in messages_of(mesh, arguments | remedy) if same(each, message)]
                assert not left, (seed, message["text"], remedy)
                followed[message["kind"]] += 1
    return followed


def same(after, before):
    """One kind covers many conflicts and lacks, and a job may have several."""
    if before["kind"] in {"conflict", "lacks"}:
        return after["text"] == before["text"]
    return after["kind"] == before["kind"]


@pytest.mark.parametrize("first", [0, 200, 900])
def test_a_packs_advice_works(first):
    followed = follow_advice(of_pack, range(first, first + 100))
    assert {"conflict", "does_not_fit", "no_room", "stacks_separated"} <= set(followed)


def test_a_checks_advice_works():
    assert follow_advice(of_check, range(200))["overlap"]
