"""Reads an image's texels, and how they are stored, without changing the image.

`Image.pixels` gives only the first UDIM tile. It gives a byte image's stored values, but those of
any deeper image in linear light and multiplied by alpha, unless the image is data. So where it
would lose something, the image's file is opened a second time, as data.
"""

from pathlib import Path
from typing import TypeAlias

import bpy
import numpy as np

from skerry import _native
from skerry._paint.model import Format, Image, Size
from skerry._paint.tiles import FIRST_TILE, cell

from ..mesh.attributes import Array
from . import scratch

TYPES: dict[int, type] = {8: np.uint8, 16: np.uint16, 32: np.float32}

VALUES_AT_ONCE = 2**16  # few enough to stay in the cache

_File: TypeAlias = Path | bpy.types.PackedFile | bytes


def described(image: bpy.types.Image) -> Image:
    def file() -> bytes:
        return next(map(_contents, _saved_files(image).values()), b"")

    return Image(image, image.name, tile_sizes(image), lambda: Pixels(image), file, image.source == "TILED")


def tile_sizes(image: bpy.types.Image) -> dict[int, Size]:
    """Asking for a size loads the file. It is 0 if that fails."""
    if image.source == "TILED":
        return {tile.number: tuple(tile.size) for tile in image.tiles}
    return {FIRST_TILE: tuple(image.size)}


def why_unreadable(image: bpy.types.Image) -> str | None:
    if image.source not in {"FILE", "GENERATED", "TILED"}:
        return "is a movie, a sequence or a render, and not a still picture"
    if missing := [tile for tile, size in tile_sizes(image).items() if not all(size)]:
        if image.type == "MULTILAYER":
            return "has several layers"
        return f"could not be loaded from {_path(image, missing[0])}"
    return "has several layers" if image.type == "MULTILAYER" else None


def _path(image: bpy.types.Image, tile: int) -> Path:
    column, row = cell(tile)
    path = bpy.path.abspath(image.filepath_raw, library=image.library)
    return Path(path.replace("<UDIM>", str(tile)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}"))


def _saved_files(image: bpy.types.Image) -> dict[int, _File]:
    """Each tile's file, or nothing if the files do not hold all that the image shows."""
    if image.is_dirty or image.source == "GENERATED":
        return {}
    packed = {each.tile_number: each.packed_file for each in image.packed_files}
    files = {tile: packed.get(tile) or _path(image, tile) for tile in tile_sizes(image)}
    return files if all(not isinstance(it, Path) or it.is_file() for it in files.values()) else {}


def _contents(file: _File) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else bytes(getattr(file, "data", file))


class Pixels:
    """An image's tiles as RGBA arrays. The one last read is kept."""

    def __init__(self, image: bpy.types.Image) -> None:
        self._image, self.sizes = image, tile_sizes(image)
        self._last: tuple[int, Array] | None = None
        self._files = _saved_files(image)
        space, alpha = image.colorspace_settings.name, image.alpha_mode
        is_data = image.colorspace_settings.is_data
        is_tiled, self._bits = image.source == "TILED", 32 if image.is_float else 8
        converted = not is_data and (image.is_float or alpha == "PREMUL")
        self._reopens = is_tiled or (converted and bool(self._files))

        is_half = False
        if self._files and image.file_format == "OPEN_EXR":
            is_half = _is_half(_contents(self._files[min(self.sizes)]))
        elif self._files and image.is_float and image.file_format != "HDR" and self._is_whole_in_16_bits():
            self._bits, self._last = 16, None
        elif not self._files:
            if is_tiled and not (is_data or space == "sRGB"):
                self._bits = 32
            if is_tiled:
                self._files = self._tiles_in_memory()
            if self._bits == 32 and not is_data:
                space, alpha = linear_space(), "PREMUL" if alpha == "STRAIGHT" else alpha
            elif alpha == "PREMUL" and not is_data:
                alpha = "STRAIGHT"

        channels = {8: 1, 24: 3}.get(image.depth // (4 if image.is_float else 1), 4)
        if image.is_dirty and channels < 4:  # paint can add colour and alpha
            opaque = all(tile[..., 3].min() == white(tile) for tile in map(self.tile, self.sizes))
            channels = 3 if opaque else 4
        self.format = Format(self._bits, channels, space, alpha, is_data, is_half)

    def tile(self, number: int) -> Array:
        if self._last is None or self._last[0] != number:
            self.forget()
            floats = self._reopened(number) if self._reopens else _floats(self._image)
            self._last = number, floats if self._bits == 32 else _whole(floats, self._bits)
        return self._last[1]

    def texels(self, tile: int) -> _native.Texels:
        return _native.Texels(self.tile(tile))

    def forget(self) -> None:
        self._last = None

    def _tiles_in_memory(self) -> dict[int, _File]:
        suffix = "png" if self._bits == 8 else "exr"
        with scratch.folder() as folder:
            scratch.save_copy(self._image, folder / f"tile.<UDIM>.{suffix}", self._bits)
            return {tile: (folder / f"tile.{tile}.{suffix}").read_bytes() for tile in self.sizes}

    def _reopened(self, tile: int) -> Array:
        contents = _contents(self._files[tile])
        with scratch.block(bpy.data.images.new(scratch.NAME, 1, 1)) as copy:
            copy.pack(data=contents, data_len=len(contents))
            copy.source = "FILE"
            copy.colorspace_settings.is_data = True
            return _floats(copy)

    def _is_whole_in_16_bits(self) -> bool:
        """Blender does not say how deep a TIFF file is."""
        if self._image.file_format == "PNG":
            return True
        values = self.tile(min(self.sizes))
        levels = values.reshape(-1)[::7] * 65535
        return bool(values.min() >= 0 and values.max() <= 1 and np.abs(levels - levels.round()).max() < 0.02)


def white(texels: Array) -> int:
    return int(np.iinfo(texels.dtype).max) if texels.dtype.kind == "u" else 1


def _floats(image: bpy.types.Image) -> Array:
    width, height = image.size
    values: Array = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.reshape(-1))
    if image.channels < 4:
        values = values.take([0, 1, 2, 0] if image.channels == 3 else [0] * 4, axis=2)
        values[..., 3] = 1
    return values


def _whole(floats: Array, bits: int) -> Array:
    """Takes over the memory of floats that came from whole numbers, and gives back what is left over."""
    shape, values = floats.shape, floats.reshape(-1)
    whole: Array = values.view(TYPES[bits])[: len(values)]
    for start in range(0, len(values), VALUES_AT_ONCE):
        part = slice(start, start + VALUES_AT_ONCE)
        whole[part] = values[part] * np.float32(2**bits - 0.5)  # the half outweighs any rounding
    del values, whole
    floats.resize(floats.size * bits // 32, refcheck=False)
    return floats.view(TYPES[bits]).reshape(shape)


def _is_half(exr: bytes) -> bool:
    """The header lists each channel's name and then its type, of which 1 is half."""
    listed = exr.partition(b"channels\0chlist\0")[2][4:260]
    return listed.partition(b"\0")[2].startswith(b"\1")


def linear_space() -> str:
    with scratch.block(bpy.data.images.new(scratch.NAME, 1, 1, float_buffer=True)) as image:
        return str(image.colorspace_settings.name)
