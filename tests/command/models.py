"""Builds the models that the tests pack, and saves and opens them with Blender's default settings."""

from pathlib import Path

import bpy
import numpy as np

HAS_PXR = bpy.app.version >= (4, 4)


def empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True)


def quads_obj(count=3):
    """Separate squares of different sizes, whose UVs overlap."""
    lines = []
    for n in range(count):
        corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
        lines += [f"v {x + 2 * n} {y} 0" for x, y in corners]
        lines += [f"vt {x / (n + 2):.4f} {y / (n + 3):.4f}" for x, y in corners]
    lines += ["f " + " ".join(f"{4 * n + k}/{4 * n + k}" for k in range(1, 5)) for n in range(count)]
    return "\n".join(lines) + "\n"


def write(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def material(name, colour, image_file=None, side=256):
    made = bpy.data.materials.new(name)
    if not made.node_tree:
        made.use_nodes = True
    shader = made.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*colour, 1)
    shader.inputs["Roughness"].default_value = 0.25
    if image_file:
        node = made.node_tree.nodes.new("ShaderNodeTexImage")
        node.image = gradient(image_file, side)
        made.node_tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    return made


def gradient(file, side=256):
    """An image whose red is U and whose green is V."""
    file.parent.mkdir(parents=True, exist_ok=True)
    v, u = (np.mgrid[:side, :side] + 0.5) / side
    image = bpy.data.images.new(file.name, side, side)
    image.pixels.foreach_set(np.dstack([u, v, u * v, u * 0 + 1]).astype(np.float32).ravel())
    image.save(filepath=str(file))
    bpy.data.images.remove(image)
    return bpy.data.images.load(str(file))


def cube(name, location=(0, 0, 0), parent=None):
    bpy.ops.mesh.primitive_cube_add(location=location)
    obj = bpy.context.object
    obj.name, obj.data.name, obj.parent = name, f"{name}Mesh", parent
    return obj


def character(texture, side=256):
    """A skinned body with a shape key and bent normals, and a hat on a prop. Both move, in one take."""
    empty_scene()
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = 30, 0, 10
    root = bpy.data.objects.new("Root", None)
    scene.collection.objects.link(root)
    root.location = (1, 2, 3)
    rig = _rig(root)

    body = cube("Body", parent=rig)
    body.data.materials.append(material("Skin", (0.8, 0.8, 0.8), texture, side))
    body.data.materials.append(material("Cloth", (0.1, 0.2, 0.7)))
    body.data.polygons[0].material_index = 1
    body.data.shade_smooth()
    bent = [(vertex.co.x, vertex.co.y * 2, vertex.co.z * 3) for vertex in body.data.vertices]
    body.data.normals_split_custom_set_from_vertices(np.array(bent) / np.sqrt(14))
    body.modifiers.new("Armature", "ARMATURE").object = rig
    hip, spine = (body.vertex_groups.new(name=name) for name in ("Hip", "Spine"))
    for vertex in body.data.vertices:
        share = 0.75 if vertex.co.z > 0 else 0.25
        spine.add([vertex.index], share, "REPLACE")
        hip.add([vertex.index], 1 - share, "REPLACE")
    body.shape_key_add(name="Basis")
    smile = body.shape_key_add(name="Smile")
    smile.data[0].co.x -= 0.5

    prop = cube("Prop", (4, 0, 0), root)
    prop.scale = (1, 2, 0.5)
    prop.data.materials.append(bpy.data.materials["Cloth"])
    cube("Hat", (0, 0, 3), prop)

    bone = rig.pose.bones["Spine"]
    for frame in (0, 10):
        bone.rotation_quaternion = (np.cos(frame / 40), np.sin(frame / 40), 0, 0)
        bone.keyframe_insert("rotation_quaternion", frame=frame)
        smile.value = frame / 10
        smile.keyframe_insert("value", frame=frame)
        prop.location.y = frame / 5
        prop.keyframe_insert("location", frame=frame)
    scene.frame_set(0)


def _rig(parent):
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, rig.parent = "Rig", parent
    hip = rig.data.edit_bones[0]
    hip.name = "Hip"
    spine = rig.data.edit_bones.new("Spine")
    spine.head, spine.tail, spine.parent = (0, 0, 1), (0, 0, 2), hip
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def save(file, **settings):
    file = Path(file).absolute()
    file.parent.mkdir(parents=True, exist_ok=True)
    one_clip = {"export_animation_mode": "ACTIVE_ACTIONS"}
    one_take = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    operator, usual = {
        ".blend": (bpy.ops.wm.save_as_mainfile, {}),
        ".glb": (bpy.ops.export_scene.gltf, {"export_format": "GLB", **one_clip}),
        ".gltf": (bpy.ops.export_scene.gltf, {"export_format": "GLTF_SEPARATE", **one_clip}),
        ".fbx": (bpy.ops.export_scene.fbx, {"path_mode": "RELATIVE", **one_take}),
        ".obj": (bpy.ops.wm.obj_export, {"path_mode": "RELATIVE"}),
    }.get(file.suffix, (bpy.ops.wm.usd_export, {"export_animation": True}))
    operator(filepath=str(file), **usual | settings)
    if file.suffix == ".blend":
        bpy.ops.file.make_paths_relative()
        bpy.context.preferences.filepaths.save_version = 0
        bpy.ops.wm.save_mainfile()
    return file


def load(file):
    empty_scene()
    bpy.context.scene.render.fps = 30
    operator, settings = {
        ".blend": (bpy.ops.wm.open_mainfile, {}),
        ".glb": (bpy.ops.import_scene.gltf, {"disable_bone_shape": True}),
        ".gltf": (bpy.ops.import_scene.gltf, {"disable_bone_shape": True}),
        ".fbx": (bpy.ops.import_scene.fbx, {"anim_offset": 0, "use_image_search": False}),
        ".obj": (bpy.ops.wm.obj_import, {"use_split_groups": True}),
    }.get(Path(file).suffix.lower(), (bpy.ops.wm.usd_import, {}))
    operator(filepath=str(Path(file).absolute()), **settings)


def uvs(obj):
    """The first map, a row for each corner."""
    return np.array([corner.uv for corner in obj.data.uv_layers[0].data])
