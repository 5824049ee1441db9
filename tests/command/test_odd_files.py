"""Files that Blender alone would misread, or lose a part of."""

import json
import os
import re
import shlex
import struct
from pathlib import Path
from urllib.parse import unquote

import bpy
import pytest

import models
from running import QUICK, reports, skerry

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
ABSENT = [
    (state, suffix) for state in ("missing", "pointer") for suffix in (".gltf", ".obj", ".fbx", ".usda")
]
HAS_UFBX = bpy.app.version >= (4, 5)


def fbx_by_hand(order, *, states_ends=True):
    """One triangle with UVs, in version 7.4."""

    def element(name, values=(), *children):
        def encoded(value):
            if isinstance(value, bytes):
                return b"S" + struct.pack(f"{order}I", len(value)) + value
            if isinstance(value, int):
                return b"L" + struct.pack(f"{order}q", value)
            code = "d" if isinstance(value[0], float) else "i"
            data = struct.pack(f"{order}{len(value)}{code}", *value)
            return code.encode() + struct.pack(f"{order}3I", len(value), 0, len(data)) + data

        def at(start):
            fields = b"".join(map(encoded, values))
            body = name + fields
            for child in children:
                body += child(start + 13 + len(body))
            body += bytes(13 if children else 0)
            end = start + 13 + len(body) if states_ends or name != b"Vertices" else 0
            return struct.pack(f"{order}3IB", end, len(values), len(fields), len(name)) + body

        return at

    geometry = element(
        b"Geometry",
        [1, b"Sail\0\1Geometry", b"Mesh"],
        element(b"Vertices", [[0.0, 0, 0, 1, 0, 0, 0, 1, 0]]),
        element(b"PolygonVertexIndex", [[0, 1, -3]]),
        element(
            b"LayerElementUV",
            [0],
            element(b"Name", [b"map"]),
            element(b"MappingInformationType", [b"ByPolygonVertex"]),
            element(b"ReferenceInformationType", [b"Direct"]),
            element(b"UV", [[0.0, 0, 1, 0, 0, 1]]),
        ),
    )
    links = element(b"C", [b"OO", 2, 0]), element(b"C", [b"OO", 1, 2])
    data = b"Kaydara FBX Binary  \0\x1a" + bytes([order == ">"]) + struct.pack(f"{order}I", 7400)
    for part in (
        element(b"Objects", [], geometry, element(b"Model", [2, b"Sail\0\1Model", b"Mesh"])),
        element(b"Connections", [], *links),
    ):
        data += part(len(data))
    return data + bytes(160) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")


def painted_cube(folder):
    models.empty_scene()
    models.cube("Cube").data.materials.append(
        models.material("Paint", (1, 1, 1), folder / "my paint.png", side=8)
    )


def _save_with_absent_texture(folder, state, suffix):
    painted_cube(folder)
    models.save(folder / f"a{suffix}")
    for image in folder.rglob("*.png"):
        image.unlink() if state == "missing" else image.write_text(LFS_POINTER)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    for state, suffix in ABSENT:
        _save_with_absent_texture(root / "in" / f"{state}{suffix}", state, suffix)
    models.write(root / "in/big.fbx", fbx_by_hand(">"))
    models.write(root / "in/endless.fbx", fbx_by_hand("<", states_ends=False))
    faces = models.quads_obj().replace("f 1/", "usemtl one\nf 1/").replace("f 5/", "usemtl two\nf 5/")
    models.write(root / "in/two.obj", f"mtllib deep/b.mtl my a.mtl\n{faces}")
    models.write(root / "in/my a.mtl", "newmtl one\nmap_Kd -s 2 2 1 one.png\n")
    models.write(root / "in/deep/b.mtl", "newmtl two\nmap_Kd two.png")
    for name in ("one.png", "deep/two.png"):
        models.gradient(root / "in" / name, side=8)
    skerry("pack", "in", "-o", "far/out", "-j", 1, "--report", "report.json", *QUICK, cwd=root)
    return root


def referred_images(file):
    """The files that a model's text names."""
    text = (file.with_suffix(".mtl") if file.suffix == ".obj" else file).read_bytes().decode("latin-1")
    paths = re.findall(r"((?:\.\.?/)+[\w./% -]+\.png)", text)
    return {Path(os.path.normpath(file.parent / unquote(path))) for path in paths}


@pytest.mark.parametrize(("state", "suffix"), ABSENT)
def test_the_reference_to_an_absent_texture_is_kept(root, state, suffix):
    name = f"{state}{suffix}/a{suffix}"
    faults = reports(root / "report.json")[name]["faults"]
    if name == "missing.usda/a.usda" and not models.HAS_PXR:
        assert 'material "Paint" is missing' in faults[0]
        return
    assert faults == []
    (image,) = referred_images(root / "far/out" / name)
    assert image.is_relative_to(root / "in" / f"{state}{suffix}")
    assert image.name == "my paint.png"


def test_a_glb_refers_to_the_file_that_it_cannot_embed(root):
    ran = skerry("pack", root / "in/pointer.gltf/a.gltf", "-o", "a.glb", *QUICK)
    assert any('"my paint.png" cannot be read, so the output refers' in line for line in ran.err)
    data = Path("a.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    texture = gltf["textures"][gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
    assert Path(unquote(gltf["images"][texture["source"]]["uri"])).read_text() == LFS_POINTER


@pytest.mark.parametrize(
    ("name", "kind"), [("big.fbx", "big-endian"), ("endless.fbx", "do not state their ends")]
)
def test_a_rare_kind_of_fbx_is_read_or_named(root, name, kind):
    report = reports(root / "report.json")[name]
    if HAS_UFBX:
        assert (report["faults"], report["islands"]) == ([], 1)
        models.load(root / "far/out" / name)
        assert len(bpy.data.objects["Sail"].data.polygons) == 1
    else:
        assert re.search(f"{kind}.* needs Blender 4.5", report["faults"][0])


def test_each_library_of_one_mtllib_line_is_read(root):
    assert "missing" not in str(reports(root / "report.json")["two.obj"]["warnings"])
    assert referred_images(root / "far/out/two.obj") == {root / "in/one.png", root / "in/deep/two.png"}
    assert "-s 2 2 1" in (root / "far/out/two.mtl").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
@pytest.mark.parametrize("more", [[], ["--carry-textures"]])
def test_quotes_in_names_leave_working_paths(more):
    models.write('12" pipes/6" bend.obj', f'mtllib 6" bend.mtl\nusemtl paint\n{models.quads_obj()}')
    models.write('12" pipes/6" bend.mtl', 'newmtl paint\nmap_Kd 6" rust.png\n')
    models.gradient(Path('12" pipes/6" rust.png').absolute(), side=8)
    assert skerry("pack", '12" pipes', "-o", "out", *more, *QUICK).status == 0
    models.load('out/6" bend.obj')
    (image,) = bpy.data.images
    assert all(image.size)


def test_the_lightmap_preset_names_the_flag_for_a_second_map():
    painted_cube(Path.cwd())
    models.save("a.glb")

    def advice(*more):
        ran = skerry("pack", "a.glb", "-o", "b.glb", "--preset", "lightmap", *more, *QUICK)
        assert ran.status == 0
        return [line for line in ran.err if "no longer match" in line]

    (line,) = advice()
    assert advice(*shlex.split(line[line.index("--target-uv-map") : -1])) == []


WRAPPED = """#usda 1.0
def Mesh "Flag" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    texCoord2f[] primvars:st = [(0, 0), (2, 0), (2, %s), (0, 1)] (interpolation = "faceVarying")
    rel material:binding = </Paint>
}
def Material "Paint" {
    token outputs:surface.connect = </Paint/Surface.outputs:surface>
    def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Paint/Image.outputs:rgb>
        token outputs:surface
    }
    def Shader "Image" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @./paint.png@
        token inputs:wrapS = "mirror"
        token inputs:wrapT = "%s"
        float3 outputs:rgb
    }
}
"""


def test_a_usd_texture_that_blender_wraps_wrongly_is_not_carried():
    models.gradient(Path("in/paint.png").absolute(), side=8)
    for name, values in {"wrong": (2, "clamp"), "inside": (1, "clamp"), "alike": (2, "mirror")}.items():
        models.write(f"in/{name}.usda", WRAPPED % values)
    skerry("pack", "in", "-o", "out", "-j", 1, "--carry-textures", "--report", "report.json", *QUICK)
    faults = {name: report["faults"] for name, report in reports("report.json").items()}
    assert faults["inside.usda"] == faults["alike.usda"] == []
    assert (
        '"Flag" reads "paint.png" beyond its edge with wrapS mirror and wrapT clamp'
        in faults["wrong.usda"][0]
    )
