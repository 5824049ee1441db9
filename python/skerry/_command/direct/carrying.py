"""Packs some models and redraws their images: the command's side of `skerry._paint`."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from skerry import _native
from skerry._messages import Message
from skerry._paint import drawing, sizes
from skerry._paint.budget import Budget
from skerry._paint.drawing import Picture, Studio
from skerry._paint.messages import of_drawing
from skerry._paint.model import Coat, Faces, Look, Options, Sampling, Sheet, Uses, add

from ..errors import NO_UDIM, FileError
from . import images, packing
from .parts import Carrier

_OF_OLD_IMAGES = {"covers_unselected", "covers_used_texels"}  # faces that stay keep theirs


class Carried(NamedTuple):
    result: Mapping[str, Any]
    pictures: dict[tuple[Sampling, int], Picture]
    revised: dict[str, Any]  # figures of the report


def carry(models: list[Carrier], options: Options, folder: Path, messages: list[Message]) -> Carried:
    """The new images wait in `folder`."""
    parts = packing.packable([*models], options, messages)
    coats: list[Coat] = [*parts]
    read = {
        it.image
        for part in parts
        for looks in part.looks.values()
        for look in looks
        for it in look.images.values()
    }
    for image in read:
        images.require_within_limit(image)
    meshes, budget = packing.library_meshes(parts, options, messages), None
    if options["texture_budget"]:
        texels = {handle: count for model in models for handle, count in model.image_texels().items()}
        budget = Budget(coats, options, sum(texels.values()) - sum(image.texels for image in read))
    measured = budget.measure(meshes) if budget else sizes.measure(coats, meshes, options)
    if not parts or (budget and budget.leaves_all):
        for part in parts:
            part.number = None
        if budget:
            budget.require_kept([])
            messages[:] = budget.messages(messages)
        return Carried(packing.nothing_packed(options), {}, {})

    size = measured[0] if measured else options["texture_size"]
    if options["keep_layout"] and not all(size):  # a layout that is kept has a size already
        size = packing.texture_size(parts, options, messages)
    result = _native.pack_meshes(meshes, packing.library_options(options, size) | {"avoid": "NONE"})
    report = result["report"]
    messages += [message for message in report["messages"] if message["kind"] not in _OF_OLD_IMAGES]
    uses, sheets = _uses(models, result), Sheet.all(report, options)
    if any(sheets[sheet].is_udim and look.images for look, sheet in uses):
        raise FileError(NO_UDIM)
    if budget and budget.undo_too_large(result, uses):
        uses = _uses(models, result)
    with ThreadPoolExecutor(1) as writer:
        studio = Studio(folder, writer, options)
        pictures = studio.redraw(uses, sheets)
        studio.finish()
    if budget:
        growth, copies = Counter[int](), Counter[int]()
        for model in models:
            own = model.growth(result)
            growth.update(own)
            copies.update(own.keys() if model.embeds_images else ())
        budget.undo_too_heavy(result, uses, pictures, sum(model.bytes for model in models), growth, copies)
        packed = {sheet for _, sheet in _uses(models, result)}
        pictures = {key: picture for key, picture in pictures.items() if key[1] in packed}
        budget.require_kept(pictures.values())
        messages[:] = budget.messages(messages)
    drawing.name_apart(pictures.values())
    messages += of_drawing(list(pictures.values()), options, report, False)
    return Carried(result, pictures, budget.revised(report) if budget else {})


def _uses(models: list[Carrier], result: Mapping[str, Any]) -> Uses:
    found: dict[tuple[Look, int], Faces] = {}
    for model in models:
        for use, faces in model.uses(result).items():
            add(found.setdefault(use, {}), faces)
    return found
