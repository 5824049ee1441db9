"""Makes the new images. They wait as files in a scratch folder until all are drawn."""

import itertools
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from skerry import _native
from skerry._messages import named
from skerry._refusal import refusal

from ..mesh.textures import Size
from . import scratch
from .pixels import Format

_LONGEST_STEM = 48  # letters, which leaves room for a suffix in a name and in a file name
_SUFFIX = "_packed"


@dataclass(eq=False)
class Picture:
    """A new image that Blender does not have yet."""

    name: str
    format: Format
    files: dict[int | None, Path]  # by UDIM number, or None alone
    repeats: bool  # whether any UVs lie outside it


def directory(asked: str) -> Path | None:
    """Checks where images are to be saved."""
    if not asked:
        return None
    if asked.startswith("//") and not bpy.data.filepath:
        raise refusal(
            "bad_directory",
            "The ",
            named("image_directory", "image directory"),
            f' "{asked}" is relative to the .blend file, so save that first.',
            remedies=[{"image_directory": ""}],
        )
    path = Path(bpy.path.abspath(asked)).expanduser().absolute()
    nearest = next((folder for folder in (path, *path.parents) if os.path.lexists(folder)), path)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise refusal(
            "bad_directory",
            f'Images cannot be saved in "{path}": "{nearest}" is not a folder that can be written.',
            remedies=[{"image_directory": ""}],
        )
    return path


def name_after(*names: str) -> str:
    """A name that is safe for a file too, without the endings of files and of earlier carries."""
    stems = (
        re.sub(rf"({_SUFFIX}(_\d+)?)?(\.<UDIM>|\.1\d\d\d)?(\.[a-zA-Z]{{3,4}})?(\.\d+)?$", "", it)
        for it in names
    )
    return (re.sub(r"[^\w-]+", "_", "_".join(stems)).strip("_-")[:_LONGEST_STEM] or "image") + _SUFFIX


def suffix(form: Format) -> str:
    return ".png" if form.bits < 32 else ".exr"


def write_png(texels: _native.Texels, form: Format, path: Path) -> None:
    """Needs nothing of Blender, so any thread may call it."""
    path.write_bytes(texels.to_png(form.channels))


def write_exr(texels: _native.Texels, size: Size, form: Format, path: Path) -> None:
    floats = bpy.data.images.new(scratch.NAME, *size, alpha=True, float_buffer=True, is_data=True)
    with scratch.block(floats):
        floats.pixels.foreach_set(np.frombuffer(texels.to_bytes(), np.float32))
        try:
            scratch.save_copy(
                floats, path, 16 if form.is_half else 32, "RGBA" if form.channels == 4 else "RGB"
            )
        except RuntimeError as error:
            raise OSError(
                f'Blender could not save an EXR file in "{path.parent}", whose disk may be full'
            ) from error


def move(pictures: Iterable[Picture], folder: Path) -> None:
    """Gives the files their names in `folder`: all of them, or none. No file there is replaced."""
    made: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.name.split(".")[0].lower() for path in folder.iterdir()}
        taken |= {image.name.lower() for image in bpy.data.images}
        for picture in pictures:
            names = itertools.chain([picture.name], (f"{picture.name}_{n}" for n in itertools.count(2)))
            picture.name = next(name for name in names if name.lower() not in taken)
            taken.add(picture.name.lower())
            for tile, waiting in picture.files.items():
                picture.files[tile] = folder / _file_name(picture, tile)
                picture.files[tile].touch(exist_ok=False)
                made.append(picture.files[tile])
                shutil.move(waiting, picture.files[tile])
    except OSError:
        for path in made:
            path.unlink(missing_ok=True)
        raise


def _file_name(picture: Picture, tile: int | str | None) -> str:
    return (picture.name if tile is None else f"{picture.name}.{tile}") + suffix(picture.format)


def load(picture: Picture, asked_directory: str) -> bpy.types.Image:
    """With no directory, the files are packed into the .blend file."""
    first = next(iter(picture.files.values()))
    file_name = _file_name(picture, None if None in picture.files else "<UDIM>")
    image = bpy.data.images.load(str(first))
    image.name = picture.name
    if None not in picture.files:
        image.source = "TILED"
        image.filepath = str(first.with_name(file_name))  # this finds the tiles
    if picture.format.colour_space:
        image.colorspace_settings.name = picture.format.colour_space
    else:
        image.colorspace_settings.is_data = True
    image.alpha_mode = picture.format.alpha_mode
    if not asked_directory:
        image.pack()
        image.filepath_raw = f"//textures/{file_name}"  # where Unpack will put it
        for packed in image.packed_files:
            packed.filepath = f"//textures/{Path(packed.filepath).name}"
    elif asked_directory.startswith("//"):
        image.filepath_raw = bpy.path.relpath(str(first.with_name(file_name)))
    return image
