"""The Python module's arguments, results, errors and conduct."""

import dataclasses
import json
import logging
import multiprocessing
import sys
import threading
import tomllib
import typing
from pathlib import Path

import numpy as np
import pytest

import skerry
from shapes import blobs, fan, native, rectangle, spread
from skerry import PackError, _native, _types

UV, TRIANGLES = spread(*(rectangle(width, 2) for width in (1, 2, 3)))
OPTIONS = [option for option in _native.options() if option["library"]]


def pack(uv=UV, triangles=TRIANGLES, **options):
    return skerry.pack(uv, triangles, **{"effort": "FAST", **options})


def test_the_version_is_the_crates():
    manifest = tomllib.loads((Path(__file__).parents[2] / "Cargo.toml").read_text(encoding="utf-8"))
    assert skerry.__version__ == manifest["package"]["version"]


@pytest.mark.parametrize(
    ("uv", "triangles"),
    [
        (UV.tolist(), TRIANGLES.tolist()),
        (UV.ravel(), TRIANGLES.ravel()),
        (UV.astype(">f4"), TRIANGLES.astype(">i4")),
        (UV.astype(np.float16), TRIANGLES.astype(np.uint8)),
        (np.asfortranarray(UV, np.float32), np.asfortranarray(TRIANGLES, np.int32)),
        (np.float32(UV).repeat(2, axis=0)[::2], np.uint64(TRIANGLES)),
        (np.frombuffer(b"." + np.float32(UV).tobytes(), np.float32, offset=1), np.uint32(TRIANGLES)),
    ],
)
def test_any_layout_and_type_of_array_gives_the_same_bits(uv, triangles):
    before = np.array(uv)
    packed = pack(uv, triangles)
    assert (packed.uv.shape, packed.uv.dtype) == (before.shape, np.float32)
    assert packed.uv.tobytes() == pack().uv.tobytes()
    assert (np.array(uv) == before).all()


def test_the_transforms_give_the_new_uvs():
    uv, triangles = spread(*blobs(12))
    packed = pack(uv, triangles, texture_size=(1024, 256), rotation="ANY")
    old = np.column_stack([np.float32(uv), np.ones(len(uv))])[triangles]
    new = np.einsum("tij,tkj->tki", packed.transforms[packed.islands], old)
    assert packed.transforms.shape == (12, 2, 3)
    assert np.abs(new - packed.uv[triangles]).max() < 1e-7


def test_an_unused_corner_is_left_alone():
    uv = np.vstack([UV, [np.nan, 7]])
    assert pack(uv).uv[-1].tobytes() == np.float32(uv[-1]).tobytes()


def test_the_result_is_frozen_and_its_report_is_json():
    packed = pack(device="CPU")
    assert json.loads(json.dumps(packed.report, allow_nan=False)) == packed.report
    assert packed.report.keys() == typing.get_type_hints(_types.Report).keys()
    assert (packed.report["device"], packed.report["texture_size"]) == ("CPU", [2048, 2048])
    with pytest.raises(dataclasses.FrozenInstanceError):
        packed.uv = None


def test_the_typed_keywords_are_the_table_of_options():
    def hint(option):
        if option["kind"] == "enum":
            identifiers = [item[0] for item in option["items"]]
            return typing.Literal[(*identifiers, *map(str.lower, identifiers))]
        lists = {"size": _types.Sequence[int], "box": _types.Sequence[float]}
        return {"int": int, "float": float, "bool": bool, **lists}[option["kind"]]

    assert typing.get_type_hints(_types.Options) == {option["name"]: hint(option) for option in OPTIONS}


def test_the_table_agrees_with_itself():
    identifiers = {option["name"]: {item[0] for item in option.get("items", [])} for option in OPTIONS}
    for option in OPTIONS:
        assert all(set(values) <= identifiers[name] for name, values in option["only_with"].items())
    defaults = {option["name"]: option["default"] for option in OPTIONS}
    assert skerry.pack(*rectangle(2), **defaults).uv.tobytes() == skerry.pack(*rectangle(2)).uv.tobytes()


@pytest.mark.parametrize("option", [option for option in OPTIONS if "min" in option], ids=lambda o: o["name"])
def test_a_number_out_of_range_is_refused(option):
    for value in [option["min"] - 1, option["max"] + 1, 2**70, *[np.nan] * (option["kind"] == "float")]:
        with pytest.raises(PackError, match=f"{option['name']} must be .*from"):
            pack(
                **{option["name"]: {"size": (64, value), "box": (0, 0, 1, value)}.get(option["kind"], value)}
            )


def test_options_take_either_case_and_numpy_numbers():
    plain = pack(rotation="HALF", texture_size=(512, 256), margin_px=2, seed=3)
    other = pack(rotation="half", texture_size=np.array([512, 256]), margin_px=np.float32(2), seed=np.int8(3))
    assert plain.uv.tobytes() == other.uv.tobytes()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"margin": 4}, TypeError, "no option 'margin'"),
        ({"margin_px": "4"}, TypeError, "margin_px must be a number, not '4'"),
        ({"seed": 1.5}, TypeError, "seed must be a whole number"),
        ({"seed": True}, TypeError, "seed must be a whole number"),
        ({"texture_size": 512}, TypeError, "texture_size must be two whole numbers"),
        ({"texture_size": (1, 2, 3)}, TypeError, "texture_size must be two whole numbers"),
        ({"rotation": 90}, TypeError, "rotation must be one of"),
        ({"rotation": "FREE"}, PackError, "one of NONE, HALF, QUARTER, ANY, not 'FREE'"),
        ({"grid_resolution": 31}, PackError, "must be 0, or from 32 to 8192, not 31"),
        ({"rotation_step": 0.05}, PackError, "must be 0, or from 0.1 to 180, not 0.05"),
        ({"uv": UV.astype(str)}, TypeError, "uv must hold numbers"),
        ({"uv": None}, TypeError, "uv must hold numbers"),
        ({"uv": [[0, 0], [1]]}, PackError, "rows of one length"),
        ({"uv": UV.ravel()[1:]}, PackError, "uv must have rows of 2"),
        ({"uv": UV.reshape(-1, 3)}, PackError, "uv must have rows of 2"),
        ({"triangles": TRIANGLES / 1}, TypeError, "triangles must hold whole numbers"),
        ({"triangles": [[0, 1, 2, 3]] * 3}, PackError, "triangles must have rows of 3"),
        ({"triangles": [0, 1, 2, 0, 1, 12]}, PackError, "triangle 1 uses a corner outside the 12 UVs"),
        ({"triangles": [0, 1, -1]}, PackError, "triangle 0 uses a corner outside"),
        ({"triangles": [0, 1, 2**32 + 2]}, PackError, "triangle 0 uses a corner outside"),
        ({"positions": np.zeros((5, 3))}, PackError, "positions has 5 entries for 12 corners"),
        ({"uv": [], "triangles": []}, PackError, "no triangles were given"),
    ],
)
def test_a_bad_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        pack(**arguments)


@pytest.mark.parametrize(
    ("arrays", "error", "message"),
    [
        ({"uv": UV}, TypeError, 'uv of "Cube" must be an array of float32'),
        ({"uv": UV.astype(">f4")}, TypeError, "native byte order"),
        ({"uv": None}, TypeError, 'uv of "Cube" must be an array'),
        ({"triangles": TRIANGLES.astype(">i4")}, TypeError, "native byte order"),
        ({"triangles": [0, 1, 2]}, TypeError, 'triangles of "Cube" must be an array'),
        ({"selected": np.ones(6, np.int32)}, TypeError, "bool or uint8"),
        ({"colours": UV}, TypeError, "no entry 'colours'"),
        ({"selected": np.ones(5, np.uint8)}, PackError, "selected has 5 entries for 6 triangles"),
        ({"vertices": np.full(12, -1, np.int32)}, PackError, "corner 0 uses a vertex outside"),
        (
            {"vertices": np.arange(12, dtype=np.int32), "positions": np.zeros((11, 3), np.float32)},
            PackError,
            "corner 11 uses a vertex outside the first 11",
        ),
    ],
)
def test_a_bad_buffer_is_named(arrays, error, message):
    with pytest.raises(error, match=message):
        _native.pack_meshes([native((UV, TRIANGLES), "Cube") | arrays], {})


def test_too_many_triangles_are_refused_before_they_are_read():
    limit = _native.limits()["triangles"]
    with pytest.raises(PackError, match=f"Too many triangles: {10**12}, and the limit is {limit}"):
        pack(triangles=np.broadcast_to([0, 1, 2], (10**12, 3)))
    half = native(rectangle()) | {"triangles": np.broadcast_to(np.int32([0, 1, 2]), (limit // 2 + 1, 3))}
    with pytest.raises(PackError, match="Too many triangles"):
        _native.pack_meshes([half, half], {})


def test_too_many_islands_are_refused():
    count = _native.limits()["islands"] + 1
    uv = np.tile(np.float32(fan([(0, 0), (1, 0), (0, 1)])[0]), (count, 1))
    with pytest.raises(PackError, match=f"Too many islands: {count}"):
        pack(uv, np.arange(3 * count, dtype=np.int32), margin_px=0)


def test_the_log_follows_the_level_of_the_moment(caplog):
    for level, logged in [(logging.WARNING, False), (logging.INFO, True), (logging.WARNING, False)]:
        caplog.clear()
        with caplog.at_level(level, logger="skerry"):
            caplog.handler.setLevel(logging.NOTSET)
            pack()
        assert ("Packed 3 islands" in caplog.text) == logged


def test_other_threads_run_during_a_pack(caplog):
    """A handler holds the pack up until another Python thread answers it."""
    asked, answered, waits = threading.Event(), threading.Event(), []

    def ask(_record):
        asked.set()
        waits.append(answered.wait(30))
        return True

    thread = threading.Thread(target=lambda: asked.wait(30) and answered.set())
    thread.start()
    caplog.handler.addFilter(ask)
    try:
        with caplog.at_level(logging.DEBUG, logger="skerry"):
            pack()
    finally:
        caplog.handler.removeFilter(ask)
    thread.join()
    assert waits
    assert all(waits)


@pytest.mark.parametrize("rotation", ["QUARTER", "ANY"])
def test_the_number_of_threads_changes_no_bit(monkeypatch, rotation):
    mesh = spread(*blobs(30))
    results = set()
    for threads in ["1", "2", "7"]:
        monkeypatch.setenv("RAYON_NUM_THREADS", threads)
        packed = pack(*mesh, rotation=rotation)
        results.add((packed.uv.tobytes(), json.dumps(packed.report | {"seconds": 0})))
    assert len(results) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_pack():
    expected = pack().uv.tobytes()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pack).get(timeout=60).uv.tobytes() == expected
