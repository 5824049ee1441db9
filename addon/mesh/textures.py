"""Finds the texture size that a pack is for, from the materials' images."""

from collections.abc import Iterable, Iterator

import bpy

from skerry._paint.model import Size
from skerry._paint.sizes import resolve as resolve_size

__all__ = ["Size", "active_images", "connected_image_nodes", "image_nodes", "resolve_size"]


def _image_nodes(tree: bpy.types.NodeTree) -> Iterator[bpy.types.Node]:
    """The active one first. `show_texture` stays on the image node that was last active."""
    for node in sorted(tree.nodes, key=lambda node: (node != tree.nodes.active, not node.show_texture)):
        if node.type == "TEX_IMAGE" and node.image:
            yield node
        elif node.type == "GROUP" and node.node_tree:
            yield from _image_nodes(node.node_tree)


def image_nodes(material: bpy.types.Material | None) -> Iterator[bpy.types.Node]:
    """Those that have an image, the active one first."""
    if material and material.node_tree:
        yield from _image_nodes(material.node_tree)


def connected_image_nodes(material: bpy.types.Material | None) -> Iterator[bpy.types.Node]:
    """Those that feed another node, as a bake target does not."""
    for node in image_nodes(material):
        if not node.mute and any(output.is_linked for output in node.outputs):
            yield node


def active_images(materials: Iterable[bpy.types.Material | None]) -> list[bpy.types.Image]:
    """Each material's active image, in order."""
    nodes = (next(image_nodes(material), None) for material in materials)
    return list(dict.fromkeys(node.image for node in nodes if node))
