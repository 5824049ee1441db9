"""Gives a glTF file's nodes, meshes and materials their names back.

Blender's names are short and unique, so it cuts long ones, numbers those that repeat, and makes up
those that are missing. Engines find nodes by name.
"""

from typing import Any

import bpy

Names = dict[tuple[str, str], str | None]  # from a glTF list and Blender's name, to the original name


def rejoin_skinned_nodes(importer: Any) -> None:
    """The importer parts a skinned mesh from its node if any animation, even of morphs, names that."""
    for key, moved in importer.vnodes.items():
        number, _, kind = str(key).partition(".")
        if kind != "skinned":
            continue
        node = importer.vnodes[int(number)]
        left = getattr(node, "blender_object", None)
        if left and left.type == "EMPTY" and not left.children and not left.animation_data:
            name, node.blender_object = left.name, moved.blender_object
            node.blender_object.id_properties_ensure().update(left.id_properties_ensure())
            bpy.data.objects.remove(left)
            node.blender_object.name = name


def originals(importer: Any) -> Names:
    data = importer.data
    names: Names = {}
    for number, node in enumerate(data.nodes or []):
        if made := getattr(importer.vnodes[number], "blender_object", None):
            names["nodes", made.name] = node.name
    # Bones are numbered apart from objects, so a bone's name may be an object's too.
    for armature in bpy.data.armatures:
        for bone in armature.bones:
            names.pop(("nodes", bone.name), None)
    for mesh in data.meshes or []:
        names |= {("meshes", name): mesh.name for name in mesh.blender_name.values()}
    for material in data.materials or []:
        names |= {("materials", name): material.name for name in material.blender_material.values()}
    return names


def restore(data: Any, names: Names) -> None:
    for kind in ("nodes", "meshes", "materials"):
        for each in getattr(data, kind):
            each.name = names.get((kind, each.name), each.name)
