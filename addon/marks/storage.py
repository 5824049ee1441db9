"""How weights, rotation locks and groups are kept in a .blend file. Released files must always open.

All are face attributes in which 0 means unmarked, as a new face is. Blender matches attributes by
name when it joins, separates or appends meshes, so a group's name and tiles are in the attribute's
name, and no table elsewhere can be lost or fall out of step:

    skerry_weight                   float
    skerry_locked                   integer (Blender 4.2 has no boolean layers in Edit Mode)
    skerry_group:Head               integer, for a group with no tiles of its own
    skerry_group_1001-1003:Head     integer, one for each run of its tiles
"""

import re
from dataclasses import dataclass, field

import numpy as np

from skerry import PackError

from ..mesh import attributes, tile_lists
from ..mesh.attributes import Array
from ..mesh.reading import Source

_WEIGHT, _LOCKED = "skerry_weight", "skerry_locked"
_GROUP = re.compile(r"skerry_group(?:_([0-9]{4})-([0-9]{4}))?:(.+)", re.DOTALL)
LONGEST_GROUP_BYTES = attributes.LONGEST_NAME_BYTES - len("skerry_group_1001-1001:")

# Whole attributes to write, by name. One that is all 0 is removed.
Changes = dict[str, Array]


@dataclass
class Group:
    faces: Array
    tiles: set[int] = field(default_factory=set)


def weights(source: Source) -> Array | None:
    """For each face, with 1 where there is no mark. None if the mesh has no weights."""
    stored = _read(source, _WEIGHT, np.float32)
    return None if stored is None else np.where(stored == 0, np.float32(1), stored)


def locked(source: Source) -> Array | None:
    stored = _read(source, _LOCKED, np.int32)
    return None if stored is None else stored != 0


def groups(source: Source) -> dict[str, Group]:
    """The groups that have faces, in order of name."""
    found: dict[str, Group] = {}
    for attribute, (name, tiles) in group_attributes(source.access.readable.attributes.keys()).items():
        stored = _read(source, attribute, np.int32)
        if stored is not None and stored.any():
            group = found.setdefault(name, Group(stored != 0))
            group.faces |= stored != 0
            group.tiles.update(tiles)
    return dict(sorted(found.items()))


def group_attributes(names: list[str]) -> dict[str, tuple[str, range]]:
    """The group and the tiles of each attribute that holds a group."""
    matches = filter(None, map(_GROUP.fullmatch, names))
    return {m[0]: (m[3], range(int(m[1]), int(m[2]) + 1) if m[1] else range(0)) for m in matches}


def with_weight(source: Source, faces: Array, weight: float) -> Changes:
    return _with_value(source, _WEIGHT, faces, np.float32(0 if weight == 1 else weight))


def with_lock(source: Source, faces: Array, lock: bool) -> Changes:
    return _with_value(source, _LOCKED, faces, np.int32(lock))


def with_groups(source: Source, wanted: dict[str, Group]) -> Changes:
    """Replaces all the mesh's groups."""
    nowhere = np.zeros(len(source.selected), np.int32)
    changes = dict.fromkeys(group_attributes(source.access.readable.attributes.keys()), nowhere)
    for name, group in wanted.items():
        for run in [f"_{first}-{last}" for first, last in tile_lists.runs(group.tiles)] or [""]:
            changes[f"skerry_group{run}:{name}"] = group.faces.astype(np.int32)
    return changes


def write(changes: list[tuple[Source, Changes]]) -> None:
    """Writes them all, or raises `PackError` and writes none."""
    for source, arrays in changes:
        for name in (name for name, values in arrays.items() if values.any()):
            source.target.require_free_of_vertex_group(name)
    for source, arrays in changes:
        source.access.write_faces(arrays)


def _with_value(source: Source, name: str, faces: Array, value: np.generic) -> Changes:
    stored = _read(source, name, type(value))
    return {name: np.where(faces, value, type(value)(0) if stored is None else stored)}


def _read(source: Source, name: str, dtype: type) -> Array | None:
    attribute = source.access.readable.attributes.get(name)
    if attribute is None:
        return None
    if (attribute.domain, attribute.data_type) != ("FACE", attributes.DATA_TYPES[dtype]):
        raise PackError(
            f'The attribute "{name}" of "{source.target.name}" is not one of Skerry\'s marks, which would '
            f"hold {'a float' if dtype is np.float32 else 'an integer'} for each face. Rename or delete it."
        )
    return attributes.read_collection(attribute.data, "value", dtype)
