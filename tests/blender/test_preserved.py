"""A packed mesh must equal a twin that went through the same steps unpacked, but for one UV map."""

import bmesh
import bpy
import numpy as np
import pytest

from scenes import edited, enter, pack, select_faces, uv

_FIELD = {"FLOAT2": "vector", "FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color", "BYTE_COLOR": "color"}


def rich_mesh():
    bpy.ops.mesh.primitive_monkey_add()
    obj = bpy.context.object
    mesh, random = obj.data, np.random.default_rng(1)
    for name in ("Chosen", "Rendered"):
        mesh.uv_layers.new(name=name)
    mesh.uv_layers.active_index = 1
    mesh.uv_layers["Rendered"].active_render = True
    mesh.attributes.new(".pn.Chosen", "BOOLEAN", "CORNER").data.foreach_set(
        "value", random.random(len(mesh.loops)) < 0.2
    )
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data[3].color = (1, 0, 0, 1)
    mesh.attributes.new("crease_edge", "FLOAT", "EDGE").data[7].value = 0.5
    mesh.attributes.new("Mine", "INT", "FACE").data[2].value = 9
    mesh.edges[5].use_seam = True
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices(random.normal(size=(len(mesh.vertices), 3)).tolist())
    obj.vertex_groups.new(name="Unused")
    obj.vertex_groups.new(name="Ear").add([3, 400], 0.25, "REPLACE")
    for name in ("Skin", "Eyes"):
        mesh.materials.append(bpy.data.materials.new(name))
    mesh.polygons[0].material_index = 1
    return obj


def plain(_obj):
    return list


def with_shape_keys(obj):
    for name, parent in (("Basis", "Basis"), ("Smile", "Basis"), ("Grin", "Smile")):
        key = obj.shape_key_add(name=name)
        key.relative_key = obj.data.shape_keys.key_blocks[parent]
        key.data[400].co.z += len(name)
    obj.active_shape_key_index = 1
    return lambda: [[tuple(point.co) for point in key.data] for key in obj.data.shape_keys.key_blocks]


def with_hook(obj):
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.vertex_indices_set([400])
    return lambda: list(hook.vertex_indices)


def with_vertex_child(obj):
    child = bpy.data.objects.new("Child", None)
    bpy.context.collection.objects.link(child)
    child.parent, child.parent_type, child.parent_vertices = obj, "VERTEX", (400, 0, 0)
    return lambda: list(child.parent_vertices)


def with_sculpted_multires(obj):
    obj.modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires", mode="LINEAR")
    return lambda: [
        tuple(v.co) for v in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    ]


def contents(obj):
    mesh = obj.data
    found = {
        attribute.name: [
            np.array(getattr(item, _FIELD.get(attribute.data_type, "value"))).tolist()
            for item in attribute.data
        ]
        for attribute in mesh.attributes
    }
    return found | {
        "normals": [tuple(normal.vector) for normal in mesh.corner_normals],
        "seams": [edge.use_seam for edge in mesh.edges],
        "weights": [[(g.group, g.weight) for g in vertex.groups] for vertex in mesh.vertices],
        "maps": [(layer.name, layer.active, layer.active_render) for layer in mesh.uv_layers],
        "materials": [material.name for material in mesh.materials],
    }


def edit_state(obj):
    mesh = edited(obj)
    mesh.faces.index_update()
    history = [face.index for face in mesh.select_history]
    return (
        mesh.select_mode,
        history,
        mesh.faces.active.index,
        obj.data.total_face_sel,
        mesh.loops.layers.uv.active.name,
    )


def outcome(extra, mode, action):
    bpy.ops.wm.read_homefile(use_empty=True)
    obj = rich_mesh()
    read_extra = extra(obj)
    enter("EDIT")
    mesh = edited(obj)
    mesh.verts[400].co.x += 0.1
    bmesh.ops.delete(mesh, geom=[mesh.verts[20]])  # renumbers the rest
    bmesh.update_edit_mesh(obj.data)
    select_faces(obj, [50, 51])
    bpy.ops.mesh.hide()
    select_faces(obj, range(100, 300))
    mesh.select_history.add(mesh.faces[200])
    mesh.select_history.add(mesh.faces[150])
    mesh.faces.active = mesh.faces[150]
    bpy.ops.object.mode_set(mode=mode)
    action()
    packed_uv = uv(obj)
    state = edit_state(obj) if mode == "EDIT" else None
    enter("OBJECT")
    assert (uv(obj) == packed_uv).all()
    return contents(obj) | {"edit state": state, "extra": read_extra()}


@pytest.mark.parametrize(
    "extra", [plain, with_shape_keys, with_hook, with_vertex_child, with_sculpted_multires]
)
def test_only_the_active_uv_map_changes(extra, mode):
    untouched, packed = outcome(extra, mode, lambda: None), outcome(extra, mode, pack)
    assert [name for name in untouched | packed if untouched.get(name) != packed.get(name)] == ["Chosen"]


def test_both_ways_of_writing_in_edit_mode_agree():
    assert outcome(plain, "EDIT", pack)["Chosen"] == outcome(with_hook, "EDIT", pack)["Chosen"]


def test_a_scripts_bmesh_stays_usable():
    obj = rich_mesh()
    enter("EDIT")
    held = edited(obj)
    pack()
    assert held is edited(obj)
    assert len(held.faces) == 500
