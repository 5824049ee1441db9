"""Which faces have a UDIM material, and whether their new tiles suit its images."""

from collections.abc import Container, Mapping
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message, setting, warning

from ..mesh import reading, targets, textures, tile_lists, uv_maps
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
    sources: list[Source], meshes: list[dict[str, Any]], result: Mapping[str, Any], options: dict[str, Any]
) -> list[Message]:
    if not any("tiled" in mesh for mesh in meshes):
        return []
    before: dict[bpy.types.Image, set[int]] = {}  # of the islands that lay in one tile
    after: dict[bpy.types.Image, set[int]] = {}
    spanning: dict[bpy.types.Image, dict[int, tuple[str, int]]] = {}  # a face of each of the others
    for source, mesh, uv, numbers in zip(sources, meshes, result["uv"], result["islands"], strict=False):
        if uv_maps.written(source, options["target_uv_map"]) != source.target.uv_map:
            continue  # the images still have the map that they were painted for
        islands = np.frombuffer(numbers, np.int32)
        for material, images in tiled_images([source]).items():
            chosen = (islands >= 0) & _slots_with(source, [material])[source.slots[mesh["faces"]]]
            triangles = mesh["triangles"].reshape(-1, 3)[chosen]
            old, new = _tiles(mesh["uv"], triangles), _tiles(np.frombuffer(uv, np.float32), triangles)
            for image in images:
                shown = np.isin(old, [tile.number for tile in image.tiles])
                whole, faces = _by_span(islands[chosen][shown], old[shown], mesh["faces"][chosen][shown])
                before.setdefault(image, set()).update(whole)
                spanning.setdefault(image, {}).update(
                    {k: (source.target.name, it) for k, it in faces.items()}
                )
                # Copies that were offset for baking are meant to lie outside the image.
                after.setdefault(image, set()).update(np.intersect1d(new, result["report"]["tiles"]).tolist())

    found = []
    spanned: dict[int, tuple[str, int]] = {}
    by_tile = options["group_by"] == "TILE" or (options["group_by"], options["tiles"]) == ("AUTO", 1)
    for image, tiles in after.items():
        if len(tiles) == 1 and len(before[image]) > 1:
            found.append(_merged_tiles(image, min(tiles), options))
        if len(tiles) == 1 and not by_tile:  # by tile, the library names them
            spanned |= spanning[image]
        if missing := tiles - {tile.number for tile in image.tiles}:
            where = tile_lists.written(missing)
            sentence = f'The UDIM image "{image.name}" has no tile for the islands in {where}.'
            found.append(warning("udim_tiles_missing", sentence, figures={"tiles": sorted(missing)}))
    return found + ([_across_tiles(spanned)] if spanned else [])


def _by_span(islands: Array, tiles: Array, faces: Array) -> tuple[list[int], dict[int, int]]:
    """The tiles of the islands that lie in just one, and the first face of each other island."""
    numbers, firsts, of_triangle = np.unique(islands, return_index=True, return_inverse=True)
    spans = np.bincount(of_triangle, tiles != tiles[firsts][of_triangle]) > 0
    return tiles[firsts[~spans]].tolist(), dict(np.c_[numbers, faces[firsts]][spans].tolist())


def _across_tiles(faces: dict[int, tuple[str, int]]) -> Message:
    first = faces[min(faces)]
    subject = "The island at {}" if len(faces) == 1 else f"{len(faces)} islands, such as the one at {{}},"
    sentence = (
        f"{subject.format(targets.face(*first))} lay in several UDIM tiles, and went whole into one. "
        "To keep each part in its tile, split the UVs along the tiles' edge and move the parts apart."
    )
    message = targets.warning_at(first, "across_udim_tiles", sentence, figures={"count": len(faces)})
    return message | {"islands": sorted(faces)}


def _merged_tiles(image: bpy.types.Image, tile: int, options: dict[str, Any]) -> Message:
    in_tiles = {"group_by": "TILE", "group_layout": "TILES", "tiles": 1, "first_tile": tile_lists.FIRST_TILE}
    remedy = {
        name: value for name, value in (in_tiles | {"stack_offset": 0}).items() if options[name] != value
    }
    advice = setting("group_by", "TILE", "Group by Tile")
    if "group_by" not in remedy:
        advice = setting("group_layout", "TILES", "The group layout Tiles")
    return warning(
        "udim_tiles_merged",
        f'The image "{image.name}" has several UDIM tiles, but all its islands went into tile {tile}. ',
        advice,
        " keeps each in its own.",
        figures={"tile": tile},
        remedies=[remedy],
    )


def _tiles(uv: Array, triangles: Array) -> Array:
    return tile_lists.numbers(np.floor(uv.reshape(-1, 2)[triangles].mean(axis=1)))
