"""Finds the texture size that a pack is for, from the materials' images."""

from collections.abc import Iterable, Iterator

import bpy

from skerry._messages import Message, warning

Size = tuple[int, int]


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


def resolve_size(
    asked: Size, images: list[bpy.types.Image], warnings: list[Message]
) -> tuple[Size, str | None]:
    """Fills in a side of 0 from the first image that loads, and gives that image's name."""
    if all(asked):
        return asked, None
    loaded = [image for image in images if all(image.size)]  # asking for the size loads the file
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
