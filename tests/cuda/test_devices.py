"""Whole packs through the wheel. The Rust tests cover each step, and each driver call that can fail."""

import ctypes.util
import json
import os
import sys

import pytest

from toolbox import ROOT

ON_CPU, ON_GPU = ["CPU", None], ["CUDA", "Emulated GPU"]
FORK = """
import os, sys, skerry, check_gpu
mesh = check_gpu.stars(3)
skerry.pack(**mesh, device="CUDA", effort="FAST", grid_resolution=32)
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
print(skerry.pack(**mesh, device="AUTO").report["device"])
try:
    skerry.pack(**mesh, device="CUDA")
except skerry.PackError as error:
    print(error)
"""
# Long enough for a driver to start meanwhile.
ORDINARY = {"islands": 12, "effort": "BALANCED"}
# The calls that start the driver, and the launches that the known answer takes.
STARTING_CALLS, KNOWN_LAUNCHES = 7, 6


@pytest.fixture
def pack(emulated):
    """Packs on each device. Keywords in capitals go to the environment."""

    def run(*devices, **keywords):
        variables = {name: keywords.pop(name) for name in list(keywords) if name.isupper()}
        script = ROOT / "tests" / "cuda" / "pack_stars.py"
        return json.loads(emulated(sys.executable, script, json.dumps(keywords), *devices, **variables))

    return run


@pytest.mark.parametrize(
    "case",
    [
        {"islands": 4, "rotation": "QUARTER", "alignment": 4},
        {"islands": 4, "rotation": "HALF", "texture_size": [4096, 256], "SKERRY_EMULATOR_CYCLES": 10_000},
        {"islands": 3, "rotation": "ANY", "grid_resolution": 128},
        {"islands": 110, "rotation": "NONE", "search_depth": 30, "attempts": 2, "grid_resolution": 256},
        {"islands": 4, "rotation": "QUARTER", "attempts": 24, "SKERRY_EMULATOR_MEMORY": 400_000},
        {"islands": 4, "pin": True, "allow_flip": True, "grid_resolution": 64},
        {"islands": 5, "tiles": 2, "grid_resolution": 64},
    ],
    ids=str,
)
def test_the_gpu_gives_the_same_layout(pack, case):
    cpu, gpu = pack("CPU", "CUDA", **case)
    assert (cpu["device"], gpu["device"]) == (ON_CPU, ON_GPU)
    assert not cpu["driver_loaded"]
    assert gpu["uv"] == cpu["uv"]


def test_auto_launches_kernels_on_an_ordinary_pack_on_many_threads(pack):
    cpu, auto = pack("CPU", "AUTO", islands=6, effort="BEST", counted=True, RAYON_NUM_THREADS=16)
    assert auto["uv"] == cpu["uv"]
    assert cpu["launches"] == 0
    assert auto["launches"] > KNOWN_LAUNCHES


@pytest.mark.parametrize("call", [1, STARTING_CALLS + 3])
def test_auto_does_not_wait_for_a_driver_that_hangs(pack, call):
    cpu, auto = pack("CPU", "AUTO", **ORDINARY, SKERRY_EMULATOR_HANG=call)
    assert (auto["uv"], auto["device"], auto["driver_loaded"]) == (cpu["uv"], ON_CPU, True)


@pytest.mark.parametrize("status", [36, 46, 225, 810, 915, 54321])
def test_a_status_of_any_number_is_survived(pack, status):
    failing = {"SKERRY_EMULATOR_FAIL": 5, "SKERRY_EMULATOR_STATUS": status}
    (cuda,) = pack("CUDA", islands=2, **failing)
    assert f"(CUDA error {status})" in cuda["error"]
    (auto,) = pack("AUTO", **ORDINARY, **failing)
    assert any(line.startswith("WARNING") and f"error {status}" in line for line in auto["log"])


def test_a_card_that_fails_the_known_answer_is_not_used(pack):
    cpu, auto, cuda = pack("CPU", "AUTO", "CUDA", **ORDINARY, SKERRY_EMULATOR_WRONG=4)
    assert (auto["uv"], auto["device"]) == (cpu["uv"], ON_CPU)
    (warning,) = set(auto["warnings"]) - set(cpu["warnings"])
    assert "wrong answer" in warning
    assert cuda["error"].startswith("CUDA failed")  # a wrong count may fail as an allocation first


def test_a_fork_goes_on_without_the_driver_that_it_inherits(emulated):
    printed = emulated(sys.executable, "-c", FORK, PYTHONPATH=os.pathsep.join(sys.path))
    assert printed.splitlines()[0] == "CPU"
    assert "forked" in printed.splitlines()[1]


@pytest.mark.parametrize("call", range(1, STARTING_CALLS + 1))
def test_a_failed_start_is_an_error_and_is_tried_again(pack, call):
    failed, second = pack("CUDA", "CUDA", islands=3, grid_resolution=32, SKERRY_EMULATOR_FAIL=call)
    assert failed["error"].startswith("CUDA failed: ")
    assert "while starting the GPU" in failed["error"] or "while loading the kernels" in failed["error"]
    assert second["device"] == ON_GPU


def test_auto_survives_what_cuda_refuses(pack):
    auto, cuda = pack("AUTO", "CUDA", **ORDINARY, SKERRY_EMULATOR_MEMORY=100)
    assert auto["device"] == ON_CPU
    (warning,) = (line for line in auto["log"] if line.startswith("WARNING"))
    assert "out of memory" in warning
    assert "out of memory" in cuda["error"]


@pytest.mark.skipif(ctypes.util.find_library("cuda") is not None, reason="a real driver is installed")
def test_without_a_driver(pack):
    auto, cuda = pack("AUTO", "CUDA", **ORDINARY, LD_LIBRARY_PATH=os.environ.get("LD_LIBRARY_PATH", ""))
    assert auto["device"] == ON_CPU
    assert "INFO The CPU takes over, since CUDA failed: no NVIDIA driver is installed" in auto["log"]
    assert "no NVIDIA driver is installed" in cuda["error"]


def test_a_driver_that_lacks_a_function_is_an_error(pack, emulated, tmp_path):
    emulated("g++", "-shared", "-x", "c++", os.devnull, "-o", tmp_path / "libcuda.so")
    (cuda,) = pack("CUDA", islands=2, LD_LIBRARY_PATH=tmp_path)
    assert cuda["error"].startswith("CUDA failed: Missing symbol cuInit")
