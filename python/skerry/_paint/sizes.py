"""Has the packer measure each island in the pixels of the image that it is painted in."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from skerry._messages import Message, warning

from . import borders
from .model import Coat, Image, Look, Options, Sampling, Size, are_texture_sets

BLOCK_PX = 4  # the side of the blocks that GPUs compress

_PATCH_SIZE = (64, 64)  # a merged material with no image counts as one of this size
# Under a budget, an image has a texel for so many of the largest's, or no margin would part its islands.
_COARSEST_GRAIN = 4


def measure(
    coats: list[Coat], meshes: list[dict[str, Any]], options: Options, *, with_grains: bool = False
) -> tuple[Size, str | None] | None:
    """Tells the library what each island is painted in. `meshes` may end with some that are only obstacles.

    Unless nothing is painted, returns the texture size, and the name of the image that it came from.
    """
    merges = options["merge_materials"]
    leads = {look: look.lead for coat in coats for slot in coat.looks.values() for look in slot}
    if not any(leads.values()) and not merges:
        return None
    # Without a merge, a face with no image is measured like those of the first that has one.
    fallback = None if merges else next(filter(None, leads.values()))
    numbers: dict[object, int] = {}
    samplings: list[Sampling | None] = []
    grains: list[int] = []

    def number(looks: list[Look]) -> int:
        look = max(looks, key=lambda look: _density(leads[look]))
        lead = leads[look] or fallback
        key = look.material if merges or lead is None else (lead.image, lead.mapping)
        if key not in numbers:
            numbers[key] = len(numbers)
            samplings.append(lead)
            grains.append(1)
        grains[numbers[key]] = max(grains[numbers[key]], _grain(looks))
        return numbers[key]

    by_group: dict[str, set[Sampling | None]] = {}
    for coat in coats:
        mesh, count = coat.mesh, max([coat.slots.max(initial=0), *coat.looks]) + 1
        of_slot, densities = np.zeros(count, np.uint32), np.zeros(count)
        for slot, found in coat.looks.items():
            of_slot[slot], densities[slot] = number(found), max(_density(leads[look]) for look in found)
        mesh["sources"], chosen = of_slot[coat.slots], coat.selected
        if are_texture_sets(options):
            for group, source in np.unique([mesh["groups"][chosen], mesh["sources"][chosen]], axis=1).T:
                by_group.setdefault(mesh["group_table"][group]["name"], set()).add(samplings[source])
        if chosen.any() and merges:
            borders.cut(mesh, mesh["sources"])
        elif chosen.any():
            borders.take_densest(mesh, densities[coat.slots])
    sizes = np.array([it.pixels_per_uv if it else _PATCH_SIZE for it in samplings], np.uint32)
    for mesh in meshes:
        mesh.setdefault("sources", np.zeros(len(mesh["faces"]), np.uint32))
        mesh["source_sizes"] = sizes
        if with_grains:
            mesh["source_grains"] = np.array(grains, np.uint32)
        for group in mesh.get("group_table", []):
            image = _only_image(by_group.get(group["name"], ()))
            group["texture_size"] = image and image.size

    width, height = options["texture_size"]
    image = _only_image(samplings)
    if not image or (width and height) or are_texture_sets(options):
        return (width, height), None
    return (width or image.size[0], height or image.size[1]), image.name


def share(looks: Iterable[Look], sampling: Sampling, is_budgeted: bool) -> tuple[float, float]:
    """The width and height of an image of these looks, over those of their sheet.

    It keeps its size beside the largest image. Under a budget it keeps its density, however islands turn.
    """
    leads = [look.lead or sampling for look in looks]
    if is_budgeted:
        densest = np.max([np.divide(sampling.pixels_per_uv, lead.pixels_per_uv) for lead in leads])
        return (max(float(densest), 1 / _COARSEST_GRAIN),) * 2
    width, height = np.max([np.divide(sampling.image.size, lead.image.size) for lead in leads], axis=0)
    return width, height


def shares(looks: Iterable[Look], is_budgeted: bool) -> dict[Sampling, tuple[float, float]]:
    """Of each new image of a sheet that has these looks."""
    users: dict[Sampling, list[Look]] = {}
    for look in looks:
        for sampling in look.images.values():
            users.setdefault(sampling, []).append(look)
    return {sampling: share(own, sampling, is_budgeted) for sampling, own in users.items()}


def of_share(sheet: Size, share: Sequence[float], is_budgeted: bool) -> Size:
    exact = np.multiply(sheet, share)
    whole = (exact // BLOCK_PX).clip(1) * BLOCK_PX if is_budgeted else exact.round().clip(1)
    return int(whole[0]), int(whole[1])


def resolve(asked: Size, images: Sequence[Any], warnings: list[Message]) -> tuple[Size, str | None]:
    """With no carry, fills in a side of 0 from the first image that loads, and gives its name.

    The images need only a `name` and a `size`, which is 0 if they do not load.
    """
    if all(asked):
        return asked, None
    loaded = [image for image in images if all(image.size)]
    warnings += [
        warning(
            "image_not_loaded", f'The image "{image.name}" could not be loaded, so its size was not used.'
        )
        for image in images
        if image not in loaded
    ]
    if not loaded:
        return asked, None
    first = loaded[0]
    if any(tuple(image.size) != tuple(first.size) for image in loaded):
        sentence = f'The materials have images of different sizes. The size of "{first.name}" was used.'
        warnings.append(warning("image_sizes_differ", sentence))
    return (asked[0] or first.size[0], asked[1] or first.size[1]), first.name


def _grain(looks: list[Look]) -> int:
    """How many texels of the largest image make one of the coarsest, as a power of two."""
    least = min((width for width, _ in shares(looks, True).values()), default=1)
    return int(2 ** np.floor(-np.log2(min(least, 1))))


def _only_image(samplings: Iterable[Sampling | None]) -> Image | None:
    images = {it.image if it else None for it in samplings}
    return images.pop() if len(images) == 1 else None


def _density(sampling: Sampling | None) -> int:
    along_u, along_v = sampling.pixels_per_uv if sampling else (0, 0)
    return along_u * along_v
