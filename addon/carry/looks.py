"""What a material reads through the packed UV map, and whether all of that can be carried."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import bpy

from skerry._paint import model
from skerry._paint.model import Sampling

from . import coordinates, graph, normals, pixels
from .graph import Node, UnsupportedError


@dataclass(frozen=True)
class Maps:
    """The names of a mesh's UV maps."""

    read: str
    written: str
    rendered: str

    def is_read(self, name: str, node: Node) -> bool:
        """Whether a node that gives this name, or none, gets the map whose layout is packed."""
        name = name or self.rendered
        if name == self.written != self.read:
            raise node.refused(f'reads the UV map "{name}", which the new layout would overwrite')
        return name == self.read

    @property
    def new_name(self) -> str:
        """What nodes should call the written map."""
        return "" if self.written == self.rendered else self.written


@dataclass(eq=False)
class Look(model.Look):
    """Its images go by their nodes."""

    maps: Maps
    normal_maps: list[Node] = field(default_factory=list)  # those whose tangents will change
    idle: list[bpy.types.Image] = field(default_factory=list)  # in nodes that lead nowhere

    @staticmethod
    def blank(material: bpy.types.Material | None, maps: Maps) -> "Look":
        return Look(material.name_full if material else "(no material)", material, maps)


def read(material: bpy.types.Material | None, maps: Maps, normal_format: str) -> Look:
    look = Look.blank(material, maps)
    if (tree := graph.tree_of(material)) is None:
        return look
    nodes = list(graph.all_nodes(tree))
    seen: set[Node] = set()
    for end in filter(graph.is_end, nodes):
        _visit(look, end, end, seen)
    look.idle = [it.data.image for it in nodes if it.type == "TEX_IMAGE" and it.data.image and it not in seen]

    for normal_map in look.normal_maps:
        for node, flipped in normals.images(normal_map).items():
            if node in look.images:
                green = -1 if flipped or normal_format == "DIRECTX" else 1
                look.images[node] = replace(look.images[node], green=green)
            elif node.data.image:
                raise node.refused("is a normal map that takes only its tangents from the packed UV map")
    for node in _shown_images(look, list(filter(graph.is_end, nodes))):
        if node in look.images and look.images[node].green:
            raise node.refused("is a normal map whose colour has another use, which needs a node of its own")
    return look


def _shown_images(look: Look, waiting: list[Node]) -> Iterator[Node]:
    """The image nodes whose colour reaches one of these nodes other than as a normal."""
    seen: set[Node] = set()
    while waiting:
        node = waiting.pop()
        inputs = [node.input("Strength")] if node in look.normal_maps else node.inputs()
        for socket in (it for it in inputs if it.maker):
            if socket.maker == "TEX_IMAGE" and socket.data.name == "Color":
                yield socket.node
            if socket.node not in seen:
                seen.add(socket.node)
                waiting.append(socket.node)


def _visit(look: Look, node: Node, user: Node, seen: set[Node]) -> None:
    """`user` is the node to name if the UVs turn up. A Mapping node is seldom to blame."""
    if node in seen:
        return
    seen.add(node)
    if node.type == "TEX_IMAGE" and _takes_image(look, node):
        return
    _check_tangents(look, node)
    if node.type != "MAPPING" or user.type == "TEX_IMAGE":
        user = node
    for socket in node.inputs():
        uv_map = coordinates.uv_map_of(socket)
        if uv_map is not None and look.maps.is_read(uv_map, user):
            is_texture = user.type.startswith("TEX_") and user.type != "TEX_ENVIRONMENT"
            reason = "is a procedural texture driven by the UVs" if is_texture else "distorts the UVs"
            raise user.refused("moves the UVs over time" if user.is_animated() else reason)
        if socket.maker:
            _visit(look, socket.node, user, seen)


def _takes_image(look: Look, node: Node) -> bool:
    """Whether there is no need to look further back."""
    image = node.data.image
    if image is None:
        return True
    found = coordinates.of_image(node)
    if found and look.maps.is_read(found.uv_map, node):
        if node.data.projection != "FLAT":
            raise node.refused("has a projection other than Flat")
        if problem := pixels.why_unreadable(image):
            raise UnsupportedError(f'its image "{image.name}" {problem}')
        extension = ("CLIP", "CLIP") if image.source == "TILED" else found.extension
        look.images[node] = Sampling(
            pixels.described(image), found.mapping, extension, node.data.interpolation == "Closest"
        )
    return found is not None


def _check_tangents(look: Look, node: Node) -> None:
    data = node.data
    uses_uvs = getattr(data, "space", None) == "TANGENT" or getattr(data, "direction_type", None) == "UV_MAP"
    if uses_uvs and look.maps.is_read(getattr(data, "uv_map", ""), node):
        if node.type != "NORMAL_MAP":
            raise node.refused("follows the direction of the UVs")
        look.normal_maps.append(node)
