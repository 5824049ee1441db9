"""Inputs that can make a packer quadratic, each at any size."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = dict[str, Any]

_TRIANGLE = np.array([(0, 0), (1, 0.2), (0.3, 1)])


def _random() -> np.random.Generator:
    return np.random.default_rng(0)


def _islands(corners: Array, triangles: Array | None = None) -> Arguments:
    """`corners` has one row for each island, and all have the same `triangles`: by default, a fan."""
    count, each, _ = corners.shape
    if triangles is None:
        triangles = np.array([(0, at, at + 1) for at in range(1, each - 1)])
    starts = each * np.arange(count)[:, None, None]
    return {"uv": corners.reshape(-1, 2), "triangles": (triangles + starts).reshape(-1, 3)}


def _bands(one_side: Array, other_side: Array) -> Arguments:
    """An island between each two lines of points."""
    corners = np.stack([one_side, other_side], axis=2).reshape(len(one_side), -1, 2)
    steps = 2 * np.arange(one_side.shape[1] - 1)[:, None, None]
    return _islands(corners, (steps + np.array([(0, 1, 3), (0, 3, 2)])).reshape(-1, 3))


def _joined(first: Arguments, second: Arguments) -> Arguments:
    triangles = [first["triangles"], second["triangles"] + len(first["uv"])]
    return {"uv": np.vstack([first["uv"], second["uv"]]), "triangles": np.vstack(triangles)}


def _polar(radii: Array, turns: Array) -> Array:
    return np.stack([radii * np.cos(2 * np.pi * turns), radii * np.sin(2 * np.pi * turns)], axis=-1)


def _in_grid(corners: Array) -> Array:
    """Each island, from within a unit square, in a cell of its own."""
    side = int(np.ceil(len(corners) ** 0.5))
    placed: Array = (np.stack(np.divmod(np.arange(len(corners)), side), axis=1)[:, None] + corners) / side
    return placed


def _noise(count: int) -> Array:
    return _random().uniform(-1, 1, (count, 3, 2))


def apart(count: int) -> Arguments:
    return _islands(_in_grid(0.25 + _TRIANGLE / 2 + _noise(count) / 10))


def pile_of_near_copies(count: int) -> Arguments:
    return _islands(0.1 + _TRIANGLE / 2 + _noise(count) * 5e-5) | {"stacks": "KEEP"}


def pile_of_unlike_shapes(count: int) -> Arguments:
    return _islands(0.2 + _TRIANGLE / 2 + _noise(count) / 10) | {"stacks": "OVERLAPPING"}


def slivers(count: int) -> Arguments:
    """Parallel, at 45 degrees, so that all their boxes overlap."""
    width = 0.2 / count
    sliver = np.array([(0.05, 0.1), (0.05 + width, 0.1), (0.55 + width, 0.6), (0.55, 0.6)])
    along = np.arange(count)[:, None, None] * np.array([2 * width, 0])
    return _islands(sliver + along) | {"texture_size": (32768, 32768), "margin_px": 0.05}


def random_island(count: int) -> Arguments:
    """A strip of triangles, with each corner anywhere."""
    return _joined(_bands(*_random().random((2, 1, count // 2 + 1, 2))), apart(20))


def near_discs(count: int) -> Arguments:
    radii = 0.4 * _random().uniform(0.97, 1.03, (count, 32))
    discs = _islands(_in_grid(0.5 + _polar(radii, np.arange(32) / 32)))
    return discs | {"stacks": "SIMILAR", "rotation": "ANY"}


def too_dense(count: int) -> Arguments:
    """It is refused, with advice."""
    mesh = apart(count)
    positions = np.pad(mesh["uv"], ((0, 0), (0, 1)))
    return mesh | {"positions": positions, "scale_mode": "DENSITY", "texel_density": 12_000}


def groups(count: int) -> Arguments:
    return apart(5 * count) | {"groups": np.arange(5 * count) // 5, "group_layout": "REGIONS"}


def nested_rings(count: int) -> Arguments:
    inner = 0.05 + 0.4 * np.arange(count)[:, None] / count
    turns = np.arange(33) % 32 / 32
    return _bands(*(0.5 + _polar(radii, turns) for radii in (inner, inner + 0.2 / count)))


def combs(count: int) -> Arguments:
    """Two of `count` teeth each, which mesh."""
    across = 0.1 + 0.8 * np.arange(2 * count + 1) / (2 * count + 1)
    zigzag = np.column_stack([across, 0.2 + 0.6 * (np.arange(len(across)) % 2)])
    up, level = np.array([0, 1]), zigzag * (1, 0)
    lines = [level + 0.1 * up, zigzag - 0.09 * up, zigzag + 0.09 * up, level + 0.9 * up]
    return _bands(np.array(lines[::2]), np.array(lines[1::2]))


def spirals(count: int) -> Arguments:
    """Two of `count` turns each, wound into each other."""
    turns = np.arange(32 * count + 1) / 32
    inner = 0.05 + 0.4 * (turns + np.array([[0], [0.5]])) / (count + 1)
    return _bands(*(0.5 + _polar(radii, turns) for radii in (inner, inner + 0.1 / count))) | {
        "margin_px": 0.05
    }


class OddShape(NamedTuple):
    make: Callable[[int], Arguments]
    size: int


ALL = {
    make.__name__: OddShape(make, count)
    for make, count in [
        (apart, 3_000),
        (pile_of_near_copies, 3_000),
        (pile_of_unlike_shapes, 3_000),
        (slivers, 600),
        (random_island, 2_000),
        (near_discs, 200),
        (too_dense, 3_000),
        (groups, 100),
        (nested_rings, 200),
        (combs, 2_000),
        (spirals, 100),
    ]
}
