"""Walks a material's nodes against the flow, as if groups, reroutes and muted nodes were not there."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

Path = tuple[str, ...]  # the names of the group nodes that lead to a node, and then its own


class UnsupportedError(Exception):
    """The end of a sentence about a material."""


@dataclass(frozen=True)
class Node:
    """A node, in one use of its group."""

    data: bpy.types.Node
    groups: tuple[bpy.types.Node, ...] = ()

    @property
    def path(self) -> Path:
        return tuple(node.name for node in (*self.groups, self.data))

    @property
    def type(self) -> str:
        return str(self.data.type)

    def refused(self, reason: str) -> UnsupportedError:
        within = f' in the group "{self.groups[-1].node_tree.name}"' if self.groups else ""
        return UnsupportedError(f'its node "{self.data.label or self.data.name}"{within} {reason}')

    def inputs(self) -> list["Socket"]:
        """What feeds each input that the node's settings use."""
        return [_origin(self, socket) for socket in self.data.inputs if socket.enabled]

    def input(self, name: str) -> "Socket":
        return _origin(self, next(it for it in self.data.inputs if it.enabled and it.name == name))

    def is_animated(self) -> bool:
        animation = self.data.id_data.animation_data
        if animation is None:
            return False
        actions = [
            animation.action,
            *(strip.action for track in animation.nla_tracks for strip in track.strips),
        ]
        curves = [*animation.drivers, *(curve for action in actions if action for curve in _curves(action))]
        return any(curve.data_path.startswith(self.data.path_from_id()) for curve in curves)


@dataclass(frozen=True)
class Socket:
    """An output, or else an input that holds a plain value."""

    node: Node
    data: bpy.types.NodeSocket

    @property
    def maker(self) -> str | None:
        """The type of the node that computes it."""
        return self.node.type if self.data.is_output else None


def _curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    if bpy.app.version < (4, 4):
        return list(action.fcurves)
    strips = (strip for layer in action.layers for strip in layer.strips)
    return [curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves]


def _twin(socket: bpy.types.NodeSocket, others: Any) -> bpy.types.NodeSocket | None:
    """The same socket on the other side of a group's boundary."""
    return next((other for other in others if other.identifier == socket.identifier), None)


def _origin(node: Node, socket: bpy.types.NodeSocket) -> Socket:
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link is None:
        return Socket(node, socket)
    maker, output, groups = link.from_node, link.from_socket, node.groups
    if maker.mute:
        before = next((it.from_socket for it in maker.internal_links if it.to_socket == output), None)
    elif maker.type == "REROUTE":
        before = maker.inputs[0]
    elif maker.type == "GROUP_INPUT" and groups:
        maker, groups = groups[-1], groups[:-1]
        before = _twin(output, maker.inputs)
    elif maker.type == "GROUP" and maker.node_tree:
        ends = [it for it in maker.node_tree.nodes if it.type == "GROUP_OUTPUT" and it.is_active_output]
        before = _twin(output, ends[0].inputs) if ends else None
        maker, groups = (ends[0], (*groups, maker)) if ends else (maker, groups)
    else:
        return Socket(Node(maker, groups), output)
    if before is None or (maker.mute and not before.is_linked):
        return Socket(node, socket)
    return _origin(Node(maker, groups), before)


def tree_of(material: bpy.types.Material | None) -> bpy.types.NodeTree | None:
    if material is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    return material.node_tree


def all_nodes(tree: bpy.types.NodeTree, groups: tuple[bpy.types.Node, ...] = ()) -> Iterator[Node]:
    for node in tree.nodes:
        yield Node(node, groups)
        if node.type == "GROUP" and node.node_tree:
            yield from all_nodes(node.node_tree, (*groups, node))


def is_end(node: Node) -> bool:
    """A group with no outputs holds what an exporter reads, such as glTF's occlusion."""
    return node.type in {"OUTPUT_MATERIAL", "OUTPUT_AOV"} or (node.type == "GROUP" and not node.data.outputs)
