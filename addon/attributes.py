"""Bulk access to a mesh's arrays.

`foreach_get` is one memory copy when it reads an attribute into a buffer of exactly its type, and
hundreds of times slower through `mesh.loops` and the like, or into any other type.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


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
    # Writing through `uv_layers` would also change any mesh that still shares the array.
    mesh.attributes[uv_map].data.foreach_set("vector", uv)
