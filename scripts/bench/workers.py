"""The jobs that benchmarks run, each in a process of its own."""

import importlib
from pathlib import Path

import numpy as np

from shipping import blender_profile, builds
from shipping.extension import wheel_in

from .contract import Packed, Task
from .cost import cost_of
from .layout import Layout, row_numbers


def load(path: Path) -> Layout:
    blender_profile.start()
    from . import scene

    return scene.load(path)


def skerry(layout: Layout, task: Task, extension: Path, effort: str) -> Packed:
    blender_profile.start(extension)
    from . import operators

    return operators.skerry(layout, task, effort)


def peer(layout: Layout, task: Task, name: str) -> Packed:
    if name.startswith("xatlas"):
        from . import xatlas_peer

        return xatlas_peer.pack(layout, task, brute_force=name == "xatlas-brute")
    blender_profile.start()
    from . import operators

    return (operators.blender_add if name == "blender" else operators.blender_fraction)(layout, task)


def library(layout: Layout, task: Task, extension: Path, effort: str) -> Packed:
    """`skerry.pack` from the wheel inside the zip, with no Blender."""
    with builds.importable(wheel_in(extension)):
        module = importlib.import_module("skerry")
    # The library joins faces by shared rows of `uv`, so equal corners must be one row.
    rows = row_numbers(layout.corner_verts, layout.uv)
    uv = np.empty((rows.max() + 1, 2), np.float32)
    uv[rows] = layout.uv
    triangles = rows[layout.triangles].astype(np.uint32)
    results = []
    options = task.skerry_options(effort)
    cost = cost_of(lambda: results.append(module.pack(uv, triangles, **options)))
    return Packed(results[0].uv[rows], cost)
