"""Gives a glTF file's parts their names back, and its animations and scenes their order.

Blender's names are short and unique, so it cuts long ones, numbers those that repeat, and makes up
those that are missing. Engines find nodes by name, and some find animations and scenes by number.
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
    names |= {("animations", animation.track_name): animation.name for animation in data.animations or []}
    names |= {("scenes", scene.name): scene.name for scene in data.scenes or []}
    return names


def restore(data: Any, names: Names) -> None:
    places = {key: place for place, key in enumerate(names)}
    shown = data.scenes[data.scene or 0]
    for kind in ("animations", "scenes"):
        getattr(data, kind).sort(key=lambda each, kind=kind: places.get((kind, each.name), len(places)))
    data.scene = data.scenes.index(shown)
    for kind in ("nodes", "meshes", "materials", "animations"):
        for each in getattr(data, kind):
            each.name = names.get((kind, each.name), each.name)
