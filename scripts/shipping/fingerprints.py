#!/usr/bin/env python3
"""Pack generated cases with the importable `skerry`, and compare the layouts with the committed digests.

It builds nothing and needs only numpy, to run under any system's Python. The cases are made with
arithmetic that every system rounds alike, so no sine and no power appears here.
"""

import argparse
import hashlib
import json
import platform
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import skerry
from skerry import _native

COMMITTED = Path(__file__).with_name("layout_digests.json")
HOW_TO_REWRITE = "If that is meant, run scripts/shipping/write_digests.py, and say why in the commit"

Mesh = dict[str, Any]
_RIM = [(4, 0), (3, 2), (1, 4), (-1, 4), (-3, 3), (-4, 0), (-3, -3), (0, -4), (3, -3)]
USUAL: dict[str, Any] = {
    "texture_size": (1024, 1024),
    "margin_px": 4,
    "border_px": 2,
    "effort": "FAST",
    "device": "CPU",
}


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


def _islands(mesh: Mesh) -> tuple[Any, Any]:
    """The island of each corner of `stars`, and of each triangle."""
    return np.arange(len(mesh["uv"])) // (len(_RIM) + 1), np.arange(len(mesh["triangles"])) // len(_RIM)


def loose(count: int) -> list[Mesh]:
    return [stars(count)]


def pinned(count: int) -> list[Mesh]:
    """Every third island has pins, and none overlaps, so the input is a layout to beat."""
    mesh = stars(count)
    return [mesh | {"pinned": _islands(mesh)[0] % 3 == 0}]


def heaped(count: int) -> list[Mesh]:
    """As `pinned`, with a copy over it that has no pins, so only a search can find a layout."""
    return [*pinned(count), stars(count) | {"name": "copy"}]


def mirrored(count: int) -> list[Mesh]:
    """One mesh, in which every other island has a copy on it that is wound the other way."""
    mesh = stars(count)
    halves = mesh["triangles"][_islands(mesh)[1] % 2 == 0, ::-1] + np.uint32(len(mesh["uv"]))
    return [mesh | {"uv": np.vstack([mesh["uv"]] * 2), "triangles": np.vstack([mesh["triangles"], halves])}]


def folded(count: int) -> list[Mesh]:
    """In each island, one corner of the rim lies across the middle."""
    mesh = stars(count)
    islands = mesh["uv"].reshape(count, -1, 2)
    islands[:, 1] = (islands[:, 0] + islands[:, 6]) / 2
    return [mesh]


def copies(count: int) -> list[Mesh]:
    """Each island has a copy: in turn on it, overlapping it, and far from it."""
    mesh = stars(count)
    shift = np.array([0, 0.01, 1], np.float32)[_islands(mesh)[0] % 3, None]
    return [mesh, mesh | {"name": "copy", "uv": mesh["uv"] + shift}]


def grouped(count: int) -> list[Mesh]:
    """Three unequal groups, of which one names its tiles, and one has a texture size."""
    mesh = stars(count)
    table = [{"name": "bark", "tiles": [1004, 1005]}, {"name": "leaf", "texture_size": (512, 256)}]
    groups = (_islands(mesh)[1] % 4 % 3).astype(np.uint32)
    return [mesh | {"groups": groups, "group_table": [*table, {"name": "root"}]}]


def udim(count: int) -> list[Mesh]:
    """Islands in two tiles of a UDIM material."""
    mesh = stars(count)
    mesh["uv"][:, 0] += _islands(mesh)[0] % 2
    return [mesh | {"tiled": np.ones(len(mesh["triangles"]), np.bool_)}]


def asset(count: int) -> list[Mesh]:
    """Two meshes whose islands lie on each other, with every mark that an artist can set."""
    mesh = stars(count)
    island = _islands(mesh)[1]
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


class Case(NamedTuple):
    meshes: Callable[[int], list[Mesh]]
    islands: int
    options: dict[str, Any]

    @property
    def name(self) -> str:
        options = (f"{name}={value}".replace(" ", "") for name, value in self.options.items())
        return " ".join([self.meshes.__name__, str(self.islands), *options])

    def pack(self, device: str = "CPU") -> Any:
        return _native.pack_meshes(self.meshes(self.islands), USUAL | self.options | {"device": device})


def _case(meshes: Callable[[int], list[Mesh]], islands: int, **options: Any) -> Case:
    return Case(meshes, islands, options)


_MODES = ("SHAPE", "STRIP", "SPRITE")
_LARGE = (8192, 8192)
_CORNER = (0, 0, 0.3, 0.3)  # so tight that boxes alone do not settle a fixed scale
CASES = [
    *(_case(loose, count, rotation=turn) for count in (1, 5, 40, 700) for turn in ("QUARTER", "ANY")),
    _case(loose, 24, effort="BALANCED"),
    _case(loose, 12, effort="BALANCED", rotation="ANY"),
    _case(loose, 50, effort="BALANCED", rotation="NONE"),
    _case(loose, 4, effort="BEST", rotation="ANY"),
    _case(loose, 3, effort="MAX", rounds=2, attempts=4),
    _case(loose, 24, rotation="NONE", alignment=4, seed=7),
    _case(loose, 24, rotation="HALF", texture_size=(4096, 300), margin_px=2.5, border_px=0),
    _case(loose, 24, rotation="ANY", rotation_step=17),
    _case(loose, 24, attempts=9, grid_resolution=200, candidates=2, search_depth=30),
    _case(loose, 24, weight_area=0.3, weight_waste=2, weight_perimeter=0.7, weight_contact=1.5),
    _case(loose, 20, allow_flip=True, rotation="NONE"),
    _case(loose, 20, allow_flip=True, rotation="ANY"),
    *(
        _case(loose, 60, mode=mode, orient=orient)
        for mode in _MODES
        for orient in ("NONE", "AUTO", "HORIZONTAL", "VERTICAL")
    ),
    *(
        _case(loose, 20, mode="STRIP", strip_method=method)
        for method in ("NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST")
    ),
    # Crowds
    *(_case(loose, 7000, mode=mode, texture_size=_LARGE) for mode in _MODES),
    _case(loose, 6100, effort="BALANCED", texture_size=_LARGE),
    _case(loose, 6100, scale_mode="KEEP", texture_size=_LARGE),
    # Pins
    *(_case(meshes, 30, keep_pinned=True, mode=mode) for meshes in (pinned, heaped) for mode in _MODES),
    *(_case(heaped, 12, keep_pinned=True, mode=mode, effort="BALANCED") for mode in _MODES),
    _case(pinned, 18, keep_pinned=True, effort="BALANCED", rotation="ANY"),
    _case(heaped, 4, keep_pinned=True, effort="MAX", rounds=2, attempts=4),
    _case(heaped, 200, keep_pinned=True, allow_flip=True),
    *(_case(heaped, 30, keep_pinned=True, mode=mode, tiles=2) for mode in _MODES),
    # Fixed scales
    *(
        _case(
            heaped, 30, keep_pinned=True, mode=mode, scale_mode="KEEP", tiles=0, target_box=(0, 0, 0.45, 0.45)
        )
        for mode in _MODES
    ),
    *(_case(heaped, 30, mode=mode, scale_mode="KEEP", tiles=0, target_box=_CORNER) for mode in _MODES),
    _case(heaped, 20, scale_mode="KEEP", effort="BALANCED", tiles=0, target_box=_CORNER),
    _case(heaped, 30, scale_mode="KEEP", snap_to_pixels=True, tiles=0, target_box=_CORNER),
    _case(heaped, 30, scale_mode="KEEP", target_box=(0, 0, 0.41, 0.41)),
    _case(asset, 16, scale_mode="KEEP", snap_to_pixels=True),
    _case(asset, 16, scale_mode="DENSITY", texel_density=1500, tiles=0),
    # Late changes: with room to spare, and with little
    _case(heaped, 30, keep_layout=True, rotation="ANY"),
    _case(loose, 36, keep_layout=True, target_box=(0, 0, 0.25, 0.25)),
    # Tiles and groups
    *(_case(loose, 45, mode=mode, tiles=3) for mode in _MODES),
    _case(loose, 16, effort="BALANCED", tiles=2),
    _case(asset, 16, tiles=3, first_tile=1012, tiles_per_row=2),
    _case(udim, 24, group_by="AUTO"),
    _case(udim, 24, group_by="NONE"),
    _case(udim, 24, group_by="TILE", group_layout="REGIONS"),
    _case(asset, 16, group_by="OBJECT", group_layout="TILES"),
    _case(asset, 16, group_by="MATERIAL", group_layout="TEXTURE_SETS"),
    _case(asset, 16, group_by="COLLECTION", shared_scale=False),
    *(_case(asset, 16, group_by="MATERIAL", group_layout="REGIONS", mode=mode) for mode in _MODES),
    _case(asset, 16, group_by="MATERIAL", group_layout="REGIONS", scale_mode="KEEP"),
    _case(grouped, 32, group_by="ATTRIBUTE"),
    _case(grouped, 32, group_by="MATERIAL", group_layout="TEXTURE_SETS", texture_size=(0, 0)),
    # Stacks, marks and margins
    *(_case(copies, 12, stacks=stacks) for stacks in ("SEPARATE", "KEEP", "OVERLAPPING", "SIMILAR")),
    _case(
        copies, 12, stacks="SIMILAR", similar_tolerance=0.1, stack_offset=1, allow_flip=True, rotation="ANY"
    ),
    _case(asset, 16, stacks="KEEP"),
    _case(mirrored, 12, stacks="AUTO"),
    _case(loose, 3, max_new_seams=0.4, rotation="ANY"),
    _case(folded, 6, cut_folds=True, max_new_seams=0.3),
    _case(asset, 16, orient="WORLD"),
    _case(asset, 16, keep_pinned=True, rotation="ANY"),
    _case(asset, 16, keep_pinned=True, mode="STRIP", avoid="NONE"),
    *(_case(asset, 16, avoid=avoid) for avoid in ("VISIBLE", "ALL")),
    _case(asset, 16, average_scale=True, scale_mode="FIT"),
    _case(asset, 16, target_box=(0.1, 0.25, 0.9, 0.75), mip_levels=3),
    _case(asset, 16, block_align=True),
]


def results() -> Iterator[tuple[str, Any]]:
    """All that systems must agree on: whole packs, a check and redrawn textures."""
    for case in CASES:
        yield f"pack {case.name}", case.pack()
    yield "check an asset", _native.check_meshes(asset(16), {"margin_px": 60})
    yield from _redrawn()


def _redrawn() -> Iterator[tuple[str, Any]]:
    mesh = asset(16)[0]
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


def layout_digest(packed: Any) -> str:
    """Of the new UVs alone, since the report's keys and wording may grow."""
    return digest(packed["uv"])


def committed() -> dict[str, str]:
    return dict(json.loads(COMMITTED.read_bytes()))


def _write(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8", newline="\n")


def _compare(cases: list[Case], device: str) -> dict[str, str]:
    """Prints a line for each case as it ends, and returns the digests."""
    expected, found = committed(), {}
    for case in cases:
        started = time.perf_counter()
        try:
            packed = case.pack(device)
        except skerry.PackError as error:
            sys.exit(f"{case.name} was refused: {error}")
        found[case.name] = layout_digest(packed)
        verdict = "same" if found[case.name] == expected.get(case.name) else "DIFFERENT"
        seconds = time.perf_counter() - started
        print(f"{verdict:10}{seconds:6.2f} s on {packed['report']['device']:5}{case.name}", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="the cases whose names match this")
    parser.add_argument("--device", type=str.upper, choices=("CPU", "CUDA", "AUTO"), default="CPU")
    writing = parser.add_mutually_exclusive_group()
    writing.add_argument("--rewrite", action="store_true", help="replace the committed digests")
    writing.add_argument("--record", type=Path, metavar="FILE", help="write a record for compare_systems.py")
    asked = parser.parse_args()
    if (asked.rewrite or asked.record) and (asked.only or asked.device != "CPU"):
        parser.error("digests are written for all cases, on the CPU")
    if asked.record:
        digests = {case: digest(result) for case, result in results()}
        _write(asked.record, {"system": f"{platform.system()} {platform.machine()}", "digests": digests})
        return
    try:
        cases = [case for case in CASES if re.search(asked.only, case.name)]
    except re.error as error:
        parser.error(f"{asked.only} is not a regular expression: {error}")
    if not cases:
        parser.error(f"no case matches {asked.only}")

    found = _compare(cases, asked.device)
    differing = len(found.items() - committed().items())
    print(f"{differing} of {len(found)} layouts differ, with {Path(skerry.__file__).parent}")
    if asked.rewrite:
        _write(COMMITTED, found)
    elif differing:
        sys.exit(HOW_TO_REWRITE)


if __name__ == "__main__":
    main()
