"""What a file holds, in terms that do not depend on its format or on the order of its parts."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from ..formats.corners import Array, face_keys

_MOST_UV_MAPS = 8  # that a mesh has in Blender


class Kind(NamedTuple):
    one: str
    many: str
    before_names: str = ":"


MESHES = Kind("mesh", "meshes")
TRIANGLES = Kind("triangle", "triangles", ", in")
UV_MAPS = Kind("UV map", "UV maps", ", in")
MATERIALS = Kind("material", "materials")
COLOUR_TEXTURES = Kind("base colour texture", "base colour textures")
NORMAL_TEXTURES = Kind("normal map", "normal maps")
TEXTURES = Kind("texture", "textures")
ANIMATIONS = Kind("animation", "animations")
CHANNELS = Kind("animated property", "animated properties", ", in")

# The excuses: losses that docs/formats.md lists. Each goes around the noun of a kind.
DOUBLED = "doubled or degenerate {}"
UNSHOWN = "{} that the scene does not show"
UNHELD = "{} that it cannot keep"


class Item(NamedTuple):
    kind: Kind
    name: str
    amount: int = 1
    excuse: str = ""  # why Blender may lose it when it rebuilds the file


@dataclass
class Inventory:
    file: Path
    staged: dict[Path, Path] = field(default_factory=dict)  # side files, by the place where each will be
    reader: str = ""  # only the inventories of one reader count materials and animations alike
    items: list[Item] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)  # images that are missing, or cut short
    damage: str = ""  # what Blender overlooks in an input, but no output may have
    _whole_files: dict[Path, bool] = field(default_factory=dict)

    def add(self, kind: Kind, name: str, amount: int = 1, excuse: str = "") -> None:
        if amount:
            self.items.append(Item(kind, name, amount, excuse))

    def add_mesh(self, name: str, triangles: int, doubled: int, uv_maps: int, excuse: str = "") -> None:
        """Once for each place where it is shown. `doubled` counts those that Blender may drop."""
        if not triangles:
            return
        self.add(TRIANGLES, name, triangles - doubled, excuse)
        self.add(TRIANGLES, name, doubled, excuse or DOUBLED)
        excuse = excuse or (DOUBLED if doubled == triangles else "")
        self.add(MESHES, name, 1, excuse)
        self.add(UV_MAPS, name, min(uv_maps, _MOST_UV_MAPS), excuse)
        self.add(UV_MAPS, name, max(uv_maps - _MOST_UV_MAPS, 0), excuse or UNHELD)

    def add_texture(self, kind: Kind, path: str, is_whole: bool, excuse: str = "") -> None:
        """Once for each use in a material."""
        name = PureWindowsPath(path).name
        self.add(kind, name, 1, excuse)
        if not is_whole:
            self.unreadable.add(name)

    def located(self, path: str | Path) -> Path:
        """Where the file is now that the model refers to by this path."""
        absolute = Path(os.path.normpath(self.file.parent / path))
        return self.staged.get(absolute, absolute)

    def has_image(self, path: str | Path) -> bool:
        """Whether its file is whole, or those of all its tiles."""
        file = self.located(path)
        files = [file]
        if "<UDIM>" in file.name or "<UVTILE>" in file.name:
            near = [*file.parent.glob("*"), *(each for each in self.staged if each.parent == file.parent)]
            files = [self.located(each) for each in near if names_image(file.name, each.name)]
        return bool(files) and all(map(self._is_whole, files))

    def _is_whole(self, file: Path) -> bool:
        if file not in self._whole_files:
            try:
                self._whole_files[file] = is_whole_image(file.read_bytes())
            except (OSError, ValueError):
                self._whole_files[file] = False
        return self._whole_files[file]


def names_image(pattern: str, name: str) -> bool:
    tiles = re.escape(pattern).replace("<UDIM>", r"\d{4}").replace("<UVTILE>", r"u\d+_v\d+")
    return re.fullmatch(tiles, name) is not None


def is_whole_image(data: bytes) -> bool:
    """By the end marks of the kinds that exporters write. Decoding would cost more than the pack."""
    if data.startswith(b"\x89PNG"):
        return data.rfind(b"IEND\xaeB`\x82") > 0
    if data.startswith(b"\xff\xd8"):
        return data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda")  # the end, after the last scan
    if data.startswith(b"RIFF"):
        return len(data) >= 8 + int.from_bytes(data[4:8], "little")
    return bool(data) and not data.startswith(b"version https://git-lfs")


def count_triangles(sizes: Array, vertices: Array) -> tuple[int, int]:
    """All of them, and those of faces that have an earlier face's vertices, or one vertex twice."""
    faces = np.repeat(np.arange(len(sizes)), sizes)
    if len(faces) != len(vertices):
        return 0, 0  # no program can tell what these faces are
    is_doubled = np.ones(len(sizes), bool)
    is_doubled[np.unique(face_keys(faces, vertices, len(sizes)), return_index=True)[1]] = False
    corners = np.sort((faces.astype(np.int64) << 32) + vertices.clip(0))
    is_doubled[corners[1:][corners[1:] == corners[:-1]] >> 32] = True
    triangles = (sizes - 2).clip(0)
    return int(triangles.sum()), int(triangles[is_doubled].sum())
