"""The files that a model refers to."""

import os
from pathlib import Path

import bpy


def path_of(image: bpy.types.Image) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(image.filepath_raw, library=image.library)))


def external_files() -> set[Path]:
    """Images, libraries, caches and the like, whether they exist or not."""
    files = {Path(os.path.normpath(path)) for path in bpy.utils.blend_paths(absolute=True) if path}
    for image in bpy.data.images:
        if image.source == "TILED" and not image.packed_file:
            files |= {tile_path(path_of(image), tile.number) for tile in image.tiles}
    return files


def tile_path(pattern: Path, number: int) -> Path:
    row, column = divmod(number - 1001, 10)
    name = pattern.name.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")
    return pattern.with_name(name)
