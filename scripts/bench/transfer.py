"""The steps of measure_carry.py. Each starts Blender, so each needs a process of its own."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from shipping import blender_profile

from .cost import Cost, cost_of

_CUTS = 64  # along an island, which makes 49,152 triangles
_DETAIL_PX = 48  # roughly the pattern's pitch
_GRAIN = 0.01  # noise, so that the files are as hard to compress as photographs
_MARGIN_PX = 8
_BAKES = {"Colour": "EMIT", "Roughness": "EMIT", "Normal": "NORMAL"}


def prepare(folder: Path, side: int) -> None:
    blender_profile.start()
    import bpy

    from . import painted, scene

    scene.clear()
    images, random = {}, np.random.default_rng(0)
    for name, values in painted.maps(side, max(1, side // 4 // _DETAIL_PX)).items():
        grain = (random.random(values.shape, np.float32) - 0.5) * 2 * _GRAIN
        images[name] = painted.image(name, values + grain, is_data=name != "Colour")
        images[name].filepath_raw = str(folder / f"{name}.png")
        images[name].save()
    painted.ring(cuts=_CUTS).data.materials.append(painted.material("Ring", images))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "before.blend"))


def _open(path: Path) -> Any:
    """The ring, with its images loaded."""
    import bpy

    bpy.ops.wm.open_mainfile(filepath=str(path))
    _load(bpy.data.images[name] for name in _BAKES)
    return bpy.data.objects["Ring"]


def _load(images: Iterable[Any]) -> None:
    if sum(image.size[0] > 0 for image in images) != len(_BAKES):
        raise RuntimeError("The images could not be loaded")


def carry(folder: Path, extension: Path) -> Cost:
    blender_profile.start(extension)
    import bpy

    _open(folder / "before.blend")
    options = {"effort": "FAST", "rotation": "ANY", "margin_px": _MARGIN_PX, "carry_textures": True}

    def carry_all() -> None:
        bpy.ops.uv.skerry_pack(**options)
        _load(image for image in bpy.data.images if image.packed_file)  # as a bake leaves them

    cost = cost_of(carry_all)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "after.blend"))
    return cost


def bake(folder: Path) -> tuple[Cost, Cost, dict[str, float]]:
    """The costs of baking and of storing, and how well each image agrees with Skerry's, in decibels."""
    blender_profile.start()
    import bpy

    from . import painted

    ring = _open(folder / "after.blend")
    nodes, link = ring.active_material.node_tree.nodes, ring.active_material.node_tree.links.new
    carried = {name: nodes[name].image for name in _BAKES}
    for name in _BAKES:
        nodes[name].image = bpy.data.images[name]
    ring.data.uv_layers[-1].active_render = True  # images are read through the old map
    stage = bpy.context.scene
    stage.render.engine, stage.cycles.samples, stage.cycles.use_denoising = "CYCLES", 1, False
    stage.cycles.use_adaptive_sampling, stage.cycles.max_bounces = False, 0
    target = nodes.active = nodes.new("ShaderNodeTexImage")
    baked = {}

    def bake_all() -> None:
        for name, kind in _BAKES.items():
            shown = nodes[name if kind == "EMIT" else "Principled BSDF"]
            link(shown.outputs[0], nodes["Material Output"].inputs["Surface"])
            size = nodes[name].image.size
            target.image = baked[name] = bpy.data.images.new("Baked", *size, is_data=name != "Colour")
            bpy.ops.object.bake(type=kind, margin=_MARGIN_PX, margin_type="EXTEND")

    baking = cost_of(bake_all)
    storing = cost_of(lambda: [image.pack() for image in baked.values()])

    # The colour is nowhere black, so black is what the bake left empty.
    drawn = painted.pixels_of(baked["Colour"])[..., :3].any(axis=2)
    pairs = {name: [painted.pixels_of(it[name])[drawn] for it in (baked, carried)] for name in _BAKES}
    return baking, storing, {name: painted.psnr(*pair) for name, pair in pairs.items()}
