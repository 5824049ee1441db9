"""Gives the packed faces materials that show the new images, and leaves all other faces theirs."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy

from skerry._messages import Message, warning

from ..mesh import reading, targets
from . import merged_material, rewiring, slots
from .files import Picture
from .layout import STAYS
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


def replace(drawn: Drawn, images: Images, warnings: list[Message]) -> None:
    olds = {it for look, _ in drawn.uses for it in (look.material, *(s.image for s in look.images.values()))}
    staying = {
        reading.slot_materials(obj)[slot]
        for mesh in drawn.meshes
        for slot, sheet in mesh.pairs()
        if sheet == STAYS
        for obj in mesh.painted.users
    }
    made = _merged(drawn, images) if drawn.atlases else _carried(drawn, images, staying)
    for mesh in drawn.meshes:
        slots.assign(mesh, made, merges=bool(drawn.atlases))
    for old in olds:
        if old and not old.users and rewiring.is_local(old):
            old.use_fake_user = True  # or else saving would drop it

    if split := sorted(
        {look.material.name for look, _ in made if look.material and look.material in staying}
    ):
        sentence = (
            f"The faces that stayed keep {targets.listed(split)} and the old images, and the packed ones "
            "got a new material. Unselected islands in the tile join the new images if they are avoided."
        )
        warnings.append(warning("materials_split", sentence))
    if idle := sorted({image.name for look, _ in made for image in look.idle}):
        sentence = f"Images that are not connected were not carried: {targets.listed(idle)}."
        warnings.append(warning("images_not_connected", sentence))


def _variant(look: Look, sheet: int) -> _Variant:
    maps = look.maps
    new_map = (
        maps.new_name
        if maps.written != maps.read or any(map(rewiring.needs_new_uv, look.images.values()))
        else None
    )
    return _Variant(look.material, sheet, frozenset([*look.images.items(), *look.normal_maps]), new_map)


def _carried(drawn: Drawn, images: Images, staying: set[Material]) -> Made:
    """A material is changed in place if that changes nothing else, and otherwise copied."""
    of_use = {use: _variant(*use) for use in drawn.uses}
    looks = {variant: look for (look, _), variant in of_use.items()}
    inside = {it for mesh in drawn.meshes for it in (mesh.painted.source.target.mesh, *mesh.painted.users)}
    users = bpy.data.user_map(subset={look.material for look in looks.values() if look.images})

    made = {}
    for variant, look in looks.items():
        if look.images and (old := look.material):
            alone = old not in staying and sum(other.material == old for other in looks) == 1
            made[variant] = old if alone and users[old] <= inside and rewiring.is_local(old) else old.copy()
    for variant, material in made.items():
        look = looks[variant]
        pictures = {sampling: drawn.pictures[sampling, variant.sheet] for sampling in look.images.values()}
        repeats = any(picture.repeats for picture in pictures.values())
        rewiring.point(material, look, {key: images[picture] for key, picture in pictures.items()}, repeats)
    return {use: made[variant] for use, variant in of_use.items() if variant in made}


def _merged(drawn: Drawn, images: Images) -> Made:
    by_sheet = {sheet: merged_material.build(atlas, images) for sheet, atlas in drawn.atlases.items()}
    return {(look, sheet): by_sheet[sheet] for look, sheet in drawn.uses}
