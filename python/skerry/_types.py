"""The shapes of the options and the report, for type checkers. Tests hold them to the Rust library."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from skerry._messages import Message

StripMethod = Literal[
    "NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST",
    "nfdh", "ffdh", "sleator", "split", "sas", "ad_sas", "skyline", "best",
]  # fmt: skip
GroupBy = Literal[
    "AUTO", "NONE", "OBJECT", "MATERIAL", "COLLECTION", "TILE", "ATTRIBUTE",
    "auto", "none", "object", "material", "collection", "tile", "attribute",
]  # fmt: skip


class Options(TypedDict, total=False):
    mode: Literal["SHAPE", "STRIP", "SPRITE", "shape", "strip", "sprite"]
    texture_size: Sequence[int]
    margin_px: float
    border_px: float
    orient: Literal["NONE", "AUTO", "HORIZONTAL", "VERTICAL", "none", "auto", "horizontal", "vertical"]
    rotation: Literal["NONE", "HALF", "QUARTER", "ANY", "none", "half", "quarter", "any"]
    rotation_step: float
    effort: Literal["FAST", "BALANCED", "BEST", "MAX", "fast", "balanced", "best", "max"]
    stacks: Literal[
        "SEPARATE", "KEEP", "OVERLAPPING", "SIMILAR", "AUTO",
        "separate", "keep", "overlapping", "similar", "auto",
    ]  # fmt: skip
    similar_tolerance: float
    stack_offset: int
    keep_pinned: bool
    avoid: Literal["NONE", "VISIBLE", "ALL", "none", "visible", "all"]
    scale_mode: Literal["FIT", "KEEP", "DENSITY", "fit", "keep", "density"]
    texel_density: float
    average_scale: bool
    tiles: int
    first_tile: int
    tiles_per_row: int
    group_by: GroupBy
    group_layout: Literal["TILES", "TEXTURE_SETS", "REGIONS", "tiles", "texture_sets", "regions"]
    shared_scale: bool
    target_box: Sequence[float]
    mip_levels: int
    block_align: bool
    snap_to_pixels: bool
    allow_flip: bool
    strip_method: StripMethod
    time_limit: float
    seed: int
    device: Literal["AUTO", "CPU", "CUDA", "auto", "cpu", "cuda"]
    attempts: int
    rounds: int
    grid_resolution: int
    candidates: int
    search_depth: int
    alignment: int
    weight_area: float
    weight_waste: float
    weight_perimeter: float
    weight_contact: float


class GroupReport(TypedDict):
    name: str
    islands: int
    tiles: list[int]
    texture_size: list[int]
    coverage: float
    scale: float
    texel_density: float | None


class Report(TypedDict):
    coverage: float
    coverage_before: float
    islands: int
    stacks: int
    pinned_islands: int
    tiles: list[int]
    texel_density: float | None
    margin_px: float
    border_px: float
    smallest_texture_size: list[int] | None
    groups: list[GroupReport]
    device: Literal["CPU", "CUDA"]
    gpu: str | None
    attempts: int
    rounds: int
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
    messages: list[Message]
