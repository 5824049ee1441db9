"""Finds the painted images that faces show, and those that a pack leaves behind by moving their UVs."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message
from skerry._paint.messages import stale_textures

from ..mesh import uv_maps
from ..mesh.attributes import Array
from ..mesh.reading import Source
from . import lookups
from .lookups import Lookup


def numbers(sources: list[Source]) -> list[Array]:
    """For each face, 0 if its UVs lead to no painted image. Faces that share an image share a number."""
    materials = {material for source in sources for material in source.slot_materials}
    readers = {material: list(_painted(material)) for material in materials}
    shown = [
        [
            frozenset(
                it.image for it in readers[material] if it.map_of(source.target.mesh) == source.target.uv_map
            )
            for material in source.slot_materials
        ]
        for source in sources
    ]
    number_of: dict[bpy.types.Image, int] = {}
    for number, images in enumerate(dict.fromkeys(images for slots in shown for images in slots), 1):
        joined = {number_of[image] for image in images if image in number_of}
        kin = [image for image, known in number_of.items() if known in joined] if joined else []
        number_of |= dict.fromkeys([*images, *kin], number)
    return [
        np.array([number_of[next(iter(images))] if images else 0 for images in slots], np.uint32)[
            source.slots
        ]
        for source, slots in zip(sources, shown, strict=True)
    ]


def warnings(
    sources: list[Source], meshes: list[dict[str, Any]], result: Mapping[str, Any], target_uv_map: str
) -> list[Message]:
    readers: dict[bpy.types.Material | None, list[Lookup]] = {}
    stale, can_carry = set(), True
    for source, mesh, uv in zip(sources, meshes, result["uv"], strict=False):
        for material in source.slot_materials:
            if material not in readers:
                readers[material] = list(_painted(material))
        if not any(readers[material] for material in source.slot_materials):
            continue
        old = uv_maps.other_uv(source, target_uv_map)
        changed = np.frombuffer(uv, np.float32) != (mesh["uv"] if old is None else old)
        corners = mesh["triangles"]
        moved = mesh["faces"][(changed[::2] | changed[1::2])[corners].reshape(-1, 3).any(axis=1)]
        for slot in np.flatnonzero(np.bincount(source.slots[moved])):
            material = source.slot_materials[slot]
            for lookup in readers[material]:
                if lookup.map_of(source.target.mesh) == uv_maps.written(source, target_uv_map):
                    stale.add(lookup.image.name)
                    can_carry &= old is None  # a carry takes the paint from the source map
    return [stale_textures(sorted(stale), can_carry)] if stale else []


def _painted(material: bpy.types.Material | None) -> Iterator[Lookup]:
    """Bake targets and blank images are left out."""
    for lookup in lookups.of_material(material):
        image = lookup.image
        if lookup.uv_map is not None and (image.filepath or image.packed_file or image.is_dirty):
            yield lookup
