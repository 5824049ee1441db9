"""Decides what a carry will redraw, and refuses before anything changes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from skerry import PackError
from skerry._paint.budget import Budget

from ..mesh import attributes, reading, targets, uv_maps
from ..mesh.reading import Source
from . import files, looks, merging, objects
from .graph import UnsupportedError
from .looks import Look, Maps

OLD_MAP = "Before Skerry"

_Refused = dict[str, set[str]]  # materials' names, by the reason


@dataclass(eq=False)
class Painted:
    """An open mesh, and what its packed faces show."""

    source: Source
    maps: Maps
    users: list[bpy.types.Object]  # chosen or not, since all get the new UVs
    looks: dict[int, list[Look]] = field(default_factory=dict)  # by slot, which users may fill differently
    old_map: str | None = None  # the name under which its old UVs will be kept


@dataclass
class MeshesToCarry:
    meshes: list[Painted]
    merged: dict[Look, merging.Channels] | None
    budget: Budget | None = None


def find(sources: list[Source], options: dict[str, Any]) -> MeshesToCarry | None:
    if not (options["carry_textures"] or options["merge_materials"]):
        return None
    files.directory(options["image_directory"])
    users: dict[bpy.types.Mesh, list[bpy.types.Object]] = {source.target.mesh: [] for source in sources}
    for obj in bpy.data.objects:
        if obj.data in users:
            users[obj.data].append(obj)
    meshes = [Painted(it, _maps(it, options["target_uv_map"]), users[it.target.mesh]) for it in sources]
    carrying = MeshesToCarry(meshes, {} if options["merge_materials"] else None)

    known: dict[tuple[bpy.types.Material | None, Maps], Look] = {}
    refused: _Refused = {}
    packed = {mesh: _packed_slots(mesh.source) for mesh in carrying.meshes}
    for mesh in carrying.meshes:
        for slot in packed[mesh]:
            for key in _keys(mesh, slot):
                if key not in known:
                    known[key] = _look(carrying, *key, options["normal_format"], refused)
                if carrying.merged and (found := carrying.merged.get(known[key])):
                    _check_tints(mesh.source, found, known[key], refused)
    problems = list(_material_problems(refused))
    for mesh in carrying.meshes:
        # Unselected faces can join the new images of a material that is packed elsewhere.
        for slot in np.flatnonzero(np.bincount(mesh.source.slots)).tolist():
            keys = _keys(mesh, slot)
            if all(key in known for key in keys):
                mesh.looks[slot] = [known[key] for key in keys]
        has_images = any(look.images for slot in mesh.looks.values() for look in slot)
        if mesh.source.selected.any() and (has_images or carrying.merged is not None):
            problems += _mesh_problems(mesh, packed[mesh], carrying.merged is not None)
            if mesh.maps.written == mesh.maps.read:
                mesh.old_map = _old_map_name(mesh.source)
                uv_maps.require_writable(mesh.source, mesh.old_map)
    if problems:
        raise PackError(" ".join(problems))
    return carrying


def _maps(source: Source, target_uv_map: str) -> Maps:
    target = source.target
    return Maps(target.uv_map, uv_maps.written(source, target_uv_map), uv_maps.rendered(target.mesh))


def _keys(mesh: Painted, slot: int) -> list[tuple[bpy.types.Material | None, Maps]]:
    return list(dict.fromkeys((reading.slot_materials(obj)[slot], mesh.maps) for obj in mesh.users))


def _packed_slots(source: Source) -> list[int]:
    packed = source.selected
    if packed.any() and not packed.all():
        packed = reading.islands_of_faces([source], [packed])[0] >= 0
    return [int(slot) for slot in np.flatnonzero(np.bincount(source.slots[packed]))]


def _look(
    carrying: MeshesToCarry, material: bpy.types.Material, maps: Maps, normal_format: str, refused: _Refused
) -> Look:
    verb = "carried"
    try:
        look = looks.read(material, maps, normal_format)
        if carrying.merged is not None:
            verb = "merged"
            carrying.merged[look] = merging.channels(look, normal_format)
    except UnsupportedError as error:
        refused.setdefault(f"{verb}: {error}", set()).add(material.name)
        return Look.blank(material, maps)
    return look


def _check_tints(source: Source, found: merging.Channels, look: Look, refused: _Refused) -> None:
    """Many exporters write vertex colours that are all white, and a merge can leave those out."""
    for node in {node for formula in found.inputs.values() for node in formula.tints}:
        name = node.data.layer_name or source.target.mesh.color_attributes.default_color_name
        colours = source.access.readable.color_attributes.get(name)
        is_white = colours and (attributes.read_collection(colours.data, "color", np.float32, 4) == 1).all()
        if look.material and not is_white:
            reason = node.refused("has vertex colours that are not white")
            refused.setdefault(f"merged: {reason}", set()).add(look.material.name)


def _material_problems(refused: _Refused) -> Iterator[str]:
    for reason, names in refused.items():
        first, *others = sorted(names)
        yield f'The material "{first}" cannot be {reason}.'
        if others:
            yield f"The same goes for {targets.listed(others)}."


def _mesh_problems(mesh: Painted, slots: list[int], merges: bool) -> Iterator[str]:
    if merges and any(len(slot) > 1 for slot in mesh.looks.values()):
        names = targets.listed([obj.name for obj in mesh.users])
        yield f"{names} share one mesh but not their materials, so they cannot be merged."
    for obj in mesh.users:
        yield from objects.problems(obj, slots, mesh.maps.written, merges)


def _old_map_name(source: Source) -> str:
    mesh = source.access.readable
    names = (f"{OLD_MAP}.{number:03}" if number else OLD_MAP for number in range(len(mesh.attributes) + 1))
    return next(name for name in names if name not in mesh.attributes)
