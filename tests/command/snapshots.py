"""Describes a file in terms that do not depend on the order or the splitting of its vertices."""

import bpy
import numpy as np

import models


def _rows(rows):
    """Sorted coarsely, so that rounding cannot change the order."""
    return np.array(sorted(rows, key=lambda row: [round(value + 0.00317, 2) for value in row]))


def _corners(mesh, values):
    mesh.calc_loop_triangles()
    corners = {corner for triangle in mesh.loop_triangles for corner in triangle.loops}
    return _rows([[*mesh.vertices[mesh.loops[n].vertex_index].co, *values(mesh.loops[n])] for n in corners])


def _materials(obj):
    def describe(material):
        if material is None:
            return None
        nodes = material.node_tree.nodes
        (shader,) = (node for node in nodes if node.type == "BSDF_PRINCIPLED")
        images = sorted(tuple(node.image.size) for node in nodes if node.type == "TEX_IMAGE")
        values = [*shader.inputs["Base Color"].default_value, shader.inputs["Roughness"].default_value]
        return material.name, images or np.round(values, 3).tolist()

    slots = [slot.material for slot in obj.material_slots] or [None]
    return sorted(
        (np.round(face.center, 3).tolist(), describe(slots[face.material_index]))
        for face in obj.data.polygons
    )


def _weights(obj):
    def of(corner):
        weights = {
            obj.vertex_groups[g.group].name: g.weight for g in obj.data.vertices[corner.vertex_index].groups
        }
        return [weights.get(name, 0) for name in ("Hip", "Spine")]

    return _corners(obj.data, of)


def _shape_keys(mesh):
    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
    return {
        key.name: _corners(mesh, lambda corner, key=key: key.data[corner.vertex_index].co) for key in keys
    }


def _posed(obj, frame):
    bpy.context.scene.frame_set(frame)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return _rows(
        [shown.matrix_world @ shown.data.vertices[corner.vertex_index].co for corner in shown.data.loops]
    )


def take(file):
    models.load(file)
    objects = bpy.data.objects
    meshes = [obj for obj in objects if obj.type == "MESH"]
    bones = [bone for armature in bpy.data.armatures for bone in armature.bones]
    return {
        "names": sorted([obj.name for obj in objects] + [obj.data.name for obj in meshes]),
        "hierarchy": sorted(
            (each.name, each.parent.name if each.parent else "") for each in [*objects, *bones]
        ),
        "materials": {obj.name: _materials(obj) for obj in meshes},
        "normals": {obj.name: _corners(obj.data, lambda corner: corner.normal) for obj in meshes},
        "skinning": {obj.name: _weights(obj) for obj in meshes},
        "shape keys": {
            (obj.name, key): rows for obj in meshes for key, rows in _shape_keys(obj.data).items()
        },
        "animation": {(obj.name, frame): _posed(obj, frame) for frame in (0, 4, 10) for obj in meshes},
        "actions": sorted(action.name for action in bpy.data.actions),
        "uv maps": {obj.name: obj.data.uv_layers.keys() for obj in meshes},
        "uvs": {obj.name: models.uvs(obj) for obj in meshes},
    }


def assert_same(before, after):
    if isinstance(before, dict):
        assert before.keys() == after.keys()
        for key in before:
            assert_same(before[key], after[key])
    elif isinstance(before, np.ndarray):
        np.testing.assert_allclose(after, before, atol=2e-3)
    else:
        assert after == before
