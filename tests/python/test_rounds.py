"""The greatest effort goes on in rounds, and its report replays it."""

import functools

import numpy as np
import pytest

import skerry
from production import Result
from shapes import blobs, cells, join, moved, rectangle

ISLANDS = [moved(blob, (0.15 + 0.3 * (at % 3), 0.2 + 0.4 * (at // 3))) for at, blob in enumerate(blobs(6))]
# A coarse grid keeps the search before the rounds short.
SMALL = {"grid_resolution": 64, "effort": "MAX", "attempts": 4}
JOBS = {
    "one tile": {},
    "two tiles": {"tiles": 2},
    "pins": {"pinned": np.arange(6) == 1},
    "own scales": {"groups": np.arange(6) % 2, "shared_scale": False},
}


@functools.cache
def after(job, rounds):
    return Result(ISLANDS, **SMALL, **JOBS[job], rounds=rounds)


@pytest.mark.parametrize("job", JOBS)
def test_rounds_go_on_from_best_and_lose_nothing(job):
    best = Result(ISLANDS, **SMALL | {"effort": "BEST", "attempts": 0}, **JOBS[job]).report
    report = after(job, 6).report
    assert (report["attempts"], report["rounds"], best["rounds"]) == (4, 6, 0)
    assert report["coverage"] >= best["coverage"]


def test_more_rounds_gain():
    assert after("one tile", 30).report["coverage"] > after("one tile", 1).report["coverage"]


def test_a_timed_search_is_replayed_on_another_number_of_threads(monkeypatch):
    mesh, options = join(*ISLANDS[:3]), {"grid_resolution": 64, "effort": "MAX"}
    limit = 0.5
    while not (timed := skerry.pack(*mesh, **options, time_limit=limit)).report["rounds"]:
        limit *= 2  # until it is past the search that comes before the rounds
    monkeypatch.setenv("RAYON_NUM_THREADS", "3")
    replay = {name: timed.report[name] for name in ("attempts", "rounds")}
    assert np.array_equal(skerry.pack(*mesh, **options, **replay).uv, timed.uv)


@pytest.mark.parametrize("name", ["attempts", "rounds"])
def test_an_impossible_extent_is_refused_by_name(name):
    with pytest.raises(skerry.PackError, match=f"{name} must be"):
        skerry.pack(*ISLANDS[0], effort="MAX", **{name: 10**7})


def test_an_island_goes_back_around_the_pins_in_its_bays():
    """At any smaller scale, its teeth would lie on the pins."""
    comb = moved(cells("#.#.#.#", "#.#.#.#", "#######"), (0.08, 0.2), 0.12)
    pins = [moved(rectangle(0.085, 0.6), (0.2175 + 0.24 * at, -0.1775)) for at in range(3)]
    pins = [(uv.clip(0.02, 1), triangles) for uv, triangles in pins]
    lid = moved(rectangle(0.96, 0.4), (0.02, 0.5775))
    away = moved(comb, (2, 3), degrees=90)
    arguments = {"pinned": [False] + [True] * 4, "texture_size": (512, 512), "margin_px": 8}
    fast, balanced = (Result([away, *pins, lid], **arguments, effort=it) for it in ("FAST", "BALANCED"))
    comb_area = 15 * 0.12**2
    assert fast.shapes[0].area < 0.9 * comb_area < 0.97 * comb_area < balanced.shapes[0].area
