"""What a packer is asked for, and what it gives back."""

import ctypes
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .layout import Array


@dataclass(frozen=True)
class Task:
    """A square texture, with `gap_px` between islands and half of that to the edge."""

    texture_px: int
    gap_px: int
    rotation: str

    @property
    def border_px(self) -> int:
        return (self.gap_px + 1) // 2

    def skerry_options(self, effort: str) -> dict[str, object]:
        return {
            "texture_size": (self.texture_px, self.texture_px),
            "margin_px": self.gap_px,
            "border_px": self.border_px,
            "rotation": self.rotation,
            "effort": effort,
        }


class Cost(NamedTuple):
    seconds: float
    peak_mib: float | None  # beyond what the process held before; measured on Linux


class Packed(NamedTuple):
    uv: Array
    cost: Cost
    true_share: float = 1.0  # the part of the covered area that is not enlargement


def _status_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024


def cost_of(call: Callable[[], object]) -> Cost:
    linux = sys.platform == "linux"  # only it can reset the peak
    if linux:
        ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse freed memory unseen
        Path("/proc/self/clear_refs").write_text("5")
        held_mib = _status_mib("VmRSS")
    start = time.perf_counter()
    call()
    seconds = time.perf_counter() - start
    return Cost(seconds, _status_mib("VmHWM") - held_mib if linux else None)
