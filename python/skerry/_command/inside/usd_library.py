"""Whether Blender has `pxr`, USD's own Python module."""

import functools
import importlib.util

import bpy


@functools.cache
def is_there() -> bool:
    """With it come the hooks that tell which object each prim became."""
    if bpy.app.version < (4, 4):
        return False
    bpy.utils.expose_bundled_modules()
    return importlib.util.find_spec("pxr") is not None
