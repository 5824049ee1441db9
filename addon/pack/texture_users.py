"""Sorts faces by the textures that they use through the map that a pack writes, in the pack and beyond it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

import bpy
import numpy as np

from ..carry import coordinates
from ..marks import groups
from ..mesh import access, attributes, reading, uv_maps
from ..mesh.attributes import Array
from ..mesh.reading import Source
from ..mesh.tile_lists import FIRST_TILE
from . import lookups
from .lookups import Lookup

Role = Literal["packed", "unselected", "avoided", "outside"]
_Lookups = Callable[[bpy.types.Material | None], list[Lookup]]

_SECOND_MAP = "second map"
_REPEATING = Lookup(None, None, coordinates.IDENTITY, ("REPEAT", "REPEAT"))  # as its image will be
_FURTHEST_UV = 1e5  # the library draws nothing beyond 10⁹ px


class Unmade(NamedTuple):
    """A texture that has no image yet: that of a material, or of a whole second map, such as a lightmap."""

    owner: bpy.types.Material | str | None
    texture_set: str


@dataclass(eq=False)
class Faces:
    """Some triangles of one mesh."""

    name: str
    role: Role
    texture_set: str
    uv: Array
    corners: Array  # three for each triangle
    numbers: Array  # of each triangle's face

    @cached_property
    def triangles(self) -> Array:
        uv = np.fmin(self.uv, _FURTHEST_UV).clip(-_FURTHEST_UV)  # another object may have a NaN
        return np.asarray(uv.reshape(-1, 2).take(self.corners, axis=0))


Use = tuple[Faces, Lookup | None]
Users = dict[bpy.types.Image | Unmade, list[Use]]


def find(
    sources: list[Source], meshes: list[dict[str, Any]], result: Mapping[str, Any], options: dict[str, Any]
) -> Users:
    """Only textures that packed faces will use are complete."""
    looked_up: _Lookups = cache(lambda material: list(lookups.of_material(material)))
    objects: dict[bpy.types.Mesh, list[bpy.types.Object]] = {}
    for obj in bpy.data.objects:
        if obj.type == "MESH" and obj.users:
            objects.setdefault(obj.data, []).append(obj)

    users: Users = {}
    # A mesh whose islands rest in the target map comes twice.
    by_name = {mesh["name"]: source for mesh, source in zip(meshes, sources, strict=False)}
    has_pins = any(mesh["pinned"].any() for mesh in meshes if "pinned" in mesh)
    is_one_image = result["report"]["tiles"] == [FIRST_TILE] and not any("tiled" in mesh for mesh in meshes)
    for number, mesh in enumerate(meshes):
        source = sources[number] if number < len(sources) else by_name[mesh["name"]]
        data, written = source.target.mesh, uv_maps.written(source, options["target_uv_map"])
        materials = list(zip(*map(reading.slot_materials, objects[data]), strict=True))
        for slot, faces in _parts(source, mesh, number, result, options, has_pins):
            for material in dict.fromkeys(materials[slot]):
                found = looked_up(material)
                for texture, lookup in _textures(material, found, data, written, faces, options):
                    repeats = is_one_image and texture == Unmade(_SECOND_MAP, faces.texture_set)
                    users.setdefault(texture, []).append((faces, _REPEATING if repeats else lookup))

    users = {key: uses for key, uses in users.items() if any(faces.role == "packed" for faces, _ in uses)}
    inside = {source.target.mesh for source in sources}
    for data, owners in objects.items() if not all(isinstance(key, Unmade) for key in users) else ():
        if data not in inside and not data.is_editmode:
            _add_outside(users, data, owners, looked_up, options["target_uv_map"])
    return users


def _parts(
    source: Source,
    mesh: dict[str, Any],
    number: int,
    result: Mapping[str, Any],
    options: dict[str, Any],
    has_pins: bool,
) -> Iterator[tuple[int, Faces]]:
    """The faces of each slot, role and texture set."""
    uv, corners = np.frombuffer(result["uv"][number], np.float32), mesh["triangles"].reshape(-1, 3)
    islands = np.frombuffer(result["islands"][number], np.int32)
    roles: tuple[Role, ...] = ("packed", "unselected", "avoided")
    role = (islands < 0).astype(int)
    if options["avoid"] != "NONE":
        role[(islands < 0) & ~mesh.get("hidden", np.False_)] = 2
    if has_pins:  # one pin holds a whole stack
        role[(islands >= 0) & (uv == mesh["uv"]).reshape(-1, 2).all(axis=1)[corners].all(axis=1)] = 2
    names, sets = [""], np.zeros_like(role)
    if groups.are_texture_sets(options):
        packed = [group["name"] for group in result["report"]["groups"]]
        names, sets = packed + [group["name"] for group in mesh["group_table"]], mesh["groups"] + len(packed)
        sets[islands >= 0] = np.frombuffer(result["island_groups"], np.uint32)[islands[islands >= 0]]
    counts = len(source.slot_materials), len(roles), len(names)
    codes = np.ravel_multi_index((source.slots[mesh["faces"]], role, sets), counts)
    for code in np.flatnonzero(np.bincount(codes)):
        (slot, its_role, its_set), own = np.unravel_index(code, counts), codes == code
        faces = Faces(
            source.target.name, roles[its_role], names[its_set], uv, corners[own], mesh["faces"][own]
        )
        yield int(slot), faces


def _textures(
    material: bpy.types.Material | None,
    found: list[Lookup],
    mesh: bpy.types.Mesh,
    written: str,
    faces: Faces,
    options: dict[str, Any],
) -> Iterator[tuple[bpy.types.Image | Unmade, Lookup | None]]:
    merged = faces.role == "packed" and options["merge_materials"]
    carried = merged or (faces.role == "packed" and options["carry_textures"])
    shown = [it for it in found if it.uv_map is not None and it.map_of(mesh) == written]
    yield from ((it.image, it) for it in shown if not carried)
    yield from ((it.image, it) for it in found if it.uv_map is None and not merged)
    if not shown and written != uv_maps.rendered(mesh):
        yield Unmade(_SECOND_MAP, faces.texture_set), None
    if not shown and not merged:
        yield Unmade(material, faces.texture_set), None


def _add_outside(
    users: Users,
    mesh: bpy.types.Mesh,
    objects: list[bpy.types.Object],
    looked_up: _Lookups,
    target_uv_map: str,
) -> None:
    wanted: dict[tuple[int, Lookup], str] = {}
    for obj in objects:
        for slot, material in enumerate(reading.slot_materials(obj)):
            wanted |= {(slot, it): obj.name for it in looked_up(material) if it.image in users}
    if not wanted:
        return
    corners, numbers = reading.triangles(mesh)
    slots = reading.slots(mesh, len(reading.slot_materials(objects[0])))[numbers]

    @cache
    def faces(name: str, slot: int, uv_map: str) -> Faces:
        uv, own = attributes.read_vectors(mesh, uv_map, 2), slots == slot
        return Faces(name, "outside", "", uv, corners.reshape(-1, 3)[own], numbers[own])

    for (slot, lookup), name in wanted.items():
        uv_map = (target_uv_map or access.active_map(mesh)) if lookup.uv_map is None else lookup.map_of(mesh)
        if uv_map in mesh.uv_layers:
            users[lookup.image].append((faces(name, slot, uv_map), lookup))
