"""Reads the staged output back, and compares it with the input. It shares no code with the writer."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from skerry._paint.model import Array

from ... import obj_faces, obj_text
from ...errors import FileError
from ...obj_faces import Statements


def prove(
    before: Statements,
    wanted_uv: Array,
    textures: Mapping[bytes, list[Path]],
    final: Path,
    staged: Mapping[Path, Path],
) -> None:
    """`wanted_uv` has a row for each corner, and `textures` the files of each material."""
    text = staged[final].read_bytes()
    after = obj_faces.read(text, final.stem)
    if _other_lines(before) != _other_lines(after):
        raise FileError("lines other than its UVs differ")
    has_uv = before.uvs >= 0
    pairs = (before.sizes, after.sizes), (before.vertices, after.vertices), (before.normals, after.normals)
    if not all(np.array_equal(*pair) for pair in (*pairs, (has_uv, after.uvs >= 0))):
        raise FileError("its faces differ")
    if not np.array_equal(after.numbers(b"vt", 2)[after.uvs[has_uv]], wanted_uv[has_uv], equal_nan=True):
        raise FileError("its UVs are not those of the layout")

    found: dict[bytes, int] = {}
    for library in filter(staged.__contains__, obj_text.libraries(text, final, staged.__contains__)):
        for name, body in obj_text.materials(staged[library].read_bytes()):
            files = (obj_text.texture_file(line["path"], library) for line in obj_text.TEXTURE.finditer(body))
            found.setdefault(name, sum(file in staged or os.path.isfile(file) for file in files))  # noqa: PTH113 (it never raises)
    for name, own in textures.items():
        if found.get(name, -1) < sum(map(os.path.isfile, own)):
            raise FileError(f'its material "{name.decode()}" or a texture of that is missing')


def _other_lines(read: Statements) -> list[bytes]:
    changing = {*read.places[b"vt"], *read.statements.tolist()}
    return [
        it
        for place, it in enumerate(read.lines)
        if place not in changing and not obj_text.LIBRARIES.match(it)
    ]
