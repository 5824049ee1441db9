#!/usr/bin/env python3
"""Build Skerry, pack a sample mesh with it in real Blender, and save a picture of the result."""

import argparse
import json
from pathlib import Path

import toolbox
from shipping import blender_profile, builds


def add_sample() -> None:
    """Some of Blender's primitives, as one freshly unwrapped object."""
    import bpy

    bpy.ops.mesh.primitive_monkey_add(size=3)
    bpy.ops.object.modifier_add(type="SUBSURF")
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_torus_add(location=(4, 0, 0))
    bpy.ops.mesh.primitive_cone_add(location=(-4, 0, 0), radius1=0.6, depth=1.2)
    bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 4, 0), radius=0.6)
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=0.004)
    bpy.ops.object.mode_set(mode="OBJECT")


def demonstrate(extension: Path, picture: Path) -> None:
    blender_profile.start(extension)
    import bpy

    from bench import figures, judge, scene

    scene.clear()
    add_sample()
    layout = scene.layout_of(bpy.context.object)
    bpy.ops.uv.skerry_pack(texture_size=(2048, 2048), margin_px=4, border_px=2)
    after = json.loads(bpy.context.window_manager.skerry_report)["coverage"]
    before, _ = judge.coverage_and_gap(layout, layout.uv)
    panels = {
        f"As unwrapped: {before:.1%}": layout.uv,
        f"Skerry: {after:.1%}": scene.uv_of(bpy.context.object),
    }
    figures.draw_layouts(layout, panels, picture)
    print(f"Coverage: {before:.1%} as unwrapped, {after:.1%} packed by Skerry")
    print(f"Picture: {picture}\nExtension: {extension}")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    toolbox.continue_in(toolbox.blender_python(toolbox.OLDEST_BLENDER))
    demonstrate(builds.build().extension, builds.DIST / "demo.png")
