"""Finds the painted images that a pack leaves behind, by moving the UVs that they are read through."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message, setting, warning

from ..mesh import targets, textures, uv_maps
from ..mesh.reading import Source


def warnings(
    sources: list[Source], meshes: list[dict[str, Any]], result: Mapping[str, Any], target_uv_map: str
) -> list[Message]:
    readers: dict[bpy.types.Material | None, list[tuple[str, str]]] = {}
    stale = set()
    for source, mesh, uv in zip(sources, meshes, result["uv"], strict=False):
        for material in source.slot_materials:
            if material not in readers:
                readers[material] = list(_painted_images(material))
        if not any(readers[material] for material in source.slot_materials):
            continue
        old = uv_maps.other_uv(source, target_uv_map)
        changed = np.frombuffer(uv, np.float32) != (mesh["uv"] if old is None else old)
        corners = mesh["triangles"]
        moved = mesh["faces"][(changed[::2] | changed[1::2])[corners].reshape(-1, 3).any(axis=1)]
        for slot in np.flatnonzero(np.bincount(source.slots[moved])):
            material = source.slot_materials[slot]
            for image, asked in readers[material]:
                if _map_read(source.target.mesh, asked) == uv_maps.written(source, target_uv_map):
                    stale.add(image)
    if not stale:
        return []
    return [
        warning(
            "stale_textures",
            f"The new UVs no longer match the textures {targets.listed(sorted(stale))}. Bake them again, or "
            "pack the old layout with ",
            setting("carry_textures", True, "Carry Textures"),
            ".",
            remedies=[{"carry_textures": True}],
        )
    ]


def _map_read(mesh: bpy.types.Mesh, asked: str) -> str:
    """A node that names no map, or a missing one, reads the map that is active for rendering."""
    rendered = (str(layer.name) for layer in mesh.uv_layers if layer.active_render)
    return asked if asked in mesh.uv_layers else next(rendered, "")


def _painted_images(material: bpy.types.Material | None) -> Iterator[tuple[str, str]]:
    """The names of each image and of a UV map that it is read through. Bake targets are left out."""
    for node in textures.connected_image_nodes(material):
        image = node.image
        if image.filepath or image.packed_file or image.is_dirty:  # or else it is blank
            yield from ((image.name, name) for name in _maps_feeding(node))


def _maps_feeding(image_node: bpy.types.Node) -> set[str]:
    waiting = list(image_node.inputs["Vector"].links)
    names, seen = set() if waiting else {""}, set()
    while waiting:
        link = waiting.pop()
        node = link.from_node
        if node.type == "UVMAP":
            names.add(node.uv_map)
        elif node.type == "ATTRIBUTE":
            names.add(node.attribute_name)
        elif node.type in {"GROUP", "GROUP_INPUT"} or (node.type, link.from_socket.name) == (
            "TEX_COORD",
            "UV",
        ):
            names.add("")  # groups are not followed, and most pass on the usual map
        elif node not in seen:
            seen.add(node)
            waiting += [each for socket in node.inputs for each in socket.links]
    return names
