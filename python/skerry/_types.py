"""The shapes of the options and the report, for type checkers. Tests hold them to the Rust library."""

from collections.abc import Sequence
from typing import Literal, TypedDict

StripMethod = Literal[
    "NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST",
    "nfdh", "ffdh", "sleator", "split", "sas", "ad_sas", "skyline", "best",
]  # fmt: skip


class Options(TypedDict, total=False):
    mode: Literal["SHAPE", "STRIP", "SPRITE", "shape", "strip", "sprite"]
    texture_size: Sequence[int]
    margin_px: float
    border_px: float
    orient: Literal["NONE", "AUTO", "HORIZONTAL", "VERTICAL", "none", "auto", "horizontal", "vertical"]
    rotation: Literal["NONE", "HALF", "QUARTER", "ANY", "none", "half", "quarter", "any"]
    rotation_step: float
    effort: Literal["FAST", "BALANCED", "BEST", "fast", "balanced", "best"]
    strip_method: StripMethod
    time_limit: float
    seed: int
    device: Literal["AUTO", "CPU", "CUDA", "auto", "cpu", "cuda"]
    attempts: int
    grid_resolution: int
    candidates: int
    search_depth: int
    alignment: int
    weight_area: float
    weight_waste: float
    weight_perimeter: float
    weight_contact: float


class Report(TypedDict):
    coverage: float
    islands: int
    device: Literal["CPU", "CUDA"]
    gpu: str | None
    seconds: float
    texture_size: list[int]
    scale: float
    least_gap_px: float | None
    kept_input: bool
    capping_island: int | None
    folded_islands: int
    zero_area_islands: int
    zero_area_triangles: int
    faults: list[str]
    warnings: list[str]
