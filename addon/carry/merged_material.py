"""Builds the one material that shows an atlas."""

import statistics
from collections.abc import Mapping

import bpy

from skerry._paint.drawing import Picture

from . import merging, rewiring
from .atlas import Atlas
from .merging import NORMALS, OCCLUSION

_ROW_PITCH = 300  # from one image node to the next


def build(atlas: Atlas, images: Mapping[Picture, bpy.types.Image]) -> bpy.types.Material:
    material, parts, uv_map = merging.new_material(atlas.name), atlas.parts, atlas.uv_map
    olds = [look.material for look in parts if look.material]
    material.use_backface_culling = bool(olds) and all(old.use_backface_culling for old in olds)
    if any(old.surface_render_method == "BLENDED" for old in olds):
        material.surface_render_method = "BLENDED"
    tree, shader = material.node_tree, merging.principled(material)
    shaders = [found.shader for found in parts.values() if found.shader]
    for setting in ("distribution", "subsurface_method"):
        if values := [getattr(it, setting) for it in shaders]:
            setattr(shader, setting, statistics.mode(values))
    for channel, value in atlas.values.items():
        if channel not in {*NORMALS, OCCLUSION}:
            socket = shader.inputs[channel]
            by_type = {"RGBA": [*value, 1], "VECTOR": value, "BOOLEAN": bool(value[0])}
            socket.default_value = by_type.get(socket.type, value[0])

    samplings = [sampling for found in parts.values() for sampling in found.samplings.values()]
    for row, (channel, picture) in enumerate(atlas.pictures.items()):
        node = rewiring.add_before(shader, "ShaderNodeTexImage", columns=5.5)
        node.location.y -= row * _ROW_PITCH
        node.image, node.label = images[picture], channel
        if samplings and all(sampling.closest for sampling in samplings):
            node.interpolation = "Closest"
        rewiring.read_uv_map(node, uv_map)
        output, user = node.outputs["Color"], shader
        if channel in NORMALS:
            is_directx = any(it.green == -1 for it in samplings) and any(
                it.flips_green for it in parts.values()
            )
            output = _through_normal_map(node, uv_map, is_directx)
        elif channel == "Alpha" and atlas.rounds_alpha:
            rounding = rewiring.add_before(node, "ShaderNodeMath", columns=-1.5)
            rounding.operation = "ROUND"
            tree.links.new(output, rounding.inputs[0])
            output = rounding.outputs[0]
        elif channel == OCCLUSION:
            user = rewiring.add_before(node, "ShaderNodeGroup", columns=-1.5)
            user.node_tree = next(filter(None, (found.exporter_group for found in parts.values())))
        tree.links.new(output, user.inputs[channel])
        if row == 0:
            tree.nodes.active = node
    return material


def _through_normal_map(image: bpy.types.Node, uv_map: str, flips_green: bool) -> bpy.types.NodeSocket:
    link, output = image.id_data.links.new, image.outputs["Color"]
    if flips_green:
        kinds = {"ShaderNodeSeparateColor": -1.5, "ShaderNodeInvert": -2.5, "ShaderNodeCombineColor": -3.5}
        separate, invert, combine = (rewiring.add_before(image, *pair) for pair in kinds.items())
        link(output, separate.inputs[0])
        link(separate.outputs[1], invert.inputs["Color"])
        for index, part in enumerate((separate.outputs[0], invert.outputs[0], separate.outputs[2])):
            link(part, combine.inputs[index])
        output = combine.outputs[0]
    normal_map = rewiring.add_before(image, "ShaderNodeNormalMap", columns=-4.5)
    normal_map.uv_map = uv_map
    link(output, normal_map.inputs["Color"])
    return normal_map.outputs[0]
