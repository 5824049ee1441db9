"""Stages Blender's packed images as files."""

import bpy

from ..place import Place, free_stem
from . import textures

_SUFFIXES = {"JPEG": ".jpg", "OPEN_EXR": ".exr", "TARGA": ".tga", "TARGA_RAW": ".tga", "TIFF": ".tif"}


def unpack(images: list[bpy.types.Image], place: Place) -> None:
    """Stages these packed images as files, and points each at the place where its file will be."""
    taken: set[str] = set()
    for image in images:
        if not image.packed_files:
            continue
        file = place.image_folder() / file_name(image, taken)
        for packed in image.packed_files:
            tile = textures.tile_path(file, packed.tile_number)
            tile.write_bytes(packed.packed_file.data)
            place.image_files.setdefault(image.name, []).append(place.published(tile))
        image.unpack(method="REMOVE")
        image.filepath_raw = str(place.published(file))


def file_name(image: bpy.types.Image, taken: set[str]) -> str:
    all(image.size)  # loading an image is what sets its format
    suffix = _SUFFIXES.get(image.file_format, f".{image.file_format.lower()}")
    stem = free_stem(image.name.removesuffix(suffix), taken)
    return f"{stem}.<UDIM>{suffix}" if image.source == "TILED" else stem + suffix
