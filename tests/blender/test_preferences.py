import logging

import bpy
import pytest

from scenes import boxes, pack
from skerry import PackError, _native
from windowless import drawn


@pytest.fixture
def chosen(addon):
    addon.preferences._gpu.cache_clear()
    yield bpy.context.preferences.addons[addon.__name__].preferences
    chosen = bpy.context.preferences.addons[addon.__name__].preferences
    chosen.device, chosen.threads, chosen.log_level = "AUTO", 0, "WARNING"
    addon.preferences._gpu.cache_clear()


def no_gpu():
    raise PackError("the card fell out")


@pytest.mark.parametrize(
    ("gpu", "said"), [(lambda: "Big Card", "GPU: Big Card"), (no_gpu, "the card fell out")]
)
def test_preferences_name_the_gpu_or_why_there_is_none(chosen, monkeypatch, gpu, said):
    monkeypatch.setattr(_native, "gpu_name", gpu)
    layout = drawn(type(chosen).draw, chosen)
    assert said in layout.text
    assert layout.controls == ["device", "threads", "log_level"]


@pytest.mark.parametrize(
    ("preferred", "asked", "has_gpu", "used"),
    [
        ("CPU", "AUTO", True, "CPU"),
        ("CUDA", "AUTO", True, "CUDA"),
        ("CUDA", "AUTO", False, "AUTO"),
        ("CUDA", "CPU", True, "CPU"),
        ("CPU", "CUDA", True, "CUDA"),
    ],
)
def test_preferred_device_steers_only_auto(chosen, monkeypatch, preferred, asked, has_gpu, used):
    given, pack_meshes = [], _native.pack_meshes

    def record(meshes, options):
        given.append(options["device"])
        return pack_meshes(meshes, options | {"device": "CPU"})

    monkeypatch.setattr(_native, "pack_meshes", record)
    monkeypatch.setattr(_native, "gpu_name", (lambda: "Big Card") if has_gpu else no_gpu)
    chosen.device = preferred
    boxes()
    pack(device=asked)
    assert given == [used]


def test_thread_count_reaches_the_library(chosen, monkeypatch):
    counts = []
    monkeypatch.setattr(_native, "set_threads", counts.append)
    chosen.threads = 3
    assert counts == [3]


def test_log_level_decides_what_is_printed(addon, chosen, monkeypatch):
    boxes()
    for level, printed in [("DEBUG", {10, 20}), ("INFO", {20}), ("WARNING", set())]:
        records = []
        monkeypatch.setattr(addon.preferences._console, "emit", records.append)
        chosen.log_level = level
        pack()
        assert {record.levelno for record in records} == printed
    assert logging.getLogger("skerry").level == logging.NOTSET
