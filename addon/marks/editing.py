"""Sets, clears and finds the marks of whole islands. Each action returns how many it reached."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np

from skerry import PackError
from skerry._messages import Message, warning

from ..mesh import reading, selection, targets, tile_lists
from ..mesh.attributes import Array
from ..mesh.reading import Source
from ..version import require_matching_library
from . import storage, weighing
from .storage import Changes, Group

LEAST_WEIGHT, MOST_WEIGHT = 0.01, 100.0
_OBJECTS_LISTED = 200  # the panel reads their attributes' names on every redraw


@dataclass
class _Islands:
    """Some whole islands of one mesh."""

    source: Source
    faces: Array  # a bool for each of the mesh's
    count: int


def _grown(sources: list[Source], seeds: list[Array]) -> list[_Islands]:
    """The islands that hold any of the seed faces."""
    numbers = reading.islands_of_faces(sources, seeds)
    return [
        _Islands(source, of_face >= 0, int(of_face.max()) + 1)
        for source, of_face in zip(sources, numbers, strict=True)
    ]


@contextmanager
def _opened(context: bpy.types.Context, warnings: list[Message]) -> Iterator[list[Source]]:
    require_matching_library()
    with reading.opened(context, targets.find(context, warnings, verb="mark")) as sources:
        yield sources


def _selected(sources: list[Source]) -> list[_Islands]:
    found = _grown(sources, [source.selected for source in sources])
    if not any(islands.count for islands in found):
        raise PackError("Nothing to mark: select at least one face of each island in the UV editor.")
    return found


def _write(found: list[_Islands], changes: list[Changes]) -> int:
    storage.write([(islands.source, each) for islands, each in zip(found, changes, strict=True)])
    return sum(islands.count for islands in found)


def _density(found: list[_Islands]) -> float | None:
    return weighing.relative_density([(each.source, each.faces) for each in found])


def selected_density(context: bpy.types.Context) -> float | None:
    """Over that of the other islands. Where nothing can be marked there is none."""
    try:
        with _opened(context, []) as sources:
            return _density(_selected(sources))
    except PackError:
        return None


def set_weight(context: bpy.types.Context, weight: float, warnings: list[Message]) -> int:
    if math.isnan(weight) or not np.float32(LEAST_WEIGHT) <= np.float32(weight) <= MOST_WEIGHT:
        raise PackError(f"weight must be from {LEAST_WEIGHT:g} to {MOST_WEIGHT:g}, not {weight:g}.")
    with _opened(context, warnings) as sources:
        found = _selected(sources)
        if said := weighing.explanation(weight, _density(found)):
            warnings.append(warning("weight_jumps", said))
        return _write(found, [storage.with_weight(each.source, each.faces, weight) for each in found])


def lock_rotation(context: bpy.types.Context, warnings: list[Message]) -> int:
    with _opened(context, warnings) as sources:
        found = _selected(sources)
        return _write(found, [storage.with_lock(each.source, each.faces, True) for each in found])


def set_group(context: bpy.types.Context, name: str, tile_list: str, warnings: list[Message]) -> int:
    """With no tiles given, the group keeps those that it has."""
    name, tiles = _group_name(name), set(tile_lists.parse(tile_list))
    with _opened(context, warnings) as sources:
        found = _selected(sources)
        tables = [storage.groups(source) for source in sources]
        tiles = tiles or {tile for table in tables if name in table for tile in table[name].tiles}
        for islands, table in zip(found, tables, strict=True):
            members = islands.faces | table[name].faces if name in table else islands.faces
            _take_out(table, islands.faces)
            table[name] = Group(members, tiles)
        return _write(found, list(map(storage.with_groups, sources, tables)))


def set_group_tiles(context: bpy.types.Context, name: str, tile_list: str, warnings: list[Message]) -> int:
    name, tiles = _group_name(name), set(tile_lists.parse(tile_list))
    with _opened(context, warnings) as sources:
        sources = [source for source in sources if name in storage.groups(source)]
        if not sources:
            raise PackError(f'No selected mesh has a group named "{name}".')
        tables = [storage.groups(source) for source in sources]
        for table in tables:
            table[name].tiles = tiles
        found = _grown(sources, [table[name].faces for table in tables])
        return _write(found, list(map(storage.with_groups, sources, tables)))


def clear(context: bpy.types.Context, mark: str, warnings: list[Message]) -> int:
    with _opened(context, warnings) as sources:
        found = _selected(sources)
        return _write(found, [_cleared(islands, mark) for islands in found])


def _cleared(islands: _Islands, mark: str) -> Changes:
    changes: Changes = {}
    if mark in {"WEIGHT", "ALL"}:
        changes |= storage.with_weight(islands.source, islands.faces, 1)
    if mark in {"LOCK", "ALL"}:
        changes |= storage.with_lock(islands.source, islands.faces, False)
    if mark in {"GROUP", "ALL"}:
        table = storage.groups(islands.source)
        _take_out(table, islands.faces)
        changes |= storage.with_groups(islands.source, table)
    return changes


def _take_out(table: dict[str, Group], faces: Array) -> None:
    for group in table.values():
        group.faces = group.faces & ~faces


def _group_name(typed: str) -> str:
    name = typed.strip()
    if not name:
        raise PackError("Give the group a name.")
    if len(name.encode()) > storage.LONGEST_GROUP_BYTES:
        raise PackError(f'The group name "{name}" is longer than {storage.LONGEST_GROUP_BYTES} bytes.')
    return name


def select(context: bpy.types.Context, mark: str, group: str) -> int:
    """Selects the marked islands, or in Object Mode their objects. With none, the selection stays."""
    require_matching_library()
    editing = context.mode == "EDIT_MESH"
    objects = context.objects_in_mode if editing else context.selectable_objects
    candidates = [target for target in targets.of_objects(objects) if target.uv_map]
    with reading.opened(context, candidates) as sources:
        seeds = [_marked(source, mark, group.strip()) for source in sources]
        marked = [pair for pair in zip(sources, seeds, strict=True) if pair[1].any()]
        found = _grown([source for source, _ in marked], [faces for _, faces in marked])
    if found and editing:
        selection.select_only(
            context, {each.source.target.mesh: np.flatnonzero(each.faces) for each in found}
        )
    elif found:
        wanted = [obj for islands in found for obj in islands.source.target.objects]
        for obj in context.selected_objects:
            obj.select_set(False)
        for obj in wanted:
            obj.select_set(True)
        if context.active_object not in wanted:
            context.view_layer.objects.active = wanted[0]
    return sum(islands.count for islands in found)


def _marked(source: Source, mark: str, group: str) -> Array:
    faces: Array = np.zeros(len(source.selected), np.bool_)
    if mark in {"WEIGHT", "ALL"} and (weights := storage.weights(source)) is not None:
        faces |= weights != 1
    if mark in {"LOCK", "ALL"} and (locked := storage.locked(source)) is not None:
        faces |= locked
    if mark in {"GROUP", "ALL"}:
        for name, each in storage.groups(source).items():
            if group in {"", name}:
                faces |= each.faces
    return faces


def listed_groups(context: bpy.types.Context) -> dict[str, set[int]]:
    """The chosen meshes' groups, with their tiles."""
    found: dict[str, set[int]] = {}
    for obj in targets.chosen(context)[:_OBJECTS_LISTED]:
        if obj.type == "MESH":
            for name, tiles in storage.group_attributes(obj.data.attributes.keys()).values():
                found.setdefault(name, set()).update(tiles)
    return dict(sorted(found.items()))
