#!/usr/bin/env python3
"""Draw the picture of docs/textures.md, from a generated model and the built extension."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli
from shipping import blender_profile

_PICTURE = toolbox.ROOT / "docs" / "pictures" / "carry.jpg"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zip", type=Path, metavar="FILE", help="the extension to use (default: build it)")
    args = parser.parse_args()
    toolbox.continue_in(toolbox.blender_python("4.5"))
    blender_profile.start(cli.extension(args))
    import bpy
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure

    from bench import painted, scene

    scene.clear()
    ring = painted.model(512, cuts=12)
    figure = Figure(figsize=(9, 6.3), layout="constrained")
    rows = figure.subplots(2, 3, subplot_kw={"xticks": [], "yticks": []})
    for age, (*maps, view) in zip(("before", "after"), rows, strict=True):
        if age == "after":
            bpy.ops.uv.skerry_pack(rotation="ANY", carry_textures=True)
        for axes, name in zip(maps, ("Colour", "Normal"), strict=True):
            texels = painted.pixels_of(ring.active_material.node_tree.nodes[name].image)
            axes.imshow(texels, origin="lower", extent=(0, 1, 0, 1))
            faces = scene.uv_of(ring).reshape(-1, 4, 2).tolist()
            axes.add_collection(PolyCollection(faces, facecolor="none", edgecolor="black", linewidth=0.2))
            axes.set_title(f"{name}, {age}")
        view.imshow(painted.render(256, samples=16), origin="lower")
        view.set_title(f"Cycles, {age}")
    figure.savefig(_PICTURE, dpi=85, pil_kwargs={"quality": 82})


if __name__ == "__main__":
    main()
