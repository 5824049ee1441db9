"""Reads an OBJ file line by line, and refuses a face that other programs would drop in silence."""

import io
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skerry._paint.model import Array

from . import obj_text
from .errors import FileError

_LISTS = {b"v": "vertex", b"vt": "UV", b"vn": "normal"}
_LEFT_OUT, _NO_NUMBER = 1 << 60, 1 << 61  # beyond any index
_MOST_DIGITS = 18


@dataclass
class Statements:
    """The faces, and the polylines, which may have UVs too. Indices count from 0, and -1 is none."""

    lines: list[bytes]  # as they are written, each with those that continue it
    places: dict[bytes, list[int]]  # the line of each v, vt and vn
    object_names: list[str]
    material_names: list[bytes]
    # By statement:
    statements: Array  # its line
    is_face: Array
    objects: Array
    materials: Array
    uvs_by_then: Array
    sizes: Array
    starts: Array
    # By corner:
    statement_of: Array
    vertices: Array
    uvs: Array
    normals: Array

    def numbers(self, keyword: bytes, width: int) -> Array:
        """The first few of each line of a list. Those that are left out are 0."""
        rows = []
        for place in self.places[keyword]:
            words = _joined(self.lines[place]).partition(b"#")[0].split()[1 : width + 1]
            try:
                rows.append([*map(float, words), 0, 0, 0][:width])
            except ValueError:
                number = _line_number(self.lines, place)
                raise FileError(
                    f"the {_LISTS[keyword]} on line {number} has a value that is no number"
                ) from None
        with np.errstate(over="ignore"):  # the library refuses the infinity, and names its face
            return np.array(rows, np.float32).reshape(-1, width)


class _Numbers(dict[bytes, int]):
    """Indices repeat, so each is parsed once."""

    def __missing__(self, word: bytes) -> int:
        is_number = len(word) < _MOST_DIGITS and word[word.startswith((b"-", b"+")) :].isdigit()
        self[word] = int(word) if is_number else _NO_NUMBER if word else _LEFT_OUT
        return self[word]


def read(text: bytes, stem: str) -> Statements:
    """Faces before any name belong to the object `stem`. Maya and 3ds Max name objects with `g`."""
    starts_object = b"o" if obj_text.has(text, b"o") else b"g"
    lines, places = list(_lines(text)), {keyword: list[int]() for keyword in _LISTS}
    objects, materials, name, material = dict[str, int](), dict[bytes, int](), stem, b""
    corners, facts = [], []
    for place, line in enumerate(lines):
        words = _joined(line).split(None, 1)
        if len(words) < 2:
            continue
        keyword, rest = words
        if keyword in places:
            places[keyword].append(place)
        elif keyword in {b"f", b"l"}:
            corners.append(rest.partition(b"#")[0].split())
            owners = objects.setdefault(name, len(objects)), materials.setdefault(material, len(materials))
            facts.append((place, keyword == b"f", *owners, *map(len, places.values())))
        elif keyword == starts_object:
            name = rest.strip().decode()
        elif keyword == b"usemtl":
            material = rest.strip()

    table, sizes = np.array(facts, int).reshape(-1, 7), np.array([*map(len, corners)], int)
    statement_of = np.repeat(np.arange(len(sizes)), sizes)
    vertices, uvs, normals = _indices(corners, table[statement_of], lines, places).T
    at, is_face, of_object, of_material, _, uvs_by_then, _ = table.T
    by_statement = (
        at,
        is_face > 0,
        of_object,
        of_material,
        np.where(uvs_by_then, uvs_by_then, len(places[b"vt"])),
    )
    return Statements(
        lines,
        places,
        list(objects),
        list(materials),
        *by_statement,
        sizes,
        sizes.cumsum() - sizes,
        statement_of,
        vertices,
        uvs,
        normals,
    )


def _lines(text: bytes) -> Iterator[bytes]:
    parts = []
    for part in io.BytesIO(text):
        parts.append(part)
        if not part.rstrip().endswith(b"\\"):
            yield b"".join(parts)
            parts.clear()
    yield from [b"".join(parts)] if parts else []


def _joined(line: bytes) -> bytes:
    if b"\\" not in line:
        return line
    return b" ".join(part.rstrip().removesuffix(b"\\") for part in line.split(b"\n"))


def _line_number(lines: list[bytes], place: int) -> int:
    return 1 + sum(line.count(b"\n") for line in lines[:place])


def _indices(
    corners: list[list[bytes]], facts: Array, lines: list[bytes], places: dict[bytes, list[int]]
) -> Array:
    """Each corner's vertex, UV and normal. `facts` has a row for each corner."""
    fields = ((corner + b"//").split(b"/")[:3] for own in corners for corner in own)
    numbers = map(_Numbers().__getitem__, itertools.chain.from_iterable(fields))
    indices = np.fromiter(numbers, np.int64).reshape(-1, 3)
    # Blender looks up UVs and normals later if it has none so far, and never if the file has none.
    known = np.where(facts[:, 4:] > 0, facts[:, 4:], [0, len(places[b"vt"]), len(places[b"vn"])])
    is_read = ((indices != _LEFT_OUT) & (known > 0)) | [True, False, False]
    for corner, column in np.argwhere(is_read & ((indices == 0) | (abs(indices) > known)))[:1]:
        place, is_face = facts[corner, :2]
        face = f"the {'face' if is_face else 'polyline'} on line {_line_number(lines, place)}"
        index, noun = indices[corner, column], list(_LISTS.values())[column]
        if index in {_LEFT_OUT, _NO_NUMBER}:
            raise FileError(f"{face} has a {noun} index that is no number")
        raise FileError(
            f"{face} uses {noun} {index}, which is out of range: "
            f"there are {known[corner, column]:,} by then, numbered from 1"
        )
    return np.where(is_read, np.where(indices > 0, indices - 1, known + indices), -1)
