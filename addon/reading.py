"""Reads the chosen meshes into the arguments that the library takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from . import access, attributes, selection
from .access import Access
from .attributes import Array
from .targets import Target


@dataclass
class Source:
    """An open target. `selected` and `slots` have one entry per face."""

    target: Target
    access: Access
    selected: Array
    slots: Array
    slot_materials: list[bpy.types.Material | None]


@contextmanager
def opened(context: bpy.types.Context, targets: list[Target]) -> Iterator[list[Source]]:
    """One `Source` per target. The meshes must not be edited while they are open."""
    with access.opened([target.mesh for target in targets]) as accesses:
        yield [_source(context, *pair) for pair in zip(targets, accesses, strict=True)]


def _source(context: bpy.types.Context, target: Target, opened: Access) -> Source:
    faces = len(opened.readable.polygons)
    if target.mesh.is_editmode and context.mode == "EDIT_MESH":
        selected = selection.selected_faces(
            opened, target.mesh.uv_layers.active.name, context.scene.tool_settings
        )
    else:
        selected = np.ones(faces, np.bool_)
    materials = [slot.material for slot in target.objects[0].material_slots] or [None]
    slots = attributes.read_values(opened.readable, "material_index", np.int32, faces)
    return Source(target, opened, selected, slots.clip(0, len(materials) - 1), materials)


def selected_materials(sources: list[Source], first: int | None) -> list[bpy.types.Material | None]:
    """The materials of the selected faces, starting with the one whose session_uid is `first`."""
    used = dict.fromkeys(
        source.slot_materials[slot]
        for source in sources
        for slot in np.flatnonzero(np.bincount(source.slots[source.selected]))
    )
    return sorted(used, key=lambda material: not material or material.session_uid != first)


def library_meshes(sources: list[Source]) -> list[dict[str, Any]]:
    meshes = [geometry(source) for source in sources]
    if not all(source.selected.all() for source in sources):
        numbers: dict[bpy.types.Material | None, int] = {}
        for mesh, source in zip(meshes, sources, strict=True):
            by_slot = [numbers.setdefault(each, len(numbers)) for each in source.slot_materials]
            mesh["selected"] = source.selected[mesh["faces"]]
            mesh["materials"] = np.array(by_slot, np.int32)[source.slots[mesh["faces"]]]
    return meshes


def geometry(source: Source) -> dict[str, Any]:
    mesh = source.access.readable
    return {
        "name": source.target.name,
        "uv": attributes.read_vectors(mesh, source.target.uv_map, 2),
        "triangles": attributes.read_collection(mesh.loop_triangles, "loops", np.uint32, 3),
        "faces": attributes.read_collection(mesh.loop_triangle_polygons, "value", np.int32),
        "vertices": attributes.read_values(mesh, ".corner_vert", np.int32, len(mesh.loops)),
        "positions": attributes.read_vectors(mesh, "position", 3),
    }
