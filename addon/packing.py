"""One pack from start to end: read the chosen meshes, call the library, write the UVs."""

import time
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from skerry import PackError, _native

from . import access, attributes, selection, targets, textures
from .access import Access
from .attributes import Array
from .reports import Report
from .targets import Target
from .version import require_matching_library

# How the library's refusals begin when the texture size is a cause.
_SIZE_REFUSALS = ("texture_size must", "The margins alone overflow")


@dataclass
class _Source:
    """An open target. `selected` and `slots` have one entry per face."""

    target: Target
    access: Access
    selected: Array
    slots: Array
    slot_materials: list[bpy.types.Material | None]


def pack(context: bpy.types.Context, options: dict[str, Any], warnings: list[str]) -> Report:
    """Raises `PackError` before any UV has changed, or else writes them all.

    Adds to `warnings` as it goes, so that the caller has them after a refusal too.
    """
    start = time.perf_counter()
    require_matching_library()
    found = targets.find(context, warnings)
    with access.opened([target.mesh for target in found]) as accesses:
        sources = [_source(context, *pair) for pair in zip(found, accesses, strict=True)]
        packed = [source for source in sources if source.selected.any()]
        if not packed:
            raise PackError("Nothing to pack: select at least one face of each island in the UV editor.")

        images = textures.active_images(_packed_materials(context, packed))
        size, image_name = textures.resolve_size(options["texture_size"], images, warnings)
        try:
            result = _native.pack_meshes(_library_meshes(sources), options | {"texture_size": size})
        except PackError as error:
            if image_name and str(error).startswith(_SIZE_REFUSALS):
                raise PackError(f'{error}. The texture size is that of the image "{image_name}".') from error
            raise
        for source, uv in zip(sources, result["uv"], strict=True):
            if source.selected.any():
                source.access.write_uv(source.target.uv_map, np.frombuffer(uv, np.float32))

    warnings += textures.udim_warnings(images)
    warnings += targets.warnings([source.target for source in packed])
    warnings += result["report"]["warnings"]
    return {**result["report"], "warnings": warnings, "seconds": time.perf_counter() - start}


def _source(context: bpy.types.Context, target: Target, opened: Access) -> _Source:
    faces = len(opened.readable.polygons)
    if context.mode == "EDIT_MESH":
        selected = selection.selected_faces(opened, target.uv_map, context.scene.tool_settings)
    else:
        selected = np.ones(faces, np.bool_)
    materials = [slot.material for slot in target.objects[0].material_slots] or [None]
    slots = attributes.read_values(opened.readable, "material_index", np.int32, faces)
    return _Source(target, opened, selected, slots.clip(0, len(materials) - 1), materials)


def _packed_materials(context: bpy.types.Context, sources: list[_Source]) -> list[bpy.types.Material | None]:
    """The materials of the selected faces, with the active one first."""
    used = dict.fromkeys(
        source.slot_materials[slot]
        for source in sources
        for slot in np.flatnonzero(np.bincount(source.slots[source.selected]))
    )
    active = context.active_object and context.active_object.active_material
    return sorted(used, key=lambda material: material != active)


def _library_meshes(sources: list[_Source]) -> list[dict[str, Any]]:
    meshes = [_geometry(source) for source in sources]
    if not all(source.selected.all() for source in sources):
        numbers: dict[bpy.types.Material | None, int] = {}
        for mesh, source in zip(meshes, sources, strict=True):
            by_slot = [numbers.setdefault(each, len(numbers)) for each in source.slot_materials]
            mesh["selected"] = source.selected[mesh["faces"]]
            mesh["materials"] = np.array(by_slot, np.int32)[source.slots[mesh["faces"]]]
    return meshes


def _geometry(source: _Source) -> dict[str, Any]:
    mesh = source.access.readable
    return {
        "name": source.target.name,
        "uv": attributes.read_vectors(mesh, source.target.uv_map, 2),
        "triangles": attributes.read_collection(mesh.loop_triangles, "loops", np.uint32, 3),
        "faces": attributes.read_collection(mesh.loop_triangle_polygons, "value", np.int32),
        "vertices": attributes.read_values(mesh, ".corner_vert", np.int32, len(mesh.loops)),
        "positions": attributes.read_vectors(mesh, "position", 3),
    }
