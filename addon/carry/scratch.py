"""Data-blocks and folders that last for one step of a carry."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

NAME = ".skerry"


@contextmanager
def block(data: Any) -> Iterator[Any]:
    try:
        yield data
    finally:
        bpy.data.batch_remove([data])


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="skerry-") as name:
        yield Path(name)


def save_copy(image: bpy.types.Image, path: Path, bits: int, mode: str = "RGBA") -> None:
    """Writes a PNG or an EXR file. Unlike `Image.save`, it leaves the image as it was."""
    with block(bpy.data.scenes.new(NAME)) as scene:
        scene.view_settings.view_transform = "Standard"
        scene.render.dither_intensity = 0
        settings = scene.render.image_settings
        settings.file_format = "PNG" if path.suffix == ".png" else "OPEN_EXR"
        settings.color_mode, settings.color_depth = mode, str(bits)
        image.save_render(str(path), scene=scene)
