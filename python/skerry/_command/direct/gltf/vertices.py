"""Gives primitives new values at their corners, and splits each vertex whose corners then disagree."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from skerry._paint.model import Array

from . import schema
from .primitives import TRIANGLES, Key, Primitive, holder, uv_name
from .schema import COMPONENTS, DRACO, Json
from .storage import Storage

Change = dict[Key, Array]  # a row for each of a primitive's `corners`. Whole numbers are normalised

_CODES = {np.dtype(kind): code for code, kind in COMPONENTS.items()}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_DRACO_LEVEL = 7  # its own default


@dataclass
class _Array:
    """What some attributes, or some indices, are to hold."""

    places: list[tuple[Json, str]]
    rows: Array
    old: int | None  # the accessor that they have now
    is_copy: bool = False  # whether it holds only that accessor's values
    is_in_draco: bool = False


def parted(vertices: Array, values: Array, count: int) -> tuple[Array, Array]:
    """Each corner's vertex, numbered from `count` if it cannot keep its own, and a corner of each vertex."""
    bits = np.ascontiguousarray(values).view(np.uint8)
    firsts = np.zeros(count, np.int64)
    firsts[vertices[::-1]] = np.arange(len(vertices))[::-1]
    astray = np.flatnonzero((bits != bits[firsts[vertices]]).any(axis=1))
    keys = np.column_stack([vertices[astray], bits[astray]])
    _, leaders, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    new = vertices.astype(np.int64)
    new[astray] = count + numbers.ravel()
    return new, np.concatenate([firsts, astray[leaders]])


def write(
    storage: Storage, primitives: list[Primitive], changes: Mapping[Primitive, Change], uses: Counter[int]
) -> None:
    """An accessor that nothing else uses is replaced, and otherwise a new one follows the rest."""
    pools = list(_pools(primitives, changes))
    arrays = [array for pool in pools for array in _arrays(storage, pool, changes)]
    uses.subtract(it.old for it in arrays for _ in it.places if it.old is not None)
    known: dict[object, int] = {}
    for array in arrays:
        content = array.old, array.rows.shape, array.rows.dtype, hashlib.sha256(array.rows.tobytes()).digest()
        if content not in known:
            known[content] = _accessor_for(storage, array, uses)
            _fill(storage, known[content], array)
        for place, key in array.places:
            place[key] = known[content]
    for pool in pools:
        written = next(name for _, name in _keys(pool, changes) if name.startswith("TEXCOORD"))
        for primitive in pool:
            _close_gaps(primitive.within(storage.root)["attributes"], written)


def _accessor_for(storage: Storage, array: _Array, uses: Counter[int]) -> int:
    if array.old is not None and not uses[array.old]:
        uses[array.old] = 1
        return array.old
    old = storage.file.all("accessors")[array.old] if array.is_copy and array.old is not None else {}
    storage.root["accessors"].append({key: old[key] for key in ("normalized", "min", "max") if key in old})
    return len(storage.root["accessors"]) - 1


def _fill(storage: Storage, number: int, array: _Array) -> None:
    accessor, rows = storage.root["accessors"][number], array.rows
    is_index = array.places[0][1] == "indices"
    accessor |= {"componentType": _CODES[rows.dtype], "count": len(rows), "type": _TYPES[rows.shape[1]]}
    if not array.is_copy and (rows.dtype.kind == "f" or is_index):
        accessor.pop("normalized", None)
    elif not array.is_copy:
        accessor["normalized"] = True
    for key, extreme in {"min": rows.min, "max": rows.max}.items():
        if key in accessor and not array.is_copy:
            accessor[key] = extreme(axis=0).tolist()
    if array.is_in_draco:
        for key in ("bufferView", "byteOffset", "sparse"):
            accessor.pop(key, None)
    else:
        storage.put_rows(number, rows, is_index)


def _close_gaps(attributes: Json, written: str) -> None:
    """UV sets must be numbered without gaps."""
    for number in range(int(written.partition("_")[2])):
        attributes.setdefault(uv_name(number), attributes[written])


def _pools(primitives: list[Primitive], changes: Mapping[Primitive, Change]) -> Iterator[list[Primitive]]:
    """Those that go on sharing their vertices: all of a mesh that did, and meshes that use different ones."""
    sharing: dict[object, dict[int, list[Primitive]]] = {}
    for primitive in filter(lambda it: it.triangle_count, primitives):
        key = tuple(sorted(primitive.accessors.items(), key=str))
        alone = primitive if schema.extension(primitive.json, DRACO) else None
        sharing.setdefault((key, alone), {}).setdefault(primitive.mesh, []).append(primitive)
    for by_mesh in sharing.values():
        pool: list[Primitive] = []
        taken = np.zeros(0, np.bool_)
        for own in (own for own in by_mesh.values() if any(it in changes for it in own)):
            used = np.concatenate([it.corners for it in own])
            if not pool or taken[used].any() or _keys(own, changes) != _keys(pool, changes):
                yield from [pool] if pool else []
                pool, taken = [], np.zeros(own[0].vertex_count, np.bool_)
            pool += own
            taken[used] = True
        yield from [pool] if pool else []


def _keys(pool: list[Primitive], changes: Mapping[Primitive, Change]) -> dict[Key, np.dtype[np.generic]]:
    return {key: rows.dtype for primitive in pool for key, rows in changes.get(primitive, {}).items()}


def _at_corners(primitive: Primitive, change: Change, key: Key, kind: np.dtype[np.generic]) -> Array:
    if key in change:
        return change[key]
    if key not in primitive.accessors:  # a new UV set
        return np.zeros((len(primitive.corners), 2), kind)
    read = primitive.floats if kind.kind == "f" else primitive.rows
    return np.asarray(read(key[1], key[0])[primitive.corners])


def _arrays(storage: Storage, pool: list[Primitive], changes: Mapping[Primitive, Change]) -> list[_Array]:
    first, jsons = pool[0], [primitive.within(storage.root) for primitive in pool]
    values = {
        key: np.concatenate([_at_corners(it, changes.get(it, {}), key, kind) for it in pool])
        for key, kind in _keys(pool, changes).items()
    }
    old, count = np.concatenate([primitive.corners for primitive in pool]), first.vertex_count
    new, firsts = parted(
        old, np.hstack([np.ascontiguousarray(it).view(np.uint8) for it in values.values()]), count
    )

    def array(key: Key, rows: Array) -> _Array:
        places = [(holder(json, key), key[1]) for json in jsons]
        return _Array(places, rows, first.accessors.get(key), is_copy=key not in values)

    arrays = {key: array(key, rows[firsts]) for key, rows in values.items()}
    draco = schema.extension(jsons[0], DRACO)
    # Draco's vertices may come in another order than those that the file offers in its place.
    if len(firsts) == count and (first.is_only_in_draco or not draco):
        # What Draco holds stays byte for byte. A loader takes any other attribute as usual.
        for name in list(draco.get("attributes", {})):
            if (None, name) in values:
                del draco["attributes"][name]
            elif first.has(name):
                storage.root["accessors"][first.accessors[None, name]]["count"] = count
        return list(arrays.values())

    origins = np.concatenate([np.arange(count), old[firsts[count:]]])
    arrays |= {
        key: array(key, first.rows(key[1], key[0])[origins]) for key in first.accessors if key not in values
    }
    indices, start = [], 0
    for primitive, json in zip(pool, jsons, strict=True):
        triangles = primitive.triangles.astype("<u2" if len(firsts) < 2**16 - 1 else "<u4")
        triangles[primitive.faces] = new[start:][: len(primitive.corners)].reshape(-1, 3)
        start += len(primitive.corners)
        if draco or not np.array_equal(triangles, primitive.triangles):
            json |= {"mode": TRIANGLES} if "mode" in json else {}
            indices.append(_Array([(json, "indices")], triangles.reshape(-1, 1), json.get("indices")))
    if draco:
        _compress(storage, draco, arrays, indices[0], first.is_only_in_draco)
    return [*arrays.values(), *indices]


def _compress(
    storage: Storage, draco: Json, arrays: dict[Key, _Array], indices: _Array, is_alone: bool
) -> None:
    """Without rounding anything again, and in the order that the morph targets have."""
    import DracoPy

    held = {name: it for (target, name), it in arrays.items() if target is None and it.rows.dtype.kind != "i"}
    positions = arrays[None, "POSITION"].rows
    others = [name for name in held if name != "POSITION"]
    data = DracoPy.encode(
        positions.astype(np.float32),
        indices.rows.reshape(-1, 3).astype(np.uint32),
        quantization_bits=0,
        compression_level=_DRACO_LEVEL,
        preserve_order=True,
        generic_attributes={number: held[name].rows for number, name in enumerate(others)} or None,
    )
    draco["attributes"] = {name: number for number, name in enumerate(others)}
    if positions.dtype.kind == "f":
        draco["attributes"]["POSITION"] = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
    storage.put_bytes(draco, data)
    for array in (indices, *(held[name] for name in draco["attributes"])):
        array.is_in_draco = is_alone
