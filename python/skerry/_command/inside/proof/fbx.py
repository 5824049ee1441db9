"""Reads the elements of a binary FBX file."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..formats import fbx_elements
from ..formats.fbx_elements import children, value
from .inventory import (
    ANIMATIONS,
    COLOUR_TEXTURES,
    MATERIALS,
    NORMAL_TEXTURES,
    TEXTURES,
    UNHELD,
    Inventory,
    count_triangles,
    is_whole_image,
)

_TRANSFORM = {b"Lcl Translation", b"Lcl Rotation", b"Lcl Scaling"}
_KINDS = {b"DiffuseColor": COLOUR_TEXTURES, b"NormalMap": NORMAL_TEXTURES}


def read(inventory: Inventory) -> None:
    """Leaves the inventory alone if only Blender's built-in importer reads this file."""
    if (parsed := fbx_elements.parse(inventory.file)) is None:
        return
    inventory.reader = "FBX"
    if not fbx_elements.has_end_mark(inventory.file):
        inventory.damage = "it is cut short"
    graph = _Graph(parsed[0])
    materials: dict[int, Any] = {}
    for model in graph.all(b"Model"):
        for _, geometry in graph.inputs(model, b"Geometry")[:1]:
            stored = np.array(value(geometry, b"PolygonVertexIndex") or [], int)  # a face's last is inverted
            if geometry.props[-1] != b"Mesh" or not len(stored):
                continue
            sizes = np.diff(np.flatnonzero(stored < 0), prepend=-1)
            counts = count_triangles(sizes, np.where(stored < 0, ~stored, stored))
            inventory.add_mesh(_name(model), *counts, len(children(geometry, b"LayerElementUV")))
            materials |= {each.props[0]: each for _, each in graph.inputs(model, b"Material")}
    _add_materials(inventory, graph, list(materials.values()))
    for stack in graph.all(b"AnimationStack"):
        _add_take(inventory, graph, stack)


def _add_materials(inventory: Inventory, graph: "_Graph", materials: list[Any]) -> None:
    embedded = {
        _path(video): is_whole_image(data)
        for video in graph.all(b"Video")
        if (data := value(video, b"Content"))
    }
    for material in materials:
        inventory.add(MATERIALS, _name(material))
        layered = graph.inputs(material, b"LayeredTexture")
        layers = [(b"", texture) for _, stack in layered for _, texture in graph.inputs(stack, b"Texture")]
        for role, texture in [*dict(graph.inputs(material, b"Texture")).items(), *layers]:
            media = [texture, *(video for _, video in graph.inputs(texture, b"Video"))]
            paths = [
                _path(each, key) for each in media for key in (b"RelativeFilename", b"FileName", b"Filename")
            ]
            if paths := list(filter(None, paths)):
                is_whole = any(
                    embedded[path] if path in embedded else inventory.has_image(path) for path in paths
                )
                kind = _KINDS.get(role, TEXTURES)
                inventory.add_texture(kind, paths[0], is_whole, "" if role in _KINDS else UNHELD)


def _add_take(inventory: Inventory, graph: "_Graph", stack: Any) -> None:
    """One in which nothing changes is no animation. Maya and 3ds Max put such a take into every file."""
    layers = graph.inputs(stack, b"AnimationLayer")
    nodes = (node for _, layer in layers for _, node in graph.inputs(layer, b"AnimationCurveNode"))
    changed = {
        role
        for node in nodes
        for _, curve in graph.inputs(node, b"AnimationCurve")
        if len(set(value(curve, b"KeyValueFloat") or [])) > 1
        for role in graph.roles[node.props[0]]
    }
    inventory.add(ANIMATIONS, _name(stack), bool(changed), "" if changed & _TRANSFORM else UNHELD)


def _name(element: Any) -> str:
    return str(element.props[1].partition(b"\0\1")[0].decode(errors="replace"))


def _path(medium: Any, key: bytes = b"RelativeFilename") -> str:
    return (value(medium, key) or b"").decode(errors="replace").replace("\\", "/")


class _Graph:
    """The objects, and which is connected to which."""

    def __init__(self, root: Any) -> None:
        objects, links = (
            [each for part in children(root, name) for each in part.elems if each and each.props]
            for name in (b"Objects", b"Connections")
        )
        self._objects = {each.props[0]: each for each in objects}
        self._inputs: defaultdict[Any, list[tuple[bytes, Any]]] = defaultdict(list)
        self.roles: defaultdict[Any, set[bytes]] = defaultdict(set)  # the properties that each object feeds
        for link in links:
            source, target, role = [*link.props, b"", b"", b""][1:4]
            if source in self._objects:
                self._inputs[target].append((role, self._objects[source]))
                self.roles[source].add(role)

    def all(self, kind: bytes) -> list[Any]:
        return [each for each in self._objects.values() if each.id == kind]

    def inputs(self, element: Any, kind: bytes) -> list[tuple[bytes, Any]]:
        """Each with the property that it feeds, if any."""
        return [(role, each) for role, each in self._inputs[element.props[0]] if each.id == kind]
