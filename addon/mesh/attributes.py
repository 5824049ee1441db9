"""Bulk access to a mesh's arrays.

`foreach_get` is one memory copy when it reads an attribute into a buffer of exactly its type, and
hundreds of times slower through `mesh.loops` and the like, or into any other type.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DATA_TYPES: dict[type, str] = {np.float32: "FLOAT", np.int32: "INT"}
LONGEST_NAME_BYTES = 63  # in Blender 4.2, which must be able to open the file
# Blender keeps these names even while a mesh has no such attribute.
BUILT_IN = {"position", "material_index", "sharp_face", "sharp_edge", "uv_seam", "custom_normal"}


def read_collection(collection: Any, field: str, dtype: type, width: int = 1) -> Array:
    values: Array = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, values)
    return values


def read_vectors(mesh: bpy.types.Mesh, name: str, width: int) -> Array:
    return read_collection(mesh.attributes[name].data, "vector", np.float32, width)


def read_values(mesh: bpy.types.Mesh, name: str, dtype: type, count: int) -> Array:
    """Blender leaves out a built-in attribute that is zero throughout."""
    attribute = mesh.attributes.get(name)
    if attribute is None:
        return np.zeros(count, dtype)
    return read_collection(attribute.data, "value", dtype)


def write_uv(mesh: bpy.types.Mesh, uv_map: str, uv: Array) -> None:
    """Adds the map if it is missing."""
    if uv_map not in mesh.uv_layers:
        mesh.uv_layers.new(name=uv_map, do_init=False)
    # Writing through `uv_layers` would also change any mesh that still shares the array.
    mesh.attributes[uv_map].data.foreach_set("vector", uv)


def write_faces(mesh: bpy.types.Mesh, name: str, values: Array) -> None:
    """Adds the attribute if it is missing, and removes it if the values are all 0."""
    attribute = mesh.attributes.get(name)
    if values.any():
        attribute = attribute or mesh.attributes.new(name, DATA_TYPES[values.dtype.type], "FACE")
        attribute.data.foreach_set("value", values)
    elif attribute:
        mesh.attributes.remove(attribute)
