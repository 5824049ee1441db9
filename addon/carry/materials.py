"""Gives the packed faces materials that show the new images, and leaves all other faces theirs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import bpy

from skerry._paint.drawing import Picture

from ..mesh import reading
from . import merged_material, rewiring, slots
from .layout import STAYS, Sorted
from .looks import Look
from .new_images import Drawn
from .slots import Made, Material

Images = Mapping[Picture, bpy.types.Image]


class _Variant(NamedTuple):
    """Meshes that agree in all of this can share one carried material."""

    material: Material
    sheet: int
    nodes: frozenset[object]
    new_map: str | None


def replace(packed: Sorted, drawn: Drawn, images: Images) -> Made:
    olds = {
        it
        for look, _ in packed.uses
        for it in (look.material, *(s.image.handle for s in look.images.values()))
    }

    def new(look: Look, sheet: int) -> bpy.types.Material:
        if packed.merges or look.material is None:
            return merged_material.build(drawn.atlases[sheet], images)
        return look.material.copy()

    made = successors(packed, new)
    for material, (look, sheet) in {} if packed.merges else {it: use for use, it in made.items()}.items():
        pictures = {sampling: drawn.pictures[sampling, sheet] for sampling in look.images.values()}
        repeats = any(picture.repeats for picture in pictures.values())
        rewiring.point(material, look, {key: images[picture] for key, picture in pictures.items()}, repeats)
    for mesh in packed.meshes:
        slots.assign(mesh, made, packed.merges)
    for old in olds:
        if old and not old.users and rewiring.is_local(old):
            old.use_fake_user = True  # or else saving would drop it

    return made


def successors(packed: Sorted, new: Callable[[Look, int], bpy.types.Material]) -> Made:
    """A material is its own successor if changing it changes nothing else. `new` makes the others."""
    if packed.merges:
        by_sheet = {sheet: look for look, sheet in packed.uses}
        atlases = {sheet: new(look, sheet) for sheet, look in by_sheet.items()}
        return {(look, sheet): atlases[sheet] for look, sheet in packed.uses}

    of_use = {use: _variant(*use) for use in packed.uses}
    looks, kept = {variant: look for (look, _), variant in of_use.items()}, staying(packed)
    inside = {it for mesh in packed.meshes for it in (mesh.painted.source.target.mesh, *mesh.painted.users)}
    users = bpy.data.user_map(subset={look.material for look in looks.values() if look.images})
    made = {}
    for variant, look in looks.items():
        if look.images and (old := look.material):
            alone = old not in kept and sum(other.material == old for other in looks) == 1
            in_place = alone and users[old] <= inside and rewiring.is_local(old)
            made[variant] = old if in_place else new(look, variant.sheet)
    return {use: made[variant] for use, variant in of_use.items() if variant in made}


def staying(packed: Sorted) -> set[Material]:
    return {
        reading.slot_materials(obj)[slot]
        for mesh in packed.meshes
        for slot, sheet in mesh.pairs()
        if sheet == STAYS
        for obj in mesh.painted.users
    }


def _variant(look: Look, sheet: int) -> _Variant:
    maps = look.maps
    new_map = (
        maps.new_name
        if maps.written != maps.read or any(map(rewiring.needs_new_uv, look.images.values()))
        else None
    )
    return _Variant(look.material, sheet, frozenset([*look.images.items(), *look.normal_maps]), new_map)
