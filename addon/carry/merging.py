"""Reads materials as one formula for each input of a Principled BSDF."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from skerry._paint.model import Sampling

from ..mesh.attributes import Array
from . import cutouts, formulas, graph, normals
from .formulas import Formula
from .graph import Node, Socket, UnsupportedError
from .looks import Look

OCCLUSION = "Occlusion"
NORMALS = ("Normal", "Coat Normal")

_FLAT = (0.5, 0.5, 1)
_COLOUR_SPACES = {"sRGB", "Linear Rec.709", "scene_linear"}


@dataclass
class Channels:
    """One material. An input that has no formula has its default."""

    inputs: dict[str, Formula] = field(default_factory=dict)
    samplings: dict[Node, Sampling] = field(default_factory=dict)
    shader: bpy.types.Node | None = None
    cutout: Formula | None = None  # what its nodes round to get the alpha
    flips_green: bool = False  # whether its nodes do
    exporter_group: bpy.types.NodeTree | None = None  # the one that takes the occlusion


def channels(look: Look, normal_format: str) -> Channels:
    found, material = Channels(samplings=dict(look.images)), look.material
    if (tree := graph.tree_of(material)) is None:
        if material:
            plain = {
                "Base Color": material.diffuse_color,
                "Metallic": material.metallic,
                "Roughness": material.roughness,
            }
            found.inputs = {name: formulas.constant(value) for name, value in plain.items()}
        return found

    shader = _shader(tree)
    for data in (it for it in shader.data.inputs if it.enabled):
        socket = shader.input(data.name)
        if data.name in NORMALS:
            if socket.maker:
                found.inputs[data.name] = _normal(socket, look, found, normal_format)
        elif data.name == "Tangent" and socket.maker:
            raise socket.node.refused("sets the tangent")
        elif data.name != "Tangent":
            found.inputs[data.name] = (formulas.number if data.type == "VALUE" else formulas.read)(socket)
    found.shader, found.cutout = shader.data, cutouts.read(shader.input("Alpha"))
    for node in filter(graph.is_end, graph.all_nodes(tree)):
        if node.type == "GROUP" and OCCLUSION in node.data.inputs and node.input(OCCLUSION).maker:
            found.inputs[OCCLUSION] = formulas.number(node.input(OCCLUSION))
            found.exporter_group = node.data.node_tree

    emission = formulas.combined(
        np.multiply, found.inputs["Emission Color"], found.inputs["Emission Strength"]
    )
    for formula in (*found.inputs.values(), emission):
        _check_images(formula, look)
    used = {node for formula in found.inputs.values() for node in formula.images}
    if unused := [node for node in look.images if node not in used]:
        raise unused[0].refused("does not lead to the Principled BSDF")
    return found


def _shader(tree: bpy.types.NodeTree) -> Node:
    output = tree.get_output_node("CYCLES")
    inputs = Node(output).inputs() if output else []
    if not inputs or inputs[0].maker != "BSDF_PRINCIPLED":
        raise UnsupportedError("its surface is not one Principled BSDF")
    surface, *others = inputs
    if linked := [socket for socket in others if socket.maker]:
        raise linked[0].node.refused("gives it a volume, a displacement or a thickness")
    return surface.node


def _normal(socket: Socket, look: Look, found: Channels, normal_format: str) -> Formula:
    """In the format that was asked for, and with the node's strength applied as Cycles does."""
    if socket.node not in look.normal_maps:
        raise socket.node.refused("is not a Normal Map in the tangent space of the packed UVs")
    images = normals.images(socket.node)
    if not images:
        return formulas.constant(_FLAT)
    if socket.node.input("Color").maker in {"MIX", "MIX_RGB"}:
        raise socket.node.input("Color").node.refused("mixes normal maps")
    ((image, flipped),) = images.items()
    found.flips_green |= flipped
    green, flip = -1 if normal_format == "DIRECTX" else 1, 1
    if image in look.images:
        flip = 1 if look.images[image].green == green else -1
        found.samplings[image] = replace(look.images[image], green=green)

    def strengthened(stored: Array, strength: Array) -> Array:
        vectors = stored * 2 - 1
        tilt = vectors[..., :2] * strength * np.array([1, flip], np.float32)
        height = 1 + (vectors[..., 2:] - 1) * strength.clip(0, 1)
        vectors = np.concatenate([tilt, height], axis=-1)
        return np.asarray(vectors / np.abs(vectors).max(axis=-1, keepdims=True).clip(1) / 2 + 0.5)

    stored = Formula((image,), lambda texels: texels[image][..., :3])
    return formulas.combined(strengthened, stored, formulas.number(socket.node.input("Strength")))


def _check_images(formula: Formula, look: Look) -> None:
    grids = []
    for node in formula.images:
        if node not in look.images:
            raise node.refused("has no image, or does not read it through the packed UV map")
        sampling = look.images[node]
        space = sampling.image.handle.colorspace_settings
        if not space.is_data and space.name not in _COLOUR_SPACES:
            raise node.refused(f'has an image in the colour space "{space.name}"')
        grids.append((sampling.mapping, sampling.extension, sampling.image.sizes))
        if grids[-1] != grids[0]:
            raise node.refused("is combined with an image of another size or mapping")


def new_material(name: str) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def principled(material: bpy.types.Material) -> bpy.types.Node:
    return _shader(material.node_tree).data


def by_input(parts: Mapping[Look, Channels], shader: bpy.types.Node) -> dict[str, dict[Look, Formula]]:
    """Every material's formula for each input. `shader` is a new node, which has the defaults."""
    defaults: dict[str, Any] = {
        it.name: it.default_value for it in shader.inputs if it.enabled and it.name != "Tangent"
    }
    defaults |= dict.fromkeys(NORMALS, _FLAT) | {OCCLUSION: 1}
    table = {
        name: {look: found.inputs.get(name) or formulas.constant(value) for look, found in parts.items()}
        for name, value in defaults.items()
    }
    # Exporters take no image for the strength, so each material's goes into its colour.
    colours, strengths = table["Emission Color"], table["Emission Strength"]
    if plain_value(strengths) is None:
        lit = [
            it for look, it in strengths.items() if colours[look].images or colours[look].compute({}).any()
        ]
        most = max((1.0 if it.images else float(it.compute({})[0]) for it in lit), default=0.0) or 1.0
        for look in parts:
            colours[look] = formulas.combined(lambda a, b: a * b / most, colours[look], strengths[look])
            strengths[look] = formulas.constant(most)
    return table


def plain_value(by_look: Mapping[Look, Formula]) -> list[float] | None:
    """The three numbers that all the materials have, if they do."""
    if any(formula.images for formula in by_look.values()):
        return None
    first, *others = (formulas.colour(formula.compute({})) for formula in by_look.values())
    return [*map(float, first)] if all(np.allclose(first, other, atol=1e-6) for other in others) else None
