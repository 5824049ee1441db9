"""Saves the triangles that the picture is drawn from."""

import importlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..flags import OPTIONS


def save(file: Path, options: dict[str, Any]) -> None:
    """The selected objects as the add-on reads them: a colour for each object, or for each group."""
    uv_map = options.get("target_uv_map") or options.get("source_uv_map", "")
    grouping = {name: options[name] for name in ("group_by", "group_layout") if name in options}
    settings = {name: option["default"] for name, option in OPTIONS.items()} | grouping
    if uv_map:
        settings["source_uv_map"] = uv_map
    meshes = importlib.import_module("skerry._addon.pack.pipeline").prepare(bpy.context, settings, []).meshes

    numbers: dict[str, int] = {}
    triangles, colours = [], []
    for mesh in meshes:
        triangles.append(mesh["uv"].reshape(-1, 2)[mesh["triangles"].reshape(-1, 3)])
        table = [
            numbers.setdefault(group["name"], len(numbers)) for group in mesh.get("group_table") or [mesh]
        ]
        colours.append(np.array(table)[mesh.get("groups", np.zeros(len(triangles[-1]), int))])
    colour = np.concatenate(colours)
    has_sets = settings.get("group_layout") == "TEXTURE_SETS" and "groups" in meshes[0]
    used, sheets = np.unique(colour * has_sets, return_inverse=True)
    names = np.array(list(numbers) if has_sets else [""])[used]
    np.savez(file, triangles=np.concatenate(triangles), colours=colour, sheets=sheets, sheet_names=names)
