"""Reads what objects show once their modifiers have run, instances included."""

from collections.abc import Collection
from dataclasses import dataclass, field

import bpy
import numpy as np

from ..mesh import attributes, reading, uv_maps
from ..mesh.attributes import Array
from .slots import Material

# For each type of attribute: its field, the type of a number, and how many of them an element has.
_FIELDS: dict[str, tuple[str, type, int]] = {
    "BOOLEAN": ("value", np.bool_, 1),
    "BYTE_COLOR": ("color", np.float32, 4),
    "FLOAT": ("value", np.float32, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "INT": ("value", np.int32, 1),
}


@dataclass
class Part:
    """One mesh, point cloud or set of curves. Only a mesh has faces."""

    materials: list[Material]
    values: dict[str, Array] = field(default_factory=dict)  # all but the UV maps and the slots
    uv: dict[str, Array] = field(default_factory=dict)  # each corner as a complex number
    rendered: str = ""
    sides: Array = field(default_factory=lambda: np.zeros(0, np.int32))  # by face, as are the next two
    slots: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    areas: Array = field(default_factory=lambda: np.zeros(0, np.float32))

    def uv_of(self, name: str) -> Array:
        """A material reads 0 from a map that is missing."""
        return self.uv[name] if name in self.uv else np.zeros(self.sides.sum(), np.complex64)


@dataclass
class Shown:
    parts: list[Part]
    places: list[Array] = field(default_factory=list)  # each instance's matrix


def read(objects: Collection[bpy.types.Object]) -> dict[bpy.types.Object, Shown]:
    graph = bpy.context.evaluated_depsgraph_get()
    shown = {obj: Shown([_part(obj.evaluated_get(graph))]) for obj in objects}
    if any(modifier.type == "NODES" for obj in objects for modifier in obj.modifiers):
        seen = set()
        for instance in graph.object_instances:
            if instance.is_instance and (owner := instance.parent.original) in shown:
                shown[owner].places.append(np.array(instance.matrix_world))
                if (data := instance.object.data) and (key := (owner, data.as_pointer())) not in seen:
                    seen.add(key)
                    shown[owner].parts.append(_part(instance.object))
    return shown


def _part(obj: bpy.types.Object) -> Part:
    data, part = obj.data, Part([it and it.original for it in reading.slot_materials(obj)])
    for each in getattr(data, "attributes", ()):
        if each.data_type in _FIELDS and (each.name == ".corner_vert" or not each.name.startswith(".")):
            part.values[each.name] = attributes.read_collection(each.data, *_FIELDS[each.data_type])
    if isinstance(data, bpy.types.Mesh):
        names = [layer.name for layer in data.uv_layers if layer.name in part.values]
        part.uv = {name: part.values.pop(name).view(np.complex64) for name in names}
        part.rendered = uv_maps.rendered(data)
        starts = attributes.read_collection(data.polygons, "loop_start", np.uint32)
        part.sides = np.diff(starts.astype(np.int32), append=len(data.loops))
        part.slots = part.values.pop("material_index", np.zeros_like(part.sides))
        part.slots = part.slots.clip(0, len(part.materials) - 1)
        part.areas = attributes.read_collection(data.polygons, "area", np.float32)
    return part
