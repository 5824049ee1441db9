"""Remembers the meshes of the last pack or check, for the buttons of the result box."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message

from ..mesh import access, attributes
from ..mesh.attributes import Array
from .staleness import Bookmark

MOVED = -1  # in place of a message's number, for the islands that an update moved
_IDENTITY = (1, 0, 0, 0, 1, 0)


@dataclass
class Remembered:
    of: Bookmark
    islands: Array  # of each face, as the report numbers them, or -1
    change: tuple[Array, Array] | None  # the UVs before and after, if the map that was read was written


@dataclass
class Recollection:
    meshes: list[Remembered]
    asked: Mapping[str, Any]  # the operator's options
    is_check: bool
    was_carried: bool
    moved: Collection[int] = ()  # the islands that an update moved
    # The new UVs of their triangles: of those that had to move, and of those that made room.
    moved_corners: list[Array] = field(default_factory=list)


last: Recollection | None = None  # it goes with the report that the panel shows
_next: Recollection | None = None  # a search that is cancelled leaves that report as it is


def remember(
    bookmarks: list[Bookmark],
    meshes: list[dict[str, Any]],
    asked: Mapping[str, Any],
    result: Mapping[str, Any] = {},
    *,
    is_check: bool = False,
    was_carried: bool = False,
) -> None:
    """A refusal has no `result`, and that of a check has no UVs."""
    global _next
    _next = Recollection([], asked, is_check, was_carried)
    for number, (mark, mesh) in enumerate(zip(bookmarks, meshes, strict=False)):
        islands, change = np.full(len(mark.selected), -1, np.int32), None
        if result:
            islands[mesh["faces"]] = np.frombuffer(result["islands"][number], np.int32)
        if "uv" in result and asked["target_uv_map"] in {"", mark.uv_map}:
            change = mesh["uv"], np.frombuffer(result["uv"][number], np.float32)
        _next.meshes.append(Remembered(mark, islands, change))
    if "transforms" in result and asked["keep_layout"]:
        transforms = np.frombuffer(result["transforms"]).reshape(-1, 6)
        _next.moved = np.flatnonzero((transforms != _IDENTITY).any(axis=1)).tolist()
        made_way = [
            it
            for each in result["report"]["messages"]
            if each["kind"] == "made_way"
            for it in each["islands"]
        ]
        kinds = np.setdiff1d(list(_next.moved), made_way), made_way
        _next.moved_corners = [_corners(meshes, result, islands) for islands in kinds]


def _corners(meshes: list[dict[str, Any]], result: Mapping[str, Any], islands: Any) -> Array:
    found = []
    for mesh, uv, numbers in zip(meshes, result["uv"], result["islands"], strict=True):
        triangles = mesh["triangles"].reshape(-1, 3)[np.isin(np.frombuffer(numbers, np.int32), islands)]
        found.append(np.frombuffer(uv, np.float32).reshape(-1, 2)[triangles.ravel()])
    return np.concatenate(found)


def turn_over() -> None:
    """For a new report: what was remembered since the last one, if anything, is now the last."""
    global last, _next
    last, _next = _next, None


def objects(context: bpy.types.Context) -> list[tuple[bpy.types.Object, Remembered]]:
    """A visible object for each mesh that still has its UV map, and as many faces as it had."""
    waiting = {each.of.mesh: each for each in last.meshes} if last else {}
    found = []
    for obj in context.visible_objects if waiting else ():
        each = obj.type == "MESH" and waiting.pop(obj.data.session_uid, None)
        if each and each.of.uv_map in obj.data.uv_layers and access.face_count(obj.data) == len(each.islands):
            found.append((obj, each))
    return found


def names_faces(message: Message) -> bool:
    return bool(message["islands"]) or any(place["face"] is not None for place in message["places"])


def faces_of(mesh: Remembered, message: Message) -> Array:
    """The numbers of those in its islands, or else of those that it names."""
    if message["islands"]:
        return np.flatnonzero(np.isin(mesh.islands, message["islands"]))
    named = (place["face"] for place in message["places"] if place["object"] == mesh.of.name)
    return np.array([face for face in named if face is not None and face < len(mesh.islands)], np.int64)


def take_back(context: bpy.types.Context) -> bool:
    """Restores the UVs from before the last pack, where nothing has changed them since.

    False, with nothing changed, if the pack's new images would then be left behind.
    """
    changed = [(obj.data, each.of.uv_map, each.change) for obj, each in objects(context) if each.change]
    with access.opened([mesh for mesh, _, _ in changed]) as opened:
        as_packed = [
            (mesh, uv_map, before)
            for mesh, (_, uv_map, (before, after)) in zip(opened, changed, strict=True)
            if attributes.read_vectors(mesh.readable, uv_map, 2).tobytes() == after.tobytes()
        ]
        if as_packed and last and last.was_carried:
            return False
        for mesh, uv_map, before in as_packed:
            mesh.write_uv(uv_map, before)
    return True
