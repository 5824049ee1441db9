"""Carries materials' images over to a new layout. It is Blender's side of `skerry._paint`.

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
from skerry._paint import sizes
from skerry._paint.budget import Budget, settled
from skerry._paint.drawing import Studio
from skerry._paint.messages import of_drawing
from skerry._paint.model import Coat, Size

from . import atlas, files, layout, materials, messages, new_images, proof, scratch
from .painted_meshes import MeshesToCarry, find

__all__ = ["MeshesToCarry", "carried", "find", "measure", "settled"]


def measure(
    carrying: MeshesToCarry, meshes: list[dict[str, Any]], options: dict[str, Any]
) -> tuple[Size, str | None] | None:
    """Unless nothing is painted, returns the texture size, and the name of the image that it came from."""
    pairs = zip(carrying.meshes, meshes, strict=False)
    coats = [Coat(mesh, painted.source.slots[mesh["faces"]], painted.looks) for painted, mesh in pairs]
    if not options["texture_budget"]:
        return sizes.measure(coats, meshes, options)
    carrying.budget, merged = Budget(coats, options), carrying.merged
    if merged is None:
        return carrying.budget.measure(meshes)
    return carrying.budget.measure(meshes, lambda looks: atlas.shares({look: merged[look] for look in looks}))


@contextmanager
def carried(
    carrying: MeshesToCarry | None,
    meshes: list[dict[str, Any]],
    result: Mapping[str, Any],
    options: dict[str, Any],
    warnings: list[Message],
) -> Iterator[dict[str, Any]]:
    """Surrounds the writing of the UVs, and gives what the report gains.

    A budget may take moves back in `result`. Raises `PackError` on entry, if at all, with nothing changed.
    """
    if carrying is None:
        yield {}
        return
    packed, budget = layout.sort(carrying, meshes, result, options), carrying.budget
    if budget and budget.undo_too_large(result, packed.uses):
        packed = layout.sort(carrying, meshes, result, options)
    warnings += proof.prove(packed, result["transforms"])
    try:
        with scratch.folder() as folder, ThreadPoolExecutor(1) as writer:
            studio = Studio(folder, writer, options, files.write_exr)
            drawn = new_images.draw(studio, packed, carrying.merged)
            studio.finish()
            if budget and budget.undo_too_heavy(result, packed.uses, drawn.pictures):
                packed = layout.sort(carrying, meshes, result, options)
            pictures = drawn.used_by(packed)
            if budget:
                budget.require_kept(pictures)
            directory = files.directory(options["image_directory"])
            files.move(pictures, directory or folder)
            images = {picture: files.load(picture, options["image_directory"]) for picture in pictures}
    except OSError as error:
        raise PackError(f"The new images could not be written: {error}.") from error
    warnings += of_drawing(pictures, options, result["report"], packed.draws_unselected)
    if budget:
        warnings[:] = budget.messages(warnings)

    for mesh in packed.meshes:
        if mesh.painted.old_map and (mesh.islands >= 0).any():
            mesh.painted.source.access.write_uv(mesh.painted.old_map, mesh.old_uv.reshape(-1))
    saved = [
        {"name": image.name, "files": [str(path) for path in it.files.values() if directory]}
        for it, image in images.items()
    ]
    yield {"images": saved} | (budget.revised(result["report"]) if budget else {})
    # Last, since in Edit Mode writing UVs reloads the faces and their slots.
    staying = materials.staying(packed)
    warnings += messages.of_materials(packed, materials.replace(packed, drawn, images), staying)
