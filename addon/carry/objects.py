"""Finds what else on an object, besides its faces' materials, depends on the old layout."""

from collections.abc import Collection, Iterator

import bpy

from ..mesh import reading, textures


def problems(obj: bpy.types.Object, slots: Collection[int], uv_map: str, merges: bool) -> Iterator[str]:
    """`slots` are those of the packed faces, and `uv_map` is the map that will change."""
    if not obj.is_editable and any(slot.link == "OBJECT" for slot in obj.material_slots):
        yield f'The materials of "{obj.name}" cannot be changed, since it is linked from a library.'

    def any_breaks(materials: Iterator[bpy.types.Material | None]) -> bool:
        """Whether faces can no longer be switched to these. A merge takes their slots away."""
        return any(merges or any(textures.image_nodes(it)) for it in materials)

    start, own = f'The textures of "{obj.name}" cannot be carried:', reading.slot_materials(obj)
    for modifier in (it for it in obj.modifiers if it.show_render):
        if _depends_on_layout(modifier, uv_map):
            reason = "moves the UVs or reads a texture through them"
        elif any_breaks(own[it] for slot in slots for it in _other_slots(modifier, slot, len(own))):
            reason = "gives faces another material"
        else:
            continue
        yield f'{start} its modifier "{modifier.name}" {reason}. Apply it first.'

    variants = getattr(obj.data, "gltf2_variant_mesh_data", ())
    shown = {slot: own[slot] for slot in slots}
    if any_breaks(
        it.material for it in variants if shown.get(it.material_slot_index, it.material) != it.material
    ):
        yield f"{start} it has glTF material variants. Remove them first."


def _depends_on_layout(modifier: bpy.types.Modifier, uv_map: str) -> bool:
    if modifier.type in {"MIRROR", "ARRAY"}:
        flips = modifier.type == "MIRROR" and (modifier.use_mirror_u or modifier.use_mirror_v)
        return bool(flips or modifier.offset_u % 1 or modifier.offset_v % 1)
    if modifier.type == "NODES":
        return bool(modifier.node_group) and _names(modifier.node_group, uv_map)
    reads = getattr(modifier, "texture_coords", None) == "UV" and modifier.texture
    moves = modifier.type in {"UV_WARP", "UV_PROJECT"}
    return bool(reads or moves) and modifier.uv_layer in {"", uv_map}


def _names(tree: bpy.types.NodeTree, uv_map: str) -> bool:
    """Whether geometry nodes read the map by name."""
    return any(
        node.inputs["Name"].default_value == uv_map and any(it.is_linked for it in node.outputs)
        if node.type == "INPUT_ATTRIBUTE"
        else node.type == "GROUP" and node.node_tree and _names(node.node_tree, uv_map)
        for node in tree.nodes
        if not node.mute
    )


def _other_slots(modifier: bpy.types.Modifier, slot: int, count: int) -> set[int]:
    """Those that it gives to faces which it makes from the faces of `slot`."""
    given = []
    if modifier.type in {"SOLIDIFY", "WIREFRAME"}:
        given = [slot + modifier.material_offset, slot + getattr(modifier, "material_offset_rim", 0)]
    elif modifier.type == "BEVEL" and modifier.material >= 0:
        given = [modifier.material]
    return {min(max(it, 0), count - 1) for it in given} - {slot}
