"""Files that cannot be packed: each gets one line, and stops nothing else."""

import json
import os
import sys
from pathlib import Path

import pytest

import models
from running import QUICK, listing, reports, skerry

FLUID = """#usda 1.0
def Mesh "Splash" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices.timeSamples = {0: [0, 1, 2], 1: [0, 1, 3]}
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "faceVarying")
}
"""
SUFFIXES = [".blend", ".glb", ".gltf", ".fbx", ".obj", ".usda", ".usdc", ".usdz"]
BAD_FACES = {
    "1/1 2/2 13/3": "line 28 uses vertex 13",
    "1/1 2/2 0/3": "line 28 uses vertex 0",
    "1/1 2/2 -13/3": "line 28 uses vertex -13",
    "1/1 2/2 3/13": "line 28 uses UV 13",
    "1/1/1 2/2/1 3/3/2\nvn 0 0 1": "line 28 uses normal 2",
    "1/1 2/2 x/3": "line 28 has a vertex index that is no number",
}
CAUSES = {
    **{f"face {number}.obj": cause for number, cause in enumerate(BAD_FACES.values())},
    "meshopt.gltf": "has another length than its meshopt data",
    "vendor.gltf": "needs the extension VENDOR_magic",
    "empty.fbx": "the file is empty",
    "pointer.glb": "Git LFS",
    "no buffer.gltf": "gone.bin is missing",
    "no uvs.obj": "no UV map",
    "commas.obj": "decimal commas",
    "no end.usdz": "truncated",
    **({"fluid.usda": "change over time"} if models.HAS_PXR else {}),
    "camera.blend": "no mesh",
    **{f"truncated{suffix}": "truncated" for suffix in SUFFIXES},
    **{f"noise{suffix}": "not a" for suffix in SUFFIXES},
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root = tmp_path_factory.mktemp("bad")
    models.empty_scene()
    models.save(root / "in/camera.blend")
    models.cube("Cube")
    for suffix in SUFFIXES:
        whole = models.save(root / f"whole/gone{suffix}").read_bytes()
        cut = whole.rindex(b"/") if suffix == ".obj" else len(whole) // 2
        models.write(root / f"in/truncated{suffix}", whole[:cut])
        models.write(root / f"in/noise{suffix}", bytes(range(256)) * 8)
    models.write(root / "in/no end.usdz", (root / "whole/gone.usdz").read_bytes()[:-30])
    if models.HAS_PXR:
        models.write(root / "in/fluid.usda", FLUID)
    for name, extension in {"meshopt": "EXT_meshopt_compression", "vendor": "VENDOR_magic"}.items():
        gltf = json.loads((root / "whole/gone.gltf").read_bytes())
        gltf["buffers"][0]["uri"] = "../whole/gone.bin"
        gltf["extensionsUsed"] = gltf["extensionsRequired"] = [extension]
        for view in gltf["bufferViews"]:
            view["extensions"] = {extension: view | {"byteStride": 4, "count": 1, "mode": "ATTRIBUTES"}}
        models.write(root / f"in/{name}.gltf", json.dumps(gltf))
    for number, corners in enumerate(BAD_FACES):
        models.write(root / f"in/face {number}.obj", f"{models.quads_obj()}f {corners}\n")
    (root / "whole/gone.gltf").rename(root / "in/no buffer.gltf")
    models.write(root / "in/empty.fbx", "")
    models.write(root / "in/pointer.glb", "version https://git-lfs.github.com/spec/v1\n")
    models.write(root / "in/no uvs.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    models.write(root / "in/commas.obj", models.quads_obj().replace(".", ","))
    models.write(root / "in/z good.obj", models.quads_obj())
    return root, skerry("pack", "in", "-o", "out", "-j", 1, "--report", "report.json", *QUICK, cwd=root)


@pytest.mark.parametrize(("name", "cause"), CAUSES.items())
def test_one_line_names_the_file_and_the_cause(batch, name, cause):
    root, ran = batch
    (line,) = [line for line in ran.err if line.startswith(f"{Path('in', name)}: ")]
    assert cause in line.partition(": error: ")[2]
    assert reports(root / "report.json")[name]["status"] == "failed"


def test_the_rest_is_packed_and_nothing_else_is_written(batch):
    root, ran = batch
    assert ran.status == 1
    assert listing(root / "out") == ["z good.obj"]
    assert len([line for line in ran.err if "z good" not in line]) == len(CAUSES)


@pytest.mark.parametrize(
    ("name", "cause"), [("notes.txt", "format is unknown"), ("absent.obj", "no such file")]
)
def test_a_single_file_is_refused_likewise(name, cause):
    models.write("notes.txt", "hello")
    ran = skerry("pack", name, "-o", "out.obj")
    (line,) = ran.err
    assert (ran.status, listing(".")) == (1, ["notes.txt"])
    assert line.startswith(f"{name}: error: ")
    assert cause in line


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_name_cannot_break_the_line_or_steer_the_terminal():
    models.write("in/a\n\x1b[2Jé.obj", "")
    ran = skerry("pack", "in", "-o", "out", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert ran.err == [r"in/a\n\x1b[2J\xe9.obj: error: the file is empty"]
