"""Copies of meshes and of all that reads them, which can be changed and evaluated in their place."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy

Users = Mapping[bpy.types.ID, set[bpy.types.ID]]

# A copy of one would start its simulation again, in the cache of the original.
_SIMULATIONS = {"CLOTH", "COLLISION", "DYNAMIC_PAINT", "FLUID", "PARTICLE_SYSTEM", "SOFT_BODY"}
# These read no UVs, and make each face from one face. At the end of a stack they would only cost time.
_HARMLESS = {"ARMATURE", "EDGE_SPLIT", "MULTIRES", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL"}


def readers(meshes: Collection[bpy.types.Mesh]) -> Users:
    """The meshes and whatever refers to them, however indirectly, each with its own users."""
    kinds = {"OBJECT", "COLLECTION", "NODETREE"}
    users, found, waiting = bpy.data.user_map(value_types=kinds), {}, list(meshes)
    while waiting:
        if (data := waiting.pop()) not in found:
            found[data] = users.get(data, set())
            waiting += found[data]
    return found


def modifiers(obj: bpy.types.Object, renders: bool) -> list[str]:
    """The names of those that need to be evaluated, in order."""
    shown = [it for it in obj.modifiers if (it.show_render if renders else it.show_viewport)]
    live = [it for it in shown if it.type not in _SIMULATIONS]
    while live and live[-1].type in _HARMLESS:
        live.pop()
    return [it.name for it in live]


class StandIns:
    """Python can evaluate only for the viewport, so with `renders` the copies show there as in a render."""

    def __init__(self, users: Users, renders: bool) -> None:
        self.copies: dict[bpy.types.ID, Any] = {}
        self.asks_for_viewport = False  # whether any nodes do
        self._users, self._renders = users, renders

    def of(self, data: Any) -> Any:
        """Whatever cannot read the meshes stands for itself."""
        if data in self.copies or not (data in self._users or isinstance(data, bpy.types.GeometryNodeTree)):
            return self.copies.get(data, data)
        is_collection = isinstance(data, bpy.types.Collection)
        copy = self.copies[data] = bpy.data.collections.new(data.name) if is_collection else data.copy()
        if is_collection:
            self._fill_collection(copy, data)
        elif isinstance(data, bpy.types.Mesh):
            self._fill_mesh(copy, data)
        elif isinstance(data, bpy.types.Object):
            self._fill_object(copy, data)
        else:
            self._fill_nodes(copy)
        return copy

    def _fill_collection(self, copy: bpy.types.Collection, collection: bpy.types.Collection) -> None:
        copy.instance_offset = collection.instance_offset
        for obj in collection.objects:
            copy.objects.link(self.of(obj))
        for child in collection.children:
            copy.children.link(self.of(child))

    def _fill_mesh(self, copy: bpy.types.Mesh, mesh: bpy.types.Mesh) -> None:
        if mesh.is_editmode:
            edited = bmesh.from_edit_mesh(mesh).copy()
            edited.to_mesh(copy)
            edited.free()
        for user in self._users[mesh]:
            self.of(user)

    def _fill_object(self, copy: bpy.types.Object, obj: bpy.types.Object) -> None:
        copy.animation_data_clear()  # the present values stay
        copy.hide_viewport = False
        if obj.data in self._users:
            copy.data = self.of(obj.data)
        if obj.instance_collection:
            copy.instance_collection = self.of(obj.instance_collection)
        live = modifiers(obj, self._renders)
        for modifier in copy.modifiers:
            modifier.show_viewport = modifier.name in live
            if modifier.type in {"MULTIRES", "SUBSURF"}:
                modifier.levels = min(modifier.render_levels if self._renders else modifier.levels, 1)
                modifier.uv_smooth = "NONE"  # smoothing heeds the winding of faces that have no UV area
            self._redirect(modifier)
            if modifier.type == "NODES":
                self._redirect_inputs(modifier)

    def _fill_nodes(self, tree: bpy.types.NodeTree) -> None:
        for node in list(tree.nodes):
            self._redirect(node)
            for socket in node.inputs:
                if socket.type in {"COLLECTION", "OBJECT"}:
                    self._redirect(socket)
            if node.bl_idname == "GeometryNodeIsViewport" and self._renders:
                self.asks_for_viewport = True
                never = tree.nodes.new("FunctionNodeInputBool")
                for socket in [link.to_socket for link in node.outputs[0].links if not link.is_muted]:
                    tree.links.new(never.outputs[0], socket)

    def _redirect(self, holder: Any) -> None:
        for each in holder.bl_rna.properties:
            if each.type == "POINTER" and not each.is_readonly:
                value = getattr(holder, each.identifier)
                if isinstance(value, bpy.types.ID) and self.of(value) != value:
                    setattr(holder, each.identifier, self.of(value))

    def _redirect_inputs(self, modifier: bpy.types.Modifier) -> None:
        """They were custom properties before Blender 5.2."""
        if not hasattr(modifier, "properties"):
            for key, value in list(modifier.items()):
                if isinstance(value, bpy.types.ID):
                    modifier[key] = self.of(value)
        elif modifier.node_group:
            inputs = modifier.properties.inputs
            for each in inputs.bl_rna.properties:
                if each.type == "POINTER" and each.identifier != "rna_type":
                    self._redirect(getattr(inputs, each.identifier))


@contextmanager
def in_scene(objects: Collection[bpy.types.Object], users: Users, renders: bool) -> Iterator[StandIns]:
    """In the artist's own scene, since evaluating another would reset poses that have no keyframe yet."""
    made = StandIns(users, renders)
    try:
        for obj in objects:
            bpy.context.scene.collection.objects.link(made.of(obj))
        yield made
    finally:
        bpy.data.batch_remove(list(made.copies.values()))
