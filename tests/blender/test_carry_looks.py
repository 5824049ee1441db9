"""A model looks the same in Cycles after its textures are carried."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

import layouts
import paints
import scenes
from bench import painted
from paints import add, feed, likeness, node, tree

SAME_DB = 40


@pytest.mark.parametrize(
    "options",
    [
        {"rotation": "QUARTER"},
        {"rotation": "ANY"},
        {"rotation": "ANY", "rotation_step": 37, "scale_mode": "KEEP"},
        {"rotation": "ANY", "allow_flip": True, "texture_size": (256, 128)},
    ],
)
def test_renders_agree_at_equal_or_higher_density(options):
    ring = paints.model()
    before = scenes.uv(ring)
    assert likeness(**options) >= SAME_DB
    assert scenes.report()["scale"] >= 1
    assert not scenes.report()["warnings"]
    assert np.abs(scenes.uv(ring) - before).max() > 0.2


@pytest.mark.parametrize("rotation", ["QUARTER", "ANY"])
def test_they_do_not_if_normals_are_left_unturned(addon, monkeypatch, rotation):
    monkeypatch.setattr(addon.carry.looks, "replace", lambda sampling, green: replace(sampling))
    paints.model()
    assert likeness(rotation=rotation) < SAME_DB - 10


def test_flat_shading_and_an_uneven_scale():
    ring = paints.model()
    ring.data.shade_flat()
    ring.scale = (-1, 0.7, 1.5)
    assert likeness(rotation="ANY") >= SAME_DB


@pytest.mark.parametrize("by", ["nodes", "curves", "vectors", "option"])
def test_directx_normals(by):
    ring = paints.model()
    paints.flip_green(ring)
    if by == "curves":
        curves = add(tree(ring), "RGBCurve", 1, node(ring, "Normal").outputs[0])
        for point, y in zip(curves.mapping.curves[1].points, (1, 0), strict=True):
            point.location.y = y
        curves.mapping.update()
        feed(ring, curves.outputs[0], "Normal Map", "Color")
    if by == "vectors":  # as the USD importer does
        inputs = node(ring, "Normal").outputs[0], (1, -1, 1), (0, 1, 0)
        flip = add(tree(ring), "VectorMath", *inputs, operation="MULTIPLY_ADD")
        feed(ring, flip.outputs[0], "Normal Map", "Color")
    before, flipped = painted.render(), node(ring, "Normal Map").inputs["Color"].links[0].from_socket
    if by == "option":  # only an engine would flip it
        feed(ring, node(ring, "Normal").outputs[0], "Normal Map", "Color")
    paints.carry(rotation="ANY", normal_format="DIRECTX" if by == "option" else "OPENGL")
    feed(ring, flipped, "Normal Map", "Color")
    assert painted.psnr(before, painted.render()) >= SAME_DB


@pytest.mark.parametrize("stack_offset", [0, 1])
def test_a_kept_stack_with_a_mirrored_half(stack_offset):
    ring, twin = paints.model(), painted.ring("Twin")
    twin.data.materials.append(ring.active_material)
    twin.data.transform(np.diag([-1, 1, 1, 1]).tolist())
    twin.data.flip_normals()
    for obj, x in ((ring, -0.8), (twin, 0.8)):
        obj.location.x, obj.scale = x, (0.5, 0.5, 0.5)
    assert likeness(stacks="KEEP", rotation="ANY", stack_offset=stack_offset) >= SAME_DB
    assert (scenes.report()["stacks"], scenes.report()["warnings"]) == (6, [])


def test_stacking_different_paint_is_a_warning():
    values = np.zeros((64, 64, 3))
    values[:, 32:] = 1
    obj = scenes.polygons("Two", [scenes.SQUARE * 0.3 + (u, 0.1) for u in (0.1, 0.6)])
    obj.data.materials.append(painted.material("Two", {"Colour": painted.image("Two", values)}))
    paints.carry(stacks="SIMILAR")
    assert scenes.warned("need different paint", "Two_packed")


def test_so_is_a_stack_of_shapes_that_turn_one_normal_in_different_ways():
    obj = scenes.polygons("Two", [(scenes.SQUARE - 0.5) @ np.array([(1, 1), (-1, 1)]) * 0.3 + 0.5] * 2)
    for vertex in obj.data.vertices[4:]:
        vertex.co.x, vertex.co.z = vertex.co.x * 4, 1
    tilted = painted.image("Tilted", np.full((64, 64, 3), (0.9, 0.5, 0.8)), is_data=True)
    obj.data.materials.append(painted.material("Two", {"Normal": tilted}))
    paints.carry(stacks="KEEP", rotation="ANY")
    assert scenes.warned("need different paint", "Tilted_packed")


@pytest.mark.parametrize("kind", ["POINT", "TEXTURE"])
def test_a_mapping_in_a_shared_group_with_reroutes_and_muted_nodes(kind):
    ring = paints.model()
    u, v = np.indices((64, 64)) * 2 * np.pi / 64
    waves = painted.image("Waves", 0.5 + 0.3 * np.dstack([np.sin(u), np.cos(v), np.sin(u + v)]))
    group = bpy.data.node_groups.new("Tiling", "ShaderNodeTree")
    group.interface.new_socket("Vector", in_out="INPUT", socket_type="NodeSocketVector")
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    scale = add(group, "Value")
    scale.outputs[0].default_value = 1.7
    vector = group.nodes.new("NodeGroupInput").outputs[0]
    mapping = add(group, "Mapping", vector, (0.4, -2, 0), (0, 0, 0.5), scale.outputs[0], vector_type=kind)
    lookup = add(group, "TexImage", mapping.outputs[0], image=waves)
    group.links.new(lookup.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    reroute = tree(ring).nodes.new("NodeReroute")
    tree(ring).links.new(add(tree(ring), "TexCoord").outputs["UV"], reroute.inputs[0])
    muted = add(tree(ring), "VectorMath", reroute.outputs[0], operation="SINE", mute=True)
    feed(ring, add(tree(ring), "Group", muted.outputs[0], node_tree=group).outputs[0], "Principled BSDF")
    add(painted.material("Other", {}).node_tree, "Group", node_tree=group)

    assert likeness(rotation="ANY") >= SAME_DB
    assert lookup.image == waves
    assert scenes.warned("not connected", "Ring Colour")


def test_the_nodes_that_the_gltf_importer_builds_for_mixed_wrapping():
    ring = paints.model()
    paints.set_uv(ring, scenes.uv(ring) * (1, -1) + (2, 0))
    x, y, _ = add(tree(ring), "SeparateXYZ", add(tree(ring), "UVMap", uv_map="UVMap").outputs[0]).outputs
    wrapped = (
        add(tree(ring), "Math", x, 0, 1, operation="WRAP"),
        add(tree(ring), "Math", y, 1, operation="PINGPONG"),
    )
    vector = add(tree(ring), "CombineXYZ", *(it.outputs[0] for it in wrapped))
    for name in ("Colour", "Normal", "Roughness"):
        feed(ring, vector.outputs[0], name)
        node(ring, name).extension = "EXTEND"
    assert likeness() >= SAME_DB


@pytest.mark.parametrize("kind", ["glb", "fbx", "obj"])
def test_what_the_importers_build(tmp_path, kind):
    paints.model()
    for image in bpy.data.images:
        image.filepath_raw = str(tmp_path / f"{image.name}.png")
        image.save()
    ops = bpy.ops
    export, load = {
        "glb": (ops.export_scene.gltf, ops.import_scene.gltf),
        "fbx": (ops.export_scene.fbx, ops.import_scene.fbx),
        "obj": (ops.wm.obj_export, ops.wm.obj_import),
    }[kind]
    export(filepath=str(tmp_path / f"ring.{kind}"))
    ops.wm.read_homefile(use_empty=True)
    load(filepath=str(tmp_path / f"ring.{kind}"))
    assert likeness(rotation="ANY") >= SAME_DB
    assert len(scenes.report()["images"]) == 3


@pytest.mark.parametrize(("avoid", "materials"), [("NONE", 2), ("ALL", 1)])
def test_unselected_islands_look_the_same(avoid, materials):
    ring = paints.model()
    before, old_uv = painted.render(), scenes.uv(ring)
    scenes.enter("EDIT")
    scenes.select_faces(ring, [0, 40])
    paints.carry(avoid=avoid, rotation="ANY")
    scenes.enter("OBJECT")
    assert scenes.moved_quads(ring, old_uv) == list(range(72))
    assert len(ring.material_slots) == materials
    assert scenes.warned("faces that stayed") == (materials == 2)
    assert painted.psnr(before, painted.render()) >= SAME_DB


@pytest.mark.parametrize(("shift", "materials"), [(0, 1), (3, 2)])
def test_pinned_islands_look_the_same(shift, materials):
    ring = paints.model()
    paints.set_uv(ring, scenes.uv(ring) + (shift, 0))
    layouts.pin(ring, [0])
    assert likeness(keep_pinned=True) >= SAME_DB
    assert len(ring.material_slots) == materials


def test_a_target_map_gets_the_layout_and_the_source_keeps_the_old():
    ring = paints.model()
    before = scenes.uv(ring)
    assert likeness(target_uv_map="Tight", rotation="ANY") >= SAME_DB
    assert ring.data.uv_layers.keys() == ["UVMap", "Tight"]
    assert np.array_equal(scenes.uv(ring), before)
    assert node(ring, "Normal Map").uv_map == "Tight"
    assert "would overwrite" in paints.refused(target_uv_map="Tight")


def test_several_sources_keep_their_density_in_a_power_of_two():
    paints.pair(192)
    assert likeness() >= SAME_DB
    assert (scenes.report()["texture_size"], scenes.warned("density")) == ([256, 256], False)


def test_each_texture_set_gets_its_own_material_and_images():
    rings = paints.pair()
    rings[1].data.materials[0] = rings[0].active_material
    assert likeness(group_by="OBJECT", group_layout="TEXTURE_SETS") >= SAME_DB
    assert [node(ring, "Colour").image.name for ring in rings] == ["A_Colour_A_packed", "A_Colour_B_packed"]


@pytest.mark.parametrize(
    ("source", "options", "tiles"),
    [
        ("plain", {"tiles": 2, "first_tile": 1003}, [1003, 1004]),
        ("files", {}, [1001, 1002]),
        ("packed", {"group_by": "NONE", "texture_size": (256, 256)}, [1001]),
        ("painted", {"tiles": 3}, [1001, 1002, 1003]),
    ],
)
def test_udim_as_source_and_as_target(tmp_path, source, options, tiles):
    ring = paints.model()
    if source != "plain":
        paints.udim(ring, tmp_path, sides=(128, 96))
    old = node(ring, "Colour").image
    if source == "packed":
        old.pack()
        (tmp_path / "Colour.1002.png").unlink()
    before = painted.render()
    if source == "painted":  # Cycles reads the files, so they match only once the paint is carried
        old.pixels.foreach_set(painted.pixels_of(old).ravel())
        paints.write_png(tmp_path / "Colour.1001.png", np.zeros((128, 128, 3), np.uint8))
    paints.carry(**options)
    assert [tile.number for tile in node(ring, "Colour").image.tiles] == tiles
    assert old.is_dirty == (source in {"plain", "painted"})
    assert painted.psnr(before, painted.render()) >= SAME_DB


def test_an_island_with_two_materials_stays_whole_at_the_density_of_the_finer():
    ring = paints.model(side=32)
    ring.data.materials.append(
        painted.material("Fine", {"Colour": painted.image("Fine", np.ones((256, 256, 3)))})
    )
    ring.data.polygons.foreach_set("material_index", np.arange(216) % 2)
    assert paints.carry()["islands"] == 6
    assert not scenes.warned("density")
