"""Where each image of a material is looked up. Unlike a carry, this makes the best of any nodes."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy

from ..carry import coordinates, graph
from ..mesh import textures, uv_maps


@dataclass(frozen=True)
class Lookup:
    image: bpy.types.Image
    uv_map: str | None  # as the node names it, or None for a bake target, which is not connected
    mapping: coordinates.Mapping
    extension: tuple[str, str]

    def map_of(self, mesh: bpy.types.Mesh) -> str:
        """A node that names no map, or a missing one, reads the map that is active for rendering."""
        return self.uv_map if self.uv_map and self.uv_map in mesh.uv_layers else uv_maps.rendered(mesh)


def of_material(material: bpy.types.Material | None) -> Iterator[Lookup]:
    if material is None or material.node_tree is None:
        return
    active = next(textures.image_nodes(material), None)
    for node in graph.all_nodes(material.node_tree):
        data = node.data
        if node.type != "TEX_IMAGE" or not data.image:
            continue
        plain = coordinates.IDENTITY, (data.extension, data.extension)
        if data.mute or not any(output.is_linked for output in data.outputs):
            if data == active:
                yield Lookup(data.image, None, *plain)
        elif found := coordinates.of_image(node):
            yield Lookup(data.image, found.uv_map, found.mapping, found.extension)
        else:
            yield from (Lookup(data.image, name, *plain) for name in sorted(_maps_feeding(data)))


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
