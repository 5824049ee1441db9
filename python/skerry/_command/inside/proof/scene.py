"""Reads what Blender holds: for .blend files, and for those that only its importers can read."""

import importlib
from pathlib import Path

import bpy
import numpy as np

from .. import textures
from ..formats import corners
from .inventory import (
    ANIMATIONS,
    MATERIALS,
    MESHES,
    TEXTURES,
    TRIANGLES,
    UNHELD,
    UNSHOWN,
    UV_MAPS,
    Inventory,
    Item,
    count_triangles,
    is_whole_image,
)

READER = "Blender"
_KEEP_FACES = {"ARMATURE", "MESH_SEQUENCE_CACHE", "SUBSURF"}


def read(inventory: Inventory) -> None:
    inventory.reader = READER
    image_nodes = importlib.import_module("skerry._addon.mesh.textures").connected_image_nodes
    objects = _add_meshes(inventory)
    for material in {slot.material for obj in objects for slot in obj.material_slots} - {None}:
        inventory.add(MATERIALS, material.name, 1, UNHELD)
        for image in {node.image for node in image_nodes(material)}:
            path = textures.path_of(image)
            is_whole = all(is_whole_image(each.packed_file.data) for each in image.packed_files)
            if not image.packed_files and image.source in {"FILE", "TILED"}:
                is_whole = inventory.has_image(path)
            inventory.add_texture(TEXTURES, path.name if image.filepath_raw else image.name, is_whole, UNHELD)
    for action in bpy.data.actions:
        inventory.add(ANIMATIONS, action.name, bool(action.users), UNHELD)


def passed_over() -> list[Item]:
    """The faces that an exporter may leave out."""
    inventory = Inventory(Path())
    _add_meshes(inventory)
    return [item for item in inventory.items if item.excuse and item.kind in {MESHES, TRIANGLES, UV_MAPS}]


def _add_meshes(inventory: Inventory) -> list[bpy.types.Object]:
    """Those of the scenes. What no scene reaches goes on any save."""
    old_map = importlib.import_module("skerry._addon.carry.painted_meshes").OLD_MAP  # which a carry adds
    reached = {obj for scene in bpy.data.scenes for obj in scene.objects}
    objects = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj in reached and obj.data.polygons]
    shown = {obj for obj in bpy.context.view_layer.objects if obj.visible_get() and not obj.hide_render}
    for obj in objects:
        is_modified = any(modifier.type not in _KEEP_FACES for modifier in obj.modifiers)
        is_replaced = obj.is_instancer or (obj.parent and obj.parent.instance_type in {"VERTS", "FACES"})
        excuse = "" if obj in shown and not is_modified and not is_replaced else UNSHOWN
        mesh = obj.data
        sizes, vertices = (
            corners.read(mesh.polygons, "loop_total", np.int32),
            corners.read(mesh.loops, "vertex_index", np.int32),
        )
        maps = sum(not layer.name.startswith(old_map) for layer in mesh.uv_layers)
        inventory.add_mesh(obj.name, *count_triangles(sizes, vertices), maps, excuse)
    return objects
