"""Keeps the references to image files that cannot be read, which the glTF exporter would drop.

A file may be missing only on this machine, or be a Git LFS pointer that is yet to be pulled.
"""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import bpy

from skerry._messages import listed

from ...errors import FileError
from ..textures import path_of
from .base import used_images


class Absent:
    """Gives each such image one pixel to export, and a name by which to know it again."""

    def __init__(self, folder: Path) -> None:
        """`folder` is where the output will lie."""
        self._folder = folder
        self._files: dict[str, Path] = {}
        self._referred: set[Path] = set()
        self._mixed: set[Path] = set()
        for image in used_images():
            if (
                image.source == "FILE"
                and image.filepath_raw
                and not image.packed_file
                and not all(image.size)
            ):
                name = f"skerry_absent_{len(self._files)}_"
                self._files[name] = path_of(image)
                image.user_remap(_stand_in(name))

    def refer(self, image: Any) -> None:
        """The exporter's hook. It names an image after all those whose channels went into it."""
        if file := self._files.get(image.name):
            path = Path(os.path.relpath(file, self._folder)) if file.drive == self._folder.drive else file
            image.name, image.uri = file.stem, quote(os.fsencode(path.as_posix()))
            image.buffer_view = image.mime_type = None
            self._referred.add(file)
        else:
            self._mixed |= {file for name, file in self._files.items() if name in image.name}

    def outcome(self) -> list[str]:
        """The warnings, once the export is done."""
        if self._mixed:
            raise FileError(
                f"the images {_names(self._mixed)} cannot be read, and glTF must join them with others"
            )
        if self._referred:
            return [
                f"The images {_names(self._referred)} cannot be read, so the output refers to their files."
            ]
        return []


def _stand_in(name: str) -> bpy.types.Image:
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack()
    return image


def _names(files: set[Path]) -> str:
    return listed(sorted(file.name for file in files))
