"""FBX and USD files whose UVs alone change: all else is as it was, also what Blender cannot hold."""

import bpy
import numpy as np
import pytest
import shapely

import models
from running import QUICK, reports, skerry

needs_pxr = pytest.mark.skipif(not models.HAS_PXR, reason="this bpy has no pxr")

# Two faces of different shapes, and a copy of the second. Each UV is a point's X and Y, over 4.
SHAPES = """
    int[] faceVertexCounts = [4, 3, 3]
    int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 6, 5, 6, 4]
    point3f[] points = [(0, 0, 0), (3, 0, 0), (2, 1, 0), (0, 2, 0), (0, 0, 1), (4, 0, 1), (0, 1, 1)]
    float2[] primvars:st = [(0, 0), (0.75, 0), (0.5, 0.25), (0, 0.5), (0, 0), (1, 0), (0, 0.25)] (
        interpolation = "vertex"
    )
"""
PART = f"""#usda 1.0
(defaultPrim = "Part")
def Xform "Part" {{
    def Mesh "mesh" {{{SHAPES}}}
    asset note = @./maps/skin.png@
}}
"""
ALONE = f"""#usda 1.0
def DomeLight "Sky" {{
    asset inputs:texture:file = @maps/skin.png@
}}
def Cube "Proxy" {{}}
def Shader "Studio" {{
    uniform token info:id = "studio_surface"
    asset inputs:code = @Searched.mdl@
    asset inputs:grain = @./maps/grain.tx@
}}
def Mesh "mesh" {{{SHAPES}
    uniform token orientation = "leftHanded"
    string primvars:owner = "props"
}}
"""
PINCHED = PART.replace("5, 6, 4]", "5, 5, 4]")
INSTANCES = """#usda 1.0
def "A" (instanceable = true; references = @./part.usd@) {}
def "B" (instanceable = true; references = @./part.usd@) {}
def "C" (references = @./part.usd@) {}
"""


def fbx_rows(file):
    """Each element's values, by its path."""
    from io_scene_fbx import parse_fbx

    def walk(element, path):
        yield path, element.props
        for number, child in enumerate(element.elems):
            yield from walk(child, (*path, number, child.id.decode()))

    return dict(walk(parse_fbx.parse(str(file))[0], ()))


def _child(element, name):
    return next(each for each in element.elems if each.id == name)


def _save_fbx(file, edit, **settings):
    """`edit` adds to the elements what only other programs write."""
    from io_scene_fbx import encode_bin, fbx_utils

    write = encode_bin.write

    def edited(path, root, _version):
        edit(root, fbx_utils)
        write(path, root, 7500)

    with pytest.MonkeyPatch.context() as patches:
        patches.setattr(encode_bin, "write", edited)
        models.save(file, **settings)


def _fbx_with_more_than_blender_holds(file):
    def edit(root, adders):
        adders.elem_data_single_string(root, b"Studio", b"notes")
        for element in _child(root, b"Connections").elems:
            if element.props[-1].endswith(b"DiffuseColor"):
                del element.props[-1], element.props_type[-1]
                element.add_string(b"3dsMax|Parameters|coat_map")

    models.character(file.parent / "maps/skin.png")
    _save_fbx(file, edit, use_tspace=True)


def _fbx_with_odd_faces(file):
    models.empty_scene()
    mesh = models.cube("Odd").data
    mesh.clear_geometry()
    points = [(0, 0, 0), (2, 0, 0), (0, 1, 0), (2, 2, 0), (3, 0, 0), (4, 1, 0), (3, 3, 0)]
    mesh.from_pydata(points, [], [(0, 1, 2), (2, 1, 0), (3, 1, 4, 5, 6)])
    for corner, uv in zip(mesh.loops, (mesh.uv_layers.active or mesh.uv_layers.new()).data, strict=True):
        uv.uv = mesh.vertices[corner.vertex_index].co.xy / 4

    def add_tangents(root, adders):
        adders.elem_data_single_int32(
            _child(_child(root, b"Objects"), b"Geometry"), b"LayerElementTangent", 0
        )

    _save_fbx(file, add_tangents)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("patching")
    _fbx_with_more_than_blender_holds(root / "in/a.fbx")
    _fbx_with_odd_faces(root / "in/odd.fbx")
    if models.HAS_PXR:
        layers = {"part.usd": PART, "alone.usda": ALONE, "instances.usda": INSTANCES, "pinched.usda": PINCHED}
        for name, text in layers.items():
            models.write(root / "in" / name, text)
    for words in (["-o", "out", "--report", "report.json"], ["-o", "lit", "--target-uv-map", "Light"]):
        ran = skerry("pack", "in", *words, "-j", 1, "--rotation", "any", *QUICK, cwd=root)
        assert ran.status == 0, ran.err
    return root


def test_an_fbx_differs_only_in_uvs_tangents_and_texture_paths(root):
    def others(folder):
        rows = fbx_rows(root / folder / "a.fbx")
        remade = {"LayerElementUV", "LayerElementTangent", "LayerElementBinormal", "RelativeFilename"}
        paths = {values[0] for path, values in rows.items() if path[-1:] == ("RelativeFilename",)}
        return {path: values for path, values in rows.items() if not remade & set(path)}, paths

    (before, _), (after, paths) = others("in"), others("out")
    assert [b"notes"] in before.values()
    assert after == before
    assert paths == {b"../in/maps/skin.png"}


def test_an_fbx_has_the_tangents_of_its_new_uvs(root):
    def stored(folder):
        rows = fbx_rows(root / folder / "a.fbx")
        return [np.reshape(values[0], (-1, 3)) for path, values in rows.items() if path[-1:] == ("Tangents",)]

    models.load(root / "out/a.fbx")
    mesh = bpy.data.objects["Hat"].data
    mesh.calc_tangents()
    right = [corner.tangent for corner in mesh.loops]
    assert any(np.allclose(each, right, atol=1e-3) for each in stored("out"))
    assert not all(np.allclose(old, new) for old, new in zip(stored("in"), stored("out"), strict=True))


@pytest.mark.parametrize(
    ("name", "texture"), [("a.fbx", "skin.png"), pytest.param("alone.usda", "grain.tx", marks=needs_pxr)]
)
def test_textures_that_blender_does_not_read_are_named_too(root, name, texture):
    (warning,) = (
        line for line in reports(root / "report.json")[name]["warnings"] if "no longer match" in line
    )
    assert f'textures "{texture}", which' in warning


def test_tangents_that_cannot_be_computed_go_with_a_warning(root):
    for folder, has_them in (("in", True), ("out", False)):
        assert any("LayerElementTangent" in path for path in fbx_rows(root / folder / "odd.fbx")) == has_them
    assert "lost its tangents" in str(reports(root / "report.json")["odd.fbx"]["warnings"])


def test_a_doubled_fbx_face_stays_with_its_twin(root):
    rows = {path[-1]: values[0] for path, values in fbx_rows(root / "out/odd.fbx").items() if values}
    uv = np.reshape(rows["UV"], (-1, 2))[rows["UVIndex"]]
    assert uv[:3].tolist() == uv[5:2:-1].tolist()
    areas = shapely.Polygon(uv[:3]).area, shapely.Polygon(uv[6:]).area
    assert areas[1] / areas[0] == pytest.approx(4, rel=1e-4)


def test_an_fbx_gets_a_new_map_and_keeps_the_old(root):
    maps = {}
    for folder in ("in", "out", "lit"):
        models.load(root / folder / "a.fbx")
        layers = bpy.data.objects["Hat"].data.uv_layers
        maps[folder] = {layer.name: [tuple(corner.uv) for corner in layer.data] for layer in layers}
    assert maps["lit"] == maps["in"] | {"Light": maps["out"]["UVMap"]}
    listed = [values for path, values in fbx_rows(root / "lit/a.fbx").items() if "Layer" in path]
    assert listed.count([b"LayerElementUV"]) == 2 * 3


def usd_faces(file, path, name="st"):
    """The quad and the triangle in pixels, once their sides are seen to be in proportion."""
    bpy.utils.expose_bundled_modules()
    from pxr import Usd, UsdGeom

    stage = Usd.Stage.Open(str(file))
    uv = np.array(UsdGeom.PrimvarsAPI(stage.GetPrimAtPath(path)).GetPrimvar(name).ComputeFlattened())
    faces = uv[:4], uv[4:7]
    sides = np.concatenate([np.linalg.norm(face - np.roll(face, -1, 0), axis=1) for face in faces])
    assert sides / sides[0] * 3 == pytest.approx(np.sqrt([9, 2, 5, 4, 16, 17, 1]), rel=1e-4)
    return [shapely.Polygon(face * 256) for face in faces]


@needs_pxr
@pytest.mark.parametrize(("folder", "name"), [("out", "st"), ("lit", "Light")])
def test_a_left_handed_usd_mesh_gets_each_uv_on_its_corner(root, folder, name):
    assert shapely.distance(*usd_faces(root / folder / "alone.usda", "/mesh", name)) > 3.999


@needs_pxr
def test_a_usd_layer_keeps_what_blender_cannot_hold(root):
    text = (root / "out/alone.usda").read_text("utf-8")
    for kept in ("DomeLight", "def Cube", "studio_surface", "@Searched.mdl@", '"props"', "leftHanded"):
        assert kept in text
    assert "@../in/maps/skin.png@" in text
    assert (root / "out/part.usd").read_bytes().startswith(b"#usda")
    assert "flattened" not in str(reports(root / "report.json")["alone.usda"]["warnings"])


@needs_pxr
def test_a_face_that_uses_a_vertex_twice_disturbs_no_other(root):
    assert shapely.distance(*usd_faces(root / "out/pinched.usda", "/Part/mesh")) > 3.999
    assert "cannot hold 1 face" in str(reports(root / "report.json")["pinched.usda"]["warnings"])


@needs_pxr
def test_usd_instances_stay_instances(root):
    a, b, c = (usd_faces(root / "out/instances.usda", f"/{name}/mesh") for name in "ABC")
    assert a == b
    assert shapely.union_all(a).distance(shapely.union_all(c)) > 3.999
    text = (root / "out/instances.usda").read_text("utf-8")
    assert text.count("instanceable = true") == 2
    assert "@../in/maps/skin.png@" in text
