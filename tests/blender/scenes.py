"""Small meshes, and checks on what a pack did to them."""

import itertools
import json

import bmesh
import bpy
import numpy as np
import pytest
import shapely

from bench import scene

SIZES = [(0.3, 0.1), (0.1, 0.2), (0.15, 0.15), (0.05, 0.25)]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def polygons(name, outlines, corner_verts=None):
    """One face per outline, flat, and shaped like its UVs."""
    uv = np.concatenate(outlines)
    corner_verts = np.arange(len(uv)) if corner_verts is None else np.array(corner_verts)
    positions = np.zeros((corner_verts.max() + 1, 3))
    positions[corner_verts, :2] = uv
    return scene.add_object(name, positions, np.array([len(o) for o in outlines]), corner_verts, uv)


def boxes(name="Boxes", sizes=SIZES):
    """One island per size, in a row that starts outside the tile."""
    return polygons(name, [SQUARE * size + (2 + 0.5 * number, 0) for number, size in enumerate(sizes)])


def dominoes(name="Dominoes", count=3):
    """Islands of two faces each: faces 2n and 2n + 1 are island n."""
    outlines = [(SQUARE + (half, 0)) * 0.1 + (2 + n, 0) for n in range(count) for half in (0, 1)]
    return polygons(name, outlines, [6 * n + v for n in range(count) for v in (0, 1, 2, 3, 1, 4, 5, 2)])


def image_material(name, size):
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    add_image_node(material.node_tree, name, size)
    return material


def add_image_node(tree, name, size):
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new(name, *size)
    tree.nodes.active = node
    return node


def enter(mode):
    """In Edit Mode, with everything selected."""
    bpy.ops.object.mode_set(mode=mode)
    if mode == "EDIT":
        bpy.context.scene.tool_settings.use_uv_select_sync = True
        bpy.ops.mesh.select_all(action="SELECT")


def edited(obj):
    mesh = bmesh.from_edit_mesh(obj.data)
    mesh.verts.ensure_lookup_table()
    mesh.faces.ensure_lookup_table()
    return mesh


def select_faces(obj, numbers):
    bpy.ops.mesh.select_mode(type="FACE")
    for face in edited(obj).faces:
        face.select_set(False)
    for number in numbers:
        edited(obj).faces[number].select_set(True)


def uv(obj):
    if not obj.data.is_editmode:
        return scene.uv_of(obj)
    mesh = edited(obj)
    layer = mesh.loops.layers.uv.active
    return np.array([corner[layer].uv for face in mesh.faces for corner in face.loops], np.float32)


def moved_quads(obj, before):
    return np.flatnonzero((uv(obj) != before).reshape(-1, 8).any(axis=1)).tolist()


def report():
    return json.loads(bpy.context.window_manager.skerry_report)


def pack(**options):
    assert bpy.ops.uv.skerry_pack(**{"effort": "FAST", "device": "CPU"} | options) == {"FINISHED"}
    return report()


def warned(*words):
    return any(all(word in warning for word in words) for warning in report()["warnings"])


def refused(**options):
    """The error's text, once it is known to be clean and to have changed nothing."""
    objects = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.data.uv_layers]
    before, meshes, mode = [uv(obj).tobytes() for obj in objects], len(bpy.data.meshes), bpy.context.mode
    with pytest.raises(RuntimeError) as caught:
        pack(**options)
    assert [uv(obj).tobytes() for obj in objects] == before
    assert (len(bpy.data.meshes), bpy.context.mode) == (meshes, mode)
    assert str(caught.value).strip() == f"Error: {report()['faults'][0]}"
    return str(caught.value)


def quads(*objects, size=(2048, 2048)):
    return [shapely.Polygon(quad * size) for obj in objects for quad in uv(obj).reshape(-1, 4, 2)]


def assert_apart(islands, size=(2048, 2048), margin=8, border=4):
    """The islands are polygons in pixels."""
    inside = shapely.box(0, 0, *size).buffer(0.01 - border, join_style="mitre")
    assert all(inside.covers(island) for island in islands)
    assert all(a.distance(b) >= margin - 0.01 for a, b in itertools.combinations(islands, 2))
