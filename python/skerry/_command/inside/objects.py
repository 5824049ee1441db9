"""Chooses a file's objects, and hands them to an operator without changing what is selected or shown."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..errors import FileError
from ..text import matches


def chosen(patterns: list[str]) -> list[bpy.types.Object]:
    """The meshes of every scene, hidden or not, but not the shapes that stand for a rig's bones."""
    everything = bpy.data.objects
    widgets = {bone.custom_shape for obj in everything if obj.pose for bone in obj.pose.bones}
    meshes = [obj for obj in everything if obj.type == "MESH" and obj.users and obj not in widgets]
    if not any(obj.data.polygons for obj in meshes):
        raise FileError("the file has no mesh with faces")
    if patterns:
        meshes = [obj for obj in meshes if any(matches(obj.name, pattern) for pattern in patterns)]
        if not meshes:
            raise FileError(f"no mesh object is named {' or '.join(patterns)}")
    return meshes


@contextmanager
def selected(objects: list[bpy.types.Object]) -> Iterator[None]:
    with bpy.context.temp_override(selected_objects=objects):
        yield
