"""What a host says of its paint: which faces read which image, and how.

UVs and images are as in Blender, with v = 0 at the bottom.
"""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from skerry import _native

from .tiles import FIRST_TILE

Array = NDArray[Any]
Size = tuple[int, int]
Affine = tuple[tuple[float, ...], ...]  # two rows of three
Options = Mapping[str, Any]

IDENTITY: Affine = ((1, 0, 0), (0, 1, 0))

_LARGEST_SOURCE = 2**24  # pixels to a unit of UV, so that it fits the library's integers
_Member = TypeVar("_Member", bound=Hashable)


@dataclass(frozen=True)
class Format:
    """What an image's texels hold."""

    bits: int  # 32 for floats
    channels: int  # 1, 3 or 4
    colour_space: str  # empty for whichever holds data
    alpha_mode: str
    is_data: bool
    is_half: bool = False  # whether floats are saved in 16 bits

    @property
    def srgb(self) -> bool:
        """Other curves are near enough to sRGB's to be blended through it."""
        name = self.colour_space.lower()
        return not (self.is_data or "lin" in name or name in {"acescg", "aces2065-1"})

    @property
    def straight(self) -> bool:
        return self.channels == 4 and self.alpha_mode == "STRAIGHT" and not self.is_data


class Pixels(Protocol):
    """An image that is open."""

    format: Format

    def texels(self, tile: int) -> _native.Texels: ...


@dataclass(frozen=True)
class Image:
    handle: Any  # what the host knows it by
    name: str = field(compare=False)
    sizes: Mapping[int, Size] = field(compare=False)  # by UDIM number
    open: Callable[[], Pixels] = field(compare=False)
    file: Callable[[], bytes] = field(compare=False)  # empty if it has none
    is_tiled: bool = field(default=False, compare=False)
    stays: bool = field(default=False, compare=False)  # something that is not packed needs it too
    keeps_format: bool = field(default=False, compare=False)  # whatever `image_format` says

    @property
    def size(self) -> Size:
        """Of its largest tile."""
        return max(self.sizes.values(), key=lambda size: size[0] * size[1])

    @property
    def texels(self) -> int:
        return sum(width * height for width, height in self.sizes.values())


@dataclass(frozen=True)
class Sampling:
    """An image, as a material reads it."""

    image: Image
    mapping: Affine
    extension: tuple[str, str]
    closest: bool
    green: int | None = None  # for a normal map: 1 if it points along V, and -1 if against it

    @property
    def pixels_per_uv(self) -> Size:
        to_pixels = np.array(self.mapping)[:, :2] * np.array(self.image.size)[:, None]
        along_u, along_v = np.linalg.norm(to_pixels, axis=0).round().clip(1, _LARGEST_SOURCE)
        return int(along_u), int(along_v)


@dataclass(eq=False)
class Look:
    """What one material reads through the packed UV map."""

    name: str
    material: Any
    images: dict[Any, Sampling] = field(default_factory=dict, kw_only=True)  # by the host's reader of each
    kin: list["Look"] = field(default_factory=list, kw_only=True)  # those that are measured with it

    @cached_property
    def lead(self) -> Sampling | None:
        """The largest image, in whose pixels islands are measured."""
        samplings = (sampling for look in self.kin or [self] for sampling in look.images.values())
        return max(samplings, key=lambda it: it.image.size[0] * it.image.size[1], default=None)


@dataclass(eq=False)
class Coat:
    """One of the library's meshes, and what it shows."""

    mesh: dict[str, Any]
    slots: Array  # by triangle
    looks: Mapping[int, list[Any]]  # by slot. Linked copies and variants give a slot several

    @property
    def selected(self) -> Array:
        return np.asarray(self.mesh.get("selected", np.ones(len(self.slots), np.bool_)))


@dataclass(frozen=True)
class Sheet:
    """What one set of new images covers: all that was packed, or one texture set."""

    name: str
    size: Size
    is_udim: bool  # whether its layout is anywhere but in the first tile

    @staticmethod
    def all(report: Mapping[str, Any], options: Options) -> list["Sheet"]:
        sets = report["groups"] if options["group_layout"] == "TEXTURE_SETS" else []
        return [
            Sheet(each.get("name", ""), tuple(each["texture_size"]), each["tiles"] != [FIRST_TILE])
            for each in sets or [report]
        ]


def new_triangles(result: Mapping[str, Any], number: int, mesh: Mapping[str, Any]) -> Array:
    """Of the library's mesh of this number, as rows of indices of its new UVs. A cut may have added some."""
    split = result["splits"][number]
    triangles: Array = np.frombuffer(split[0], np.uint32) if split else mesh["triangles"]
    return triangles.reshape(-1, 3)


def sheets_of_islands(result: Mapping[str, Any], options: Options) -> Array:
    """The number of each packed island's sheet."""
    if options["group_layout"] == "TEXTURE_SETS" and result["report"]["groups"]:
        return np.frombuffer(result["island_groups"], np.uint32)
    return np.zeros(len(np.frombuffer(result["transforms"], np.float64)) // 6, np.uint32)


@dataclass(eq=False)
class Moved:
    """A mesh, before and after."""

    old_uv: Array
    new_uv: Array
    triangles: Array
    islands: Array  # by triangle

    def surface(self) -> tuple[Array, Array]:
        """Each corner's position and normal. A normal of zero is its triangle's own."""
        raise NotImplementedError

    def tangents(self, mapping: Affine) -> tuple[Array, Array] | None:
        """Those of a normal map with this mapping, before and after, unless they are just the UVs'."""
        return None


Faces = dict[Moved, Array]  # a bool for each triangle
Uses = Mapping[tuple[Any, int], Faces]  # each look, on each sheet that has it


def add(faces: Faces, more: Faces) -> None:
    for mesh, triangles in more.items():
        faces[mesh] = faces.get(mesh, False) | triangles


def are_texture_sets(options: Options) -> bool:
    """Of groups that the host names. The library finds the other kinds itself."""
    is_named = options["group_by"] in {"OBJECT", "MATERIAL", "COLLECTION", "ATTRIBUTE"}
    return is_named and options["group_layout"] == "TEXTURE_SETS"


def families(ties: Iterable[Iterable[_Member]]) -> dict[_Member, int]:
    """A number for each member, which it shares with all that a chain of ties leads to."""
    parents: dict[_Member, _Member] = {}

    def root(member: _Member) -> _Member:
        while (parent := parents.setdefault(member, member)) != member:
            parents[member] = member = parents[parent]
        return member

    for tie in map(list, ties):
        for member in tie:
            parents[root(member)] = root(tie[0])
    numbers: dict[_Member, int] = {}
    return {member: numbers.setdefault(root(member), len(numbers)) for member in list(parents)}


def numbered(names: Iterable[str]) -> list[str]:
    """With a number on each that repeats, as in Blender."""
    found: dict[str, None] = {}
    counters: dict[str, Iterator[int]] = {}
    for name in names:
        later = (f"{name}.{number:03}" for number in counters.setdefault(name, itertools.count(1)))
        found[next(each for each in itertools.chain([name], later) if each not in found)] = None
    return list(found)
