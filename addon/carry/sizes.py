"""Has the packer measure each island in the pixels of the image that it is painted in."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ..marks import groups
from ..mesh.attributes import Array
from ..mesh.textures import Size
from . import borders, pixels
from .looks import Look, Sampling
from .painted_meshes import MeshesToCarry

_PATCH_SIZE = (64, 64)  # a merged material with no image counts as one of this size
_LARGEST_SOURCE = 2**24  # pixels to a unit of UV, so that it fits the library's integers


def measure(
    carrying: MeshesToCarry, meshes: list[dict[str, Any]], options: dict[str, Any]
) -> tuple[Size, str | None] | None:
    """Tells the library what each island is painted in.

    Unless nothing is, returns the texture size, and the name of the image that it came from.
    """
    leads = {look: look.lead for look in carrying.looks()}
    if not any(leads.values()) and carrying.merged is None:
        return None
    # Without a merge, a face with no image is measured like those of the first that has one.
    fallback = next(filter(None, leads.values())) if carrying.merged is None else None
    numbers: dict[object, int] = {}
    samplings: list[Sampling | None] = []

    def number(look: Look) -> int:
        lead = leads[look] or fallback
        key = look.material if carrying.merged is not None or lead is None else (lead.image, lead.mapping)
        if key not in numbers:
            numbers[key] = len(numbers)
            samplings.append(lead)
        return numbers[key]

    by_group: dict[str, set[Sampling | None]] = {}
    for painted, mesh in zip(carrying.meshes, meshes, strict=False):
        of_slot: Array = np.zeros(len(painted.source.slot_materials), np.uint32)
        densities = np.zeros(len(of_slot))
        for slot, found in painted.looks.items():
            look = max(found, key=lambda look: _density(leads[look]))
            of_slot[slot], densities[slot] = number(look), _density(leads[look])
        slots = painted.source.slots[mesh["faces"]]
        mesh["sources"] = of_slot[slots]
        if groups.are_texture_sets(options):
            chosen = painted.source.selected[mesh["faces"]]
            for group, source in np.unique([mesh["groups"][chosen], mesh["sources"][chosen]], axis=1).T:
                by_group.setdefault(mesh["group_table"][group]["name"], set()).add(samplings[source])
        if not len(slots) or not painted.source.selected.any():
            continue
        if carrying.merged is None:
            borders.take_densest(mesh, densities[slots])
        else:
            borders.cut(mesh)
    sizes = np.array([_pixels_per_uv(it) if it else _PATCH_SIZE for it in samplings], np.uint32)
    for mesh in meshes:
        mesh.setdefault("sources", np.zeros(len(mesh["faces"]), np.uint32))
        mesh["source_sizes"] = sizes
        for group in mesh.get("group_table", []):
            image = _only_image(by_group.get(group["name"], ()))
            group["texture_size"] = image and pixels.size(image)

    width, height = options["texture_size"]
    image = _only_image(samplings)
    if not image or (width and height) or groups.are_texture_sets(options):
        return (width, height), None
    size = pixels.size(image)
    return (width or size[0], height or size[1]), image.name


def _only_image(samplings: Iterable[Sampling | None]) -> bpy.types.Image | None:
    images = {it and it.image for it in samplings}
    return images.pop() if len(images) == 1 else None


def _density(sampling: Sampling | None) -> int:
    along_u, along_v = _pixels_per_uv(sampling) if sampling else (0, 0)
    return along_u * along_v


def _pixels_per_uv(sampling: Sampling) -> Size:
    to_pixels = np.array(sampling.mapping)[:, :2] * np.array(pixels.size(sampling.image))[:, None]
    along_u, along_v = np.linalg.norm(to_pixels, axis=0).round().clip(1, _LARGEST_SOURCE)
    return int(along_u), int(along_v)
