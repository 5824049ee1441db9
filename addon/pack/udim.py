"""Which faces have a UDIM material, and whether their new tiles suit its images."""

from collections.abc import Container, Mapping
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message, setting, warning

from ..mesh import reading, textures, tile_lists, uv_maps
from ..mesh.attributes import Array
from ..mesh.reading import Source

_Images = dict[bpy.types.Material, list[bpy.types.Image]]


def tiled_images(sources: list[Source]) -> _Images:
    """The UDIM images of each material that has any, whether or not they are active."""
    materials = dict.fromkeys(
        material
        for source in sources
        for obj in source.target.objects
        for material in reading.slot_materials(obj)
    )
    found = {
        material: [node.image for node in textures.image_nodes(material) if node.image.source == "TILED"]
        for material in materials
    }
    return {material: images for material, images in found.items() if images}


def tiled_faces(source: Source, materials: _Images) -> Array | None:
    """A bool per face, or None if none of the mesh's slots has one of these materials."""
    if not materials:
        return None
    tiled = _slots_with(source, materials)
    return tiled[source.slots] if tiled.any() else None


def _slots_with(source: Source, materials: Container[bpy.types.Material]) -> Array:
    """Linked duplicates may each have their own material in a slot."""
    by_slot = zip(*map(reading.slot_materials, source.target.objects), strict=True)
    return np.array([any(material in materials for material in slot) for slot in by_slot])


def warnings(
    sources: list[Source], meshes: list[dict[str, Any]], result: Mapping[str, Any], target_uv_map: str
) -> list[Message]:
    if not any("tiled" in mesh for mesh in meshes):
        return []
    before: dict[bpy.types.Image, set[int]] = {}
    after: dict[bpy.types.Image, set[int]] = {}
    for source, mesh, uv, islands in zip(sources, meshes, result["uv"], result["islands"], strict=False):
        if uv_maps.written(source, target_uv_map) != source.target.uv_map:
            continue  # the images still have the map that they were painted for
        packed = np.frombuffer(islands, np.int32) >= 0
        for material, images in tiled_images([source]).items():
            faces = _slots_with(source, [material])[source.slots]
            triangles = mesh["triangles"].reshape(-1, 3)[packed & faces[mesh["faces"]]]
            old, new = _tiles(mesh["uv"], triangles), _tiles(np.frombuffer(uv, np.float32), triangles)
            for image in images:
                before.setdefault(image, set()).update(old)
                # Copies that were offset for baking are meant to lie outside the image.
                after.setdefault(image, set()).update(new & set(result["report"]["tiles"]))

    found = []
    for image, tiles in after.items():
        present = {tile.number for tile in image.tiles}
        if len(tiles) == 1 and len(before[image] & present) > 1:
            found.append(_merged_tiles(image, min(tiles)))
        if missing := tiles - present:
            where = tile_lists.written(missing)
            sentence = f'The UDIM image "{image.name}" has no tile for the islands in {where}.'
            found.append(warning("udim_tiles_missing", sentence, figures={"tiles": sorted(missing)}))
    return found


def _merged_tiles(image: bpy.types.Image, tile: int) -> Message:
    return warning(
        "udim_tiles_merged",
        f'The image "{image.name}" has several UDIM tiles, but all its islands went into tile {tile}. ',
        setting("group_by", "TILE", "Group by Tile"),
        " keeps each in its own.",
        figures={"tile": tile},
        remedies=[
            {"group_by": "TILE", "group_layout": "TILES", "tiles": 1, "first_tile": tile_lists.FIRST_TILE}
        ],
    )


def _tiles(uv: Array, triangles: Array) -> set[int]:
    u, v = np.floor(uv.reshape(-1, 2)[triangles].mean(axis=1)).T
    numbers = (tile_lists.FIRST_TILE + u + tile_lists.TILES_PER_ROW * v)[
        (u >= 0) & (u < tile_lists.TILES_PER_ROW)
    ]
    return set(map(int, np.unique(numbers[np.isfinite(numbers)])))
