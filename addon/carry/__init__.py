"""Carries materials' images over to a new layout.

`find` reads the materials and refuses what cannot be carried, and `measure` tells the packer
what it found. With the layout known, `carried` proves the change on stand-ins, draws the images, and
only then changes anything.
"""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from skerry import PackError
from skerry._messages import Message

from . import files, layout, materials, messages, new_images, proof, scratch
from .drawing import OutsideTilesError, Studio
from .painted_meshes import MeshesToCarry, find
from .sizes import measure

__all__ = ["MeshesToCarry", "carried", "find", "measure"]


@contextmanager
def carried(
    carrying: MeshesToCarry | None,
    meshes: list[dict[str, Any]],
    result: Mapping[str, Any],
    options: dict[str, Any],
    warnings: list[Message],
) -> Iterator[dict[str, Any]]:
    """Surrounds the writing of the UVs, and gives what the report gains.

    Raises `PackError` on entry, if at all, with nothing changed.
    """
    if carrying is None:
        yield {}
        return
    packed = layout.sort(carrying, meshes, result, options)
    warnings += proof.prove(packed, result["transforms"])
    try:
        with scratch.folder() as folder, ThreadPoolExecutor(1) as writer:
            studio = Studio(folder, writer)
            drawn = new_images.draw(studio, packed, carrying.merged)
            studio.finish()
            directory = files.directory(options["image_directory"])
            files.move(studio.pictures, directory or folder)
            images = {picture: files.load(picture, options["image_directory"]) for picture in studio.pictures}
    except OutsideTilesError as error:
        raise messages.outside_tiles(str(error), options) from None
    except OSError as error:
        raise PackError(f"The new images could not be written: {error}.") from error
    warnings += messages.of_drawing(studio, packed, options, result["report"])

    for mesh in packed.meshes:
        if mesh.painted.old_map:
            mesh.painted.source.access.write_uv(mesh.painted.old_map, mesh.old_uv.reshape(-1))
    saved = {
        image.name: [str(path) for path in it.files.values() if directory] for it, image in images.items()
    }
    yield {"images": [{"name": name, "files": paths} for name, paths in saved.items()]}
    # Last, since in Edit Mode writing UVs reloads the faces and their slots.
    staying = materials.staying(packed)
    warnings += messages.of_materials(packed, materials.replace(packed, drawn, images), staying)
