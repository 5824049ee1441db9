"""Reads an OBJ file line by line, and refuses a face that Blender would drop in silence."""

import io
import itertools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...errors import FileError
from .. import obj_text
from ..formats.corners import Array
from .inventory import (
    COLOUR_TEXTURES,
    MATERIALS,
    NORMAL_TEXTURES,
    TEXTURES,
    UNHELD,
    Inventory,
    count_triangles,
)

_LISTS = {b"v": "vertex", b"vt": "UV", b"vn": "normal"}
_LEFT_OUT, _NO_NUMBER = 1 << 60, 1 << 61  # beyond any index
_MOST_DIGITS = 18
_KINDS = {b"map_Kd": COLOUR_TEXTURES} | dict.fromkeys((b"map_Bump", b"map_bump", b"bump"), NORMAL_TEXTURES)


@dataclass
class _Lines:
    """The faces as they are written."""

    starts: dict[int, str]  # each mesh's name, by its first face
    faces: list[bytes] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # for each face: its line, and each list's length there
    lengths: dict[bytes, int] = field(default_factory=lambda: dict.fromkeys(_LISTS, 0))
    materials: set[bytes] = field(default_factory=set)  # that a face uses


class _Numbers(dict[bytes, int]):
    """Indices repeat, so each is parsed once."""

    def __missing__(self, word: bytes) -> int:
        is_number = len(word) < _MOST_DIGITS and word[word.startswith((b"-", b"+")) :].isdigit()
        self[word] = int(word) if is_number else _NO_NUMBER if word else _LEFT_OUT
        return self[word]


def read(inventory: Inventory) -> None:
    inventory.reader = "OBJ"
    text, _ = obj_text.plain(inventory.file)
    if not text.endswith(b"\n"):
        inventory.damage = "it is cut short"
    lines = _split(text, inventory.file.stem)
    sizes, vertices, has_uv = _corners(lines)
    offsets = np.concatenate([[0], sizes.cumsum()])
    for first, end in itertools.pairwise([*lines.starts, len(sizes)]):
        own = slice(offsets[first], offsets[end])
        counts = count_triangles(sizes[first:end], vertices[own])
        inventory.add_mesh(lines.starts[first], *counts, int(has_uv[own].any()))
    materials = lines.materials - {b"", b"(null)"}
    for name in materials:
        inventory.add(MATERIALS, name.decode())
    if undefined := materials - _read_libraries(inventory, text, materials):
        inventory.damage = f'its material "{min(undefined).decode()}" is missing or cut short'


def _split(text: bytes, stem: str) -> _Lines:
    starts_mesh = b"o" if obj_text.has(text, b"o") else b"g"
    lines, material, line = _Lines({0: stem}), b"", b""
    for number, part in enumerate(io.BytesIO(text), 1):
        line += part.rstrip()
        if line.endswith(b"\\"):
            line = line[:-1] + b" "
            continue
        words, line = line.split(None, 1), b""
        if len(words) < 2:
            continue
        keyword, rest = words
        if keyword in _LISTS:
            lines.lengths[keyword] += 1
        elif keyword == b"f":
            lines.faces.append(rest.partition(b"#")[0])
            lines.places += (number, *lines.lengths.values())
            lines.materials.add(material)
        elif keyword == starts_mesh:
            lines.starts[len(lines.faces)] = rest.decode()
        elif keyword == b"usemtl":
            material = rest
    return lines


def _corners(lines: _Lines) -> tuple[Array, Array, Array]:
    """Each face's size, and each corner's vertex and whether it has a UV."""
    sizes = np.array([len(face.split()) for face in lines.faces], int)
    fields = ((corner + b"//").split(b"/")[:3] for face in lines.faces for corner in face.split())
    numbers = map(_Numbers().__getitem__, itertools.chain.from_iterable(fields))
    indices = np.fromiter(numbers, np.int64).reshape(-1, 3)
    places = np.array(lines.places, int).reshape(-1, 4).repeat(sizes, axis=0)
    # Blender looks up UVs and normals later if it has none so far, and never if the file has none.
    known = np.where(places[:, 1:] > 0, places[:, 1:], [0, lines.lengths[b"vt"], lines.lengths[b"vn"]])
    is_read = ((indices != _LEFT_OUT) & (known > 0)) | [True, False, False]
    for corner, column in np.argwhere(is_read & ((indices == 0) | (abs(indices) > known)))[:1]:
        face, index = f"the face on line {places[corner, 0]}", indices[corner, column]
        noun = list(_LISTS.values())[column]
        if index in {_LEFT_OUT, _NO_NUMBER}:
            raise FileError(f"{face} has a {noun} index that is no number")
        raise FileError(
            f"{face} uses {noun} {index}, which is out of range: "
            f"there are {known[corner, column]:,} by then, numbered from 1"
        )
    return sizes, np.where(indices > 0, indices, known + 1 + indices)[:, 0], is_read[:, 1]


def _read_libraries(inventory: Inventory, text: bytes, used: set[bytes]) -> set[bytes]:
    """Returns the materials that are defined whole."""
    seen, whole = set(), set()

    def exists(path: Path) -> bool:
        return os.path.isfile(inventory.located(path))  # noqa: PTH113 (it never raises)

    for library in filter(exists, obj_text.libraries(text, inventory.file, exists)):
        file = inventory.located(library)
        _, *parts = re.split(rb"(?m)^[ \t]*newmtl[ \t]+([^\r\n]*\S)", obj_text.plain(file)[0])
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            if name in seen or name not in used:
                continue
            seen.add(name)
            if body.endswith(b"\n") and obj_text.has(body, b"illum|d"):  # as Blender writes each
                whole.add(name)
            paths = {
                _KINDS.get(each["role"], each["role"]): each["path"]
                for each in obj_text.TEXTURE.finditer(body)
            }
            for role, path in paths.items():
                image = obj_text.texture_file(path, library)
                kind, excuse = (TEXTURES, UNHELD) if isinstance(role, bytes) else (role, "")
                inventory.add_texture(kind, image.name, inventory.has_image(image), excuse)
    return whole
