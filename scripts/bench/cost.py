"""The time and memory of a call, and a process of its own in which to take them."""

import ctypes
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Cost(NamedTuple):
    seconds: float
    peak_mib: float | None  # beyond what the process held before; measured on Linux


def _status_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024


def cost_of(call: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> Cost:
    linux = sys.platform == "linux"  # only it can reset the peak
    if linux:
        ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse freed memory unseen
        Path("/proc/self/clear_refs").write_text("5")
        held_mib = _status_mib("VmRSS")
    start = clock()
    call()
    seconds = clock() - start
    return Cost(seconds, _status_mib("VmHWM") - held_mib if linux else None)


def _silence() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Blender prints every operator's message


def isolated(job: Callable[..., Result], *arguments: object) -> Result:
    """So that no job inherits another's memory or warm caches."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _silence) as pool:
        return pool.submit(job, *arguments).result()
