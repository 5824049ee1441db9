import json
import subprocess
import sys
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

import toolbox
from bench import judge, measure_scale, multiply, scene
from scenes import SQUARE, boxes, dominoes, polygons

BLENDER = "{}.{}".format(*bpy.app.version)
once = pytest.mark.skipif(BLENDER != toolbox.OLDEST_BLENDER, reason="starts Blender many times")
needs_gltf_exporter = pytest.mark.skipif(BLENDER == "4.2", reason="its exporter makes bpy crash at exit")


def run(script, *arguments):
    command = [sys.executable, toolbox.ROOT / "scripts" / script, *arguments, "--blender", BLENDER]
    return subprocess.run(command, capture_output=True, text=True)


def test_judge_measures_the_union_and_the_least_gap():
    layout = scene.layout_of(polygons("Pair", [SQUARE * 0.25, SQUARE * 0.5 + (0.375, 0)]))
    assert judge.coverage_and_gap(layout, layout.uv) == (0.3125, 0.125)
    assert judge.coverage_and_gap(layout, np.concatenate([SQUARE * 0.25, SQUARE * 0.5])) == (0.25, 0)


def test_multiplied_islands_are_as_many_as_asked_and_all_different():
    many = multiply.multiplied(scene.layout_of(dominoes()), 10)
    rebuilt = scene.layout_of(
        scene.add_object("Many", many.positions, many.face_sizes, many.corner_verts, many.uv)
    )
    assert (rebuilt.corner_islands == many.corner_islands).all()
    areas = np.bincount(many.corner_islands[many.triangles[:, 0]], many.triangle_areas(many.uv))
    assert len(set(areas.round(6))) == 10


@pytest.mark.parametrize(
    ("suffix", "export"),
    [
        ("blend", "wm.save_as_mainfile"),
        ("OBJ", "wm.obj_export"),
        ("fbx", "export_scene.fbx"),
        pytest.param("glb", "export_scene.gltf", marks=needs_gltf_exporter),
        ("usda", "wm.usd_export"),
        ("ply", "wm.ply_export"),
    ],
)
def test_files_load_with_all_their_islands(tmp_path, suffix, export):
    boxes()
    dominoes().location.z = 1
    module, name = export.split(".")
    written = tmp_path / f"model.{suffix.lower()}"
    getattr(getattr(bpy.ops, module), name)(filepath=str(written))
    assert scene.load(written.rename(tmp_path / f"model.{suffix}")).island_count == 7


@once
def test_benchmark_compares_all_packers_and_names_a_broken_file(tmp_path, extension_zip):
    boxes()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "$a^^b$.obj"))
    (tmp_path / "broken.npz").write_text("not an archive")
    out = tmp_path / "out"
    flags = ["--zip", extension_zip, "--texture-px", "256", "--json", out / "rows.json", "--pictures", out]
    done = run("bench/measure_packers.py", tmp_path, *flags)
    assert done.returncode == 1
    assert "broken.npz" in done.stderr and "Traceback" not in done.stderr
    rows = json.loads((out / "rows.json").read_text())
    assert [row["packer"] for row in rows] == ["Blender", "xatlas", "Skerry FAST"]
    assert all(0.3 < row["coverage"] < 1 and row["least_gap_px"] > 3.7 for row in rows)
    assert rows[0]["least_gap_px"] < 4.5
    assert (out / "$a^^b$-quarter.png").exists()

    assert run("bench/measure_packers.py", out / "rows.json", "--chart", out / "chart.svg").returncode == 0
    assert "Skerry FAST" in (out / "chart.svg").read_text()


def test_scale_benchmark_keeps_the_room_per_island_within_the_texture_limit():
    args = SimpleNamespace(texture_px=None, gap_px=4)
    assert measure_scale.texture_and_gap_px(args, 100_000) == (12_288, 4)
    assert measure_scale.texture_and_gap_px(args, 1_000_000) == (19_429, 2)


@once
def test_scale_benchmark_runs_the_library(tmp_path, extension_zip):
    dominoes()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "model.obj"))
    flags = ["--islands", "200", "--library", "--zip", extension_zip, "--json", tmp_path / "rows.json"]
    done = run("bench/measure_scale.py", tmp_path / "model.obj", *flags)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads((tmp_path / "rows.json").read_text())
    assert row["islands"] == 200 and 0.15 < row["coverage"] < 1
