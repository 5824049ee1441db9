"""Remembers the island that capped the last pack's scale."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..mesh import access
from ..mesh.attributes import Array
from .staleness import Bookmark


class Island(NamedTuple):
    of: Bookmark
    faces: Array


last: Island | None = None


def remember(bookmarks: list[Bookmark], meshes: list[dict[str, Any]], result: Mapping[str, Any]) -> None:
    global last
    last, number = None, result["report"]["capping_island"]
    if number is None:
        return
    for mark, mesh, islands in zip(bookmarks, meshes, result["islands"], strict=False):
        faces = mesh["faces"][np.frombuffer(islands, np.int32) == number]
        if len(faces):
            last = Island(mark, np.unique(faces))


def find_object(context: bpy.types.Context) -> bpy.types.Object | None:
    """A visible object that still has the island's mesh, with as many faces as it had."""
    for obj in context.visible_objects if last else ():
        if last and obj.type == "MESH" and obj.data.session_uid == last.of.mesh and obj.data.uv_layers:
            return obj if access.face_count(obj.data) == len(last.of.selected) else None
    return None
