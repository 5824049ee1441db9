"""A pack that is cut short in any stage still gives a valid layout, and says what it left undone."""

import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import skerry
from production import Result, flat
from shapes import blobs, fan, join, moved, rectangle, spread

AT_ONCE = {"time_limit": 1e-9, "effort": "BEST"}
ISLANDS = [moved(blob, (0.3 * (at % 8), 0.3 * (at // 8)), 0.5) for at, blob in enumerate(blobs(40))]


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"tiles": 3},
        {"scale_mode": "KEEP", "tiles": 0},
        {"pinned": np.arange(40) % 8 == 1},
        {"groups": np.arange(40) % 4, "group_layout": "REGIONS"},
    ],
    ids=lambda arguments: "-".join(arguments),
)
def test_a_limit_that_is_past_leaves_a_valid_layout(arguments):
    assert Result(ISLANDS, **AT_ONCE, **arguments).report["coverage"] > 0.05


def test_shapes_are_still_tried_where_no_boxes_fit():
    corner = fan([(0, 0), (0.8, 0), (0, 0.8)])
    arguments = {"scale_mode": "KEEP", "texture_size": (256, 256), "margin_px": 2, "border_px": 1}
    assert skerry.pack(*spread(corner, corner), **AT_ONCE, **arguments).report["tiles"] == [1001]


def test_a_limit_refuses_nothing_that_the_least_effort_packs():
    mesh = join(*blobs(40))
    arguments = {"positions": flat(mesh), "texture_size": (512, 512), "effort": "FAST", "margin_px": 2}
    arguments |= {"texel_density": 0.99 * skerry.pack(*mesh, **arguments).report["texel_density"]}
    assert skerry.pack(*mesh, **arguments, scale_mode="DENSITY", time_limit=1e-9).report["tiles"] == [1001]


def test_stacks_that_were_not_looked_for_are_a_warning():
    copies = spread(*[rectangle(0.2, 0.1)] * 3)
    report = skerry.pack(*copies, stacks="SIMILAR", **AT_ONCE).report
    (warning,) = report["messages"]
    assert (report["stacks"], warning["kind"]) == (0, "stacks_cut_short")
    assert skerry.pack(*copies, stacks="SIMILAR", **AT_ONCE | warning["remedies"][0]).report["stacks"] == 1


@pytest.mark.parametrize(("count", "limit"), [(40, AT_ONCE), (2500, {"effort": "FAST"})])
def test_advice_that_was_found_in_haste_works(count, limit):
    mesh = join(*(moved(blob, scale=count**-0.5) for blob in blobs(count)))
    arguments = {"positions": flat(mesh), "scale_mode": "DENSITY", "texel_density": 4000, "margin_px": 1}
    arguments |= {"texture_size": (512, 512), **limit}
    with pytest.raises(skerry.PackError) as refused:
        skerry.pack(*mesh, **arguments)
    remedies = refused.value.details["remedies"]
    assert [list(remedy) for remedy in remedies] == [["tiles"], ["texture_size"], ["texel_density"]]
    for remedy in remedies:
        assert skerry.pack(*mesh, **arguments | remedy).report["coverage"] > 0.05


def test_a_signal_ends_a_pack_that_would_go_on_for_hours():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            skerry.pack(*join(*blobs(1000)), effort="BEST", attempts=65_536, grid_resolution=4096)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize("gib", [1, 1.7])
def test_a_carry_beyond_the_memory_is_refused(gib):
    """The image takes 1 GiB: the first limit is met by drawing it, and the second by its copy."""
    script = f"""
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import resource, numpy, skerry
resource.setrlimit(resource.RLIMIT_AS, [int({gib} * 2**30)] * 2)
uv = [(0, 0), (1, 0), (0, 1)]
try:
    skerry._native.set_threads(1)
    skerry.carry_texture(numpy.ones((2, 2), "f4"), uv, uv, [0, 1, 2], texture_size=(8192, 8192))
except skerry.PackError as error:
    print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "no memory for 8192 x 8192 px" in printed
