"""A USD texture wraps in one way along U and in another along V, but Blender reads one way for both."""

import importlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from skerry._messages import listed

from ...errors import FileError
from ..textures import path_of
from . import corners, usd_shaders

Wraps = dict[str, set[tuple[str, str]]]  # by an image file's name, its wrapS and wrapT where they differ

_INPUTS = ("file", "wrapS", "wrapT")
_EXTENSIONS = {"repeat": "REPEAT", "mirror": "MIRROR", "clamp": "EXTEND", "black": "CLIP"}
_SLACK = 1e-4  # of a UV that was rounded to just beyond the image's edge


def of_stage(stage: Any) -> Wraps:
    from pxr import Usd, UsdShade

    shaders = filter(None, map(UsdShade.Shader, stage.Traverse(Usd.TraverseInstanceProxies())))
    rows = ([usd_shaders.value(shader, name) for name in _INPUTS] for shader in shaders)
    return _differing((getattr(asset, "path", ""), u, v) for asset, u, v in rows)


def of_text(file: Path) -> Wraps | None:
    """For a Blender without pxr. None if the file is binary."""
    data = file.read_bytes()
    if not data.startswith(b"#usda"):
        return None
    shaders = data.decode(errors="replace").split("def Shader")
    stated = (dict(re.findall(r'inputs:(\w+)\s*=\s*["@]([^"@]*)', shader)) for shader in shaders)
    return _differing([each.get(name, "") for name in _INPUTS] for each in stated)


def _differing(textures: Iterable[Sequence[Any]]) -> Wraps:
    wraps: Wraps = {}
    for path, *stated in textures:
        u, v = (each if each in _EXTENSIONS else "repeat" for each in stated)
        if path and u != v:
            wraps.setdefault(usd_shaders.file_name(path), set()).add((u, v))
    return wraps


def require_read_rightly(wraps: Wraps | None, objects: list[bpy.types.Object], warnings: list[str]) -> None:
    """Wrapping matters only where UVs leave the image."""
    image_nodes = importlib.import_module("skerry._addon.mesh.textures").connected_image_nodes
    slots = ((obj, *slot) for obj in objects for slot in enumerate(obj.material_slots))
    unknown = set()
    for obj, number, slot in slots:
        for node in image_nodes(slot.material):
            name = path_of(node.image).name
            if wraps is None and node.image.source != "TILED" and _leaves_image(obj.data, number, node)[1]:
                unknown.add(name)
            for u, v in (wraps or {}).get(name, ()):
                is_misread = [_EXTENSIONS[mode] != node.extension for mode in (u, v)]
                if (_leaves_image(obj.data, number, node) & is_misread).any():
                    raise FileError(
                        f'"{obj.name}" reads "{name}" beyond its edge with wrapS {u} and wrapT {v}. '
                        "Blender reads one mode for both, so it cannot be carried"
                    )
    if unknown:
        warnings.append(
            f"The textures {listed(sorted(unknown))} were carried as if their wrapT were their wrapS. "
            "Reading it needs Blender 4.4 or later."
        )


def _leaves_image(mesh: bpy.types.Mesh, slot: int, node: bpy.types.Node) -> corners.Array:
    """Along U, and along V. The importer makes at most a Mapping node behind a UV Map node."""
    mapping = np.identity(4)
    source = next((link.from_node for link in node.inputs["Vector"].links), None)
    if source and source.type == "MAPPING":
        location, rotation, scale = (each.default_value for each in source.inputs[1:])
        mapping = np.array(Matrix.LocRotScale(location, Euler(rotation), scale))
        source = next((link.from_node for link in source.inputs["Vector"].links), None)
    layer = mesh.uv_layers.get(getattr(source, "uv_map", "")) or mesh.uv_layers.active
    if layer is None:
        return np.zeros(2, bool)
    slots, sizes = (corners.read(mesh.polygons, name, np.int32) for name in ("material_index", "loop_total"))
    uv = corners.read(layer.uv, "vector", np.float32, 2)[np.repeat(slots == slot, sizes)]
    return np.asarray((abs(uv @ mapping[:2, :2].T + mapping[:2, 3] - 0.5) > 0.5 + _SLACK).any(axis=0))
