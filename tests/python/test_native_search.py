"""The handle through which the add-on runs a search in the background."""

import logging
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from shapes import blobs, native, spread
from skerry import PackError, _native

MESHES = [native(spread(*blobs(12)))]
FAST = {"effort": "FAST", "device": "CPU"}


def test_left_to_finish_it_gives_the_blocking_calls_bits_on_any_threads():
    expected = _native.pack_meshes(MESHES, FAST)
    try:
        _native.set_threads(1)
        search = _native.Search(MESHES, FAST)
        assert search.wait(60)
    finally:
        _native.set_threads(0)
    progress = search.poll()
    assert (progress["share"], progress["ended"]) == (1, True) and progress["layouts"] > 0
    assert search.best()["uv"] == expected["uv"]


def test_a_refusal_is_raised_when_the_result_is_asked_for():
    search = _native.Search(MESHES, {"texture_size": (8, 8)})
    assert search.wait(60)
    with pytest.raises(PackError, match="margins alone"):
        search.best()


def test_its_log_reaches_python_only_through_the_thread_that_polls(caplog):
    with caplog.at_level(logging.DEBUG, logger="skerry"):
        search = _native.Search(MESHES, FAST)
        assert search.wait(60) and not caplog.records
        search.poll()
    assert "Packed 12 islands" in caplog.text
    assert {record.thread for record in caplog.records} == {threading.get_ident()}


def test_python_exits_cleanly_while_it_runs_and_logs():
    script = """
import ctypes, logging
from shapes import blobs, native, spread
from skerry import _native
logging.basicConfig(level=logging.DEBUG)
search = _native.Search([native(spread(*blobs(12)))], {"effort": "BEST", "attempts": 65536})
ctypes.pythonapi.Py_IncRef(ctypes.py_object(search))  # so that nothing stops it
assert not search.wait(0.1)
"""
    setup = f"import sys; sys.path.append({str(Path(__file__).parent)!r})"
    subprocess.run([sys.executable, "-c", setup + script], check=True, timeout=60)
