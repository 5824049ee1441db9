"""Runs the importable `skerry` on generated layouts, and writes a digest of each result to a file.

It stands alone, to run under any system's Python. The layouts are made with arithmetic that every
system rounds alike, so no sine and no power appears here.
"""

import hashlib
import json
import platform
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import skerry
from skerry import _native

Mesh = dict[str, Any]
_RIM = [(4, 0), (3, 2), (1, 4), (-1, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3)]
USUAL: dict[str, Any] = {
    "texture_size": (1024, 1024),
    "margin_px": 4,
    "border_px": 2,
    "effort": "FAST",
    "device": "CPU",
}
# Islands, and options.
PACKS: list[tuple[int, dict[str, Any]]] = [
    *((count, {"rotation": turn}) for count in (1, 5, 40, 700) for turn in ("QUARTER", "ANY")),
    (7000, {"texture_size": (8192, 8192)}),
    (7000, {"mode": "STRIP", "texture_size": (8192, 8192)}),
    (24, {"effort": "BALANCED"}),
    (12, {"effort": "BALANCED", "rotation": "ANY"}),
    (4, {"effort": "BEST", "rotation": "ANY"}),
    (24, {"rotation": "NONE", "alignment": 4, "seed": 7}),
    (24, {"rotation": "HALF", "texture_size": (4096, 300), "margin_px": 2.5, "border_px": 0}),
    (24, {"rotation": "ANY", "rotation_step": 17}),
    (24, {"attempts": 9, "grid_resolution": 200, "candidates": 2, "search_depth": 30}),
    (24, {"weight_area": 0.3, "weight_waste": 2, "weight_perimeter": 0.7, "weight_contact": 1.5}),
    *(
        (60, {"mode": mode, "orient": orient})
        for mode in ("SHAPE", "STRIP", "SPRITE")
        for orient in ("NONE", "AUTO", "HORIZONTAL", "VERTICAL")
    ),
    *(
        (60, {"mode": "STRIP", "strip_method": method})
        for method in ("NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST")
    ),
]
# Options, for the meshes of `asset`.
PRODUCTION: list[dict[str, Any]] = [
    *({"stacks": stacks} for stacks in ("SEPARATE", "KEEP", "OVERLAPPING", "SIMILAR")),
    {"stacks": "SIMILAR", "similar_tolerance": 0.1, "stack_offset": 1, "allow_flip": True, "rotation": "ANY"},
    {"keep_pinned": True, "rotation": "ANY"},
    {"keep_pinned": True, "mode": "STRIP"},
    *({"avoid": avoid} for avoid in ("NONE", "VISIBLE", "ALL")),
    {"average_scale": True, "scale_mode": "FIT"},
    {"scale_mode": "KEEP", "snap_to_pixels": True},
    {"scale_mode": "DENSITY", "texel_density": 1500, "tiles": 0},
    {"tiles": 3, "first_tile": 1012, "tiles_per_row": 2},
    *({"group_by": by} for by in ("AUTO", "NONE", "OBJECT", "MATERIAL", "COLLECTION", "TILE", "ATTRIBUTE")),
    *({"group_by": "MATERIAL", "group_layout": layout} for layout in ("TILES", "TEXTURE_SETS", "REGIONS")),
    {"group_by": "MATERIAL", "shared_scale": False},
    {"target_box": (0.1, 0.25, 0.9, 0.75), "mip_levels": 3},
    {"block_align": True},
]


def stars(count: int) -> Mesh:
    """Ragged islands of mixed sizes, each a fan of triangles, in rows."""
    draw = random.Random(count).random
    side = next(side for side in range(1, count + 1) if side * side >= count)
    points = []
    for island in range(count):
        x, y = island % side + 0.5, island // side + 0.5
        wide, high = ((0.15 + 0.85 * draw() * draw()) / 9 for _ in range(2))
        for dx, dy in _RIM:
            reach = 0.4 + 0.6 * draw()
            points.append((x + dx * wide * reach, y + dy * high * reach))
        points.append((x, y))
    fan = np.array([(len(_RIM), at, (at + 1) % len(_RIM)) for at in range(len(_RIM))])
    triangles = fan + (len(_RIM) + 1) * np.arange(count)[:, None, None]
    uv = (np.array(points) / side).astype(np.float32)
    return {"name": "stars", "uv": uv, "triangles": triangles.reshape(-1, 3).astype(np.uint32)}


def asset() -> list[Mesh]:
    """Two meshes whose islands lie on each other, with every mark that an artist can set."""
    mesh = stars(16)
    island = np.arange(len(mesh["triangles"])) // len(_RIM)
    uv = mesh["uv"]
    mesh |= {
        "positions": np.column_stack([uv, uv[:, 0] * uv[:, 1]]),
        "to_metres": np.array([2, 0.5, 0, 0, 1, 0, 0, 0, 3], np.float32),
        "selected": island % 7 != 6,
        "hidden": island == 13,
        "pinned": np.arange(len(uv)) == 0,
        "locked": island == 2,
        "weights": np.where(island == 3, 1.5, 1).astype(np.float32),
        "groups": (island % 3).astype(np.uint32),
        "group_table": [{"name": name} for name in ("bark", "leaf", "root")],
    }
    return [mesh, mesh | {"name": "copy", "pinned": None}]


def results() -> Iterator[tuple[str, Any]]:
    for count, options in PACKS:
        yield f"pack {count} islands, {options}", _native.pack_meshes([stars(count)], USUAL | options)
    for options in PRODUCTION:
        yield f"pack an asset, {options}", _native.pack_meshes(asset(), USUAL | options)
    yield "check an asset", _native.check_meshes(asset(), {"margin_px": 60})
    yield from _redrawn()


def _redrawn() -> Iterator[tuple[str, Any]]:
    mesh = asset()[0]
    uv, triangles = mesh["uv"], mesh["triangles"]
    new_uv = skerry.pack(uv, triangles, **USUAL, rotation="ANY").uv
    surface = {"positions": mesh["positions"], "normals": np.tile([0.0, 0.0, 1.0], (len(uv), 1))}
    noise = np.frombuffer(random.Random(0).randbytes(96 * 96 * 4), np.uint8).reshape(96, 96, 4)
    for image in (noise, noise * np.uint16(257), noise / np.float32(255)):
        for content in ("COLOR", "DATA", "NORMAL"):
            drawn = skerry.carry_texture(image, uv, new_uv, triangles, content=content, **surface)
            yield f"redraw {content} in {image.dtype}", drawn.tobytes()


def digest(result: Any) -> str:
    """Of every array and figure in a result, but the time that it took."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items() if key != "seconds"}
        return value

    text = json.dumps(plain(result), sort_keys=True, default=lambda array: bytes(array).hex())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


if __name__ == "__main__":
    digests = {case: digest(result) for case, result in results()}
    record = {"system": f"{platform.system()} {platform.machine()}", "digests": digests}
    Path(sys.argv[1]).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
