"""Whatever a modifier does, a carried model looks the same, or the carry is refused by name."""

import bpy
import numpy as np
import pytest

import layouts
import paints
import scenes
from bench import painted
from modifiers import Nodes, add, bystander, cutter, transfer_uvs
from paints import carry, likeness, refused

SIDE = 32


def sets_its_own_material(ring):
    Nodes(ring).then("SetMaterial", {"Material": ring.active_material})


def sets_another_on_one_face(ring):
    nodes = Nodes(ring)
    nodes.then("SetMaterial", {"Material": ring.active_material.copy(), "Selection": nodes.face(7)})


def sets_it_only_in_a_render(ring):
    nodes = Nodes(ring)
    rendering = nodes.out("FunctionNodeBooleanMath", {0: nodes.out("IsViewport")}, operation="NOT")
    nodes.then("SetMaterial", {"Material": ring.active_material.copy(), "Selection": rendering})


def paints_a_bare_mesh_in_a_group(ring):
    inner = Nodes(ring).then("SetMaterial", {"Material": ring.active_material})
    ring.modifiers.clear(), ring.data.materials.clear()
    Nodes(ring).then("Group", node_tree=inner.tree)


def sets_it_on_instances(ring):
    Nodes(ring).then("GeometryToInstance").then("SetMaterial", {"Material": ring.active_material.copy()})


def stores_uvs(ring):
    nodes = Nodes(ring)
    nodes.store_uv(nodes.out("InputPosition"))


def blends_uvs_at_vertices(ring):
    nodes = Nodes(ring)
    nodes.store_uv(nodes.out("FieldOnDomain", {0: nodes.uv()}, data_type="FLOAT_VECTOR", domain="POINT"))


def displaces_by_uvs(ring):
    nodes = Nodes(ring)
    nodes.then("SetPosition", {"Offset": nodes.uv()})


def scatters_by_uvs(ring):
    nodes = Nodes(ring)
    inputs = {0: nodes.geometry, "Instance": nodes.out("MeshCube"), "Scale": nodes.uv()}
    nodes.join(nodes.out("InstanceOnPoints", inputs))


def paints_new_faces(ring):
    nodes = Nodes(ring)
    material = nodes.argument("Material", ring.active_material)
    nodes.join(nodes.out("SetMaterial", {0: nodes.out("MeshCube"), "Material": material}))


def takes_uvs(ring):
    return transfer_uvs(ring, bystander())


def takes_uvs_only_in_a_render(ring):
    takes_uvs(ring).show_viewport = False


def warps_only_in_the_viewport(ring):
    add(ring, "UV_WARP", offset=(0.1, 0), show_render=False)


def is_hidden(ring):
    stores_uvs(ring)
    twin = layouts.duplicate(ring, "Bystander")
    add(twin, "NODES", node_group=ring.modifiers[0].node_group)
    twin.hide_viewport = True
    ring.modifiers.clear()


def is_cut(ring):
    add(ring, "BOOLEAN", **cutter())


def is_remeshed(ring):
    add(ring, "REMESH", mode="BLOCKS")


def has_a_painted_bevel(ring):
    ring.data.materials.append(ring.active_material.copy())
    add(ring, "BEVEL", material=1, width=0.02)


def offsets_an_image_that_does_not_repeat(ring):
    paints.node(ring, "Colour").extension = "EXTEND"
    add(ring, "MIRROR", offset_u=1)


def gives_its_uvs(ring):
    transfer_uvs(bystander(ring.active_material), ring)


def is_read_by_an_argument(ring):
    nodes = Nodes(bystander())
    nodes.end(nodes.node("ObjectInfo", {0: nodes.argument("Object", ring)}).outputs["Geometry"])
    nodes.then("SetMaterial", {"Material": ring.active_material})


def is_read_in_a_collection(ring):
    collection = bpy.data.collections.new("Rings")
    collection.objects.link(ring)
    nodes = Nodes(bystander())
    nodes.end(nodes.out("CollectionInfo", {0: collection})).then("RealizeInstances")
    nodes.then("SetMaterial", {"Material": ring.active_material})


OWN = [
    sets_its_own_material,
    sets_another_on_one_face,
    sets_it_only_in_a_render,
    paints_a_bare_mesh_in_a_group,
    sets_it_on_instances,
    stores_uvs,
    blends_uvs_at_vertices,
    displaces_by_uvs,
    scatters_by_uvs,
    paints_new_faces,
    takes_uvs,
    takes_uvs_only_in_a_render,
    warps_only_in_the_viewport,
    is_cut,
    is_remeshed,
    has_a_painted_bevel,
    offsets_an_image_that_does_not_repeat,
]
OTHERS = [is_hidden, gives_its_uvs, is_read_by_an_argument, is_read_in_a_collection]


@pytest.mark.parametrize("spoil", OWN + OTHERS)
def test_a_modifier_that_would_spoil_the_look_is_named(spoil, mode):
    ring = paints.model(side=SIDE)
    spoil(ring)
    scenes.enter(mode)
    message = refused(margin_px=1, border_px=1)
    assert '"Suspect"' in message and ('"Ring"' if spoil in OWN else '"Bystander"') in message


def test_it_is_found_among_harmless_ones():
    ring = paints.model(side=SIDE)
    ring.modifiers.new("Thick", "SOLIDIFY")
    stores_uvs(ring)
    ring.modifiers.new("Twice", "MIRROR")
    assert 'its modifier "Suspect" moves or replaces the UVs' in refused()
    assert scenes.report()["messages"][0]["places"] == [{"object": "Ring", "face": None}]


def test_islands_that_do_not_move_hide_nothing():
    ring = paints.model(side=SIDE)
    layouts.pin(ring, range(216))
    nodes = Nodes(ring)
    nodes.store_uv(nodes.out("ShaderNodeVectorMath", {0: nodes.uv(), 1: (0.1, 0, 0)}))
    assert '"Suspect"' in refused(keep_pinned=True)


def test_an_offset_by_a_tile_is_refused_if_the_new_images_have_tiles():
    add(paints.model(side=SIDE), "MIRROR", offset_u=1)
    assert '"Suspect"' in refused(tiles=2)


ORDINARY = {
    "subdivided": lambda ring: (add(ring, "SUBSURF", render_levels=1), add(ring, "SOLIDIFY")),
    "bevelled": lambda ring: add(ring, "BEVEL", width=0.02, segments=2),
    "mirrored a tile away": lambda ring: add(
        ring, "MIRROR", offset_u=1, use_bisect_axis=(True, False, False)
    ),
    "arrayed": lambda ring: add(ring, "ARRAY"),
    "decimated": lambda ring: add(ring, "DECIMATE", ratio=0.7),
    "triangulated": lambda ring: (add(ring, "TRIANGULATE"), add(ring, "WELD"), add(ring, "ARMATURE")),
    "cut with a material": lambda ring: add(ring, "BOOLEAN", **cutter(material_mode="TRANSFER")),
    "instanced": lambda ring: Nodes(ring).then("SetShadeSmooth").then("GeometryToInstance"),
    "given a plain material": lambda ring: Nodes(ring).then(
        "SetMaterial", {"Material": painted.material("A", {})}
    ),
    "read by another": lambda ring: transfer_uvs(bystander(painted.material("Plain", {})), ring),
}


@pytest.mark.parametrize("kind", ORDINARY)
@pytest.mark.parametrize("merge", [False, True])
def test_ordinary_modifiers_carry(kind, merge):
    ORDINARY[kind](paints.model())
    if kind == "read by another":
        bpy.data.objects["Bystander"].hide_render = True
    assert likeness(rotation="ANY", merge_materials=merge) >= 38
    assert not scenes.warned("show other paint")


@pytest.mark.parametrize("options", [{}, {"avoid": "ALL"}, {"target_uv_map": "Tight"}])
def test_they_do_for_a_part_of_a_mesh_with_shape_keys_in_edit_mode(options):
    ring = paints.model()
    ring.shape_key_add(), ring.shape_key_add()
    add(ring, "BEVEL", width=0.02, segments=2), add(ring, "SOLIDIFY")
    before = painted.render()
    scenes.enter("EDIT")
    scenes.select_faces(ring, [0, 40])
    carry(**options)
    scenes.enter("OBJECT")
    assert painted.psnr(before, painted.render()) >= 38
    assert [len(it) for it in (bpy.data.meshes, bpy.data.shape_keys, ring.data.shape_keys.key_blocks)] == [
        1,
        1,
        2,
    ]


def test_a_few_faces_across_islands_are_a_warning():
    ring = paints.model()
    nodes = Nodes(ring)
    blended = nodes.out("FieldOnDomain", {0: nodes.uv()}, data_type="FLOAT_VECTOR", domain="POINT")
    first = nodes.out("ShaderNodeMath", {0: nodes.out("InputIndex"), 1: 24}, operation="LESS_THAN")
    nodes.tree.links.new(first, nodes.store_uv(blended).geometry.node.inputs["Selection"])
    carry()
    assert scenes.warned('"Suspect" on "Ring"', "show other paint")


def test_the_proof_leaves_a_pose_that_has_no_keyframe():
    ring, handle = paints.model(side=SIDE), bystander()
    handle.keyframe_insert("location")
    add(ring, "MIRROR", mirror_object=handle)
    bpy.context.view_layer.update()
    handle.location.x = 3
    carry()
    assert handle.location.x == 3


def test_hair_particles_and_instances_that_follow_the_uvs_are_refused():
    ring = paints.model(side=SIDE)
    slot = add(ring, "PARTICLE_SYSTEM").particle_system.settings.texture_slots.add()
    slot.texture, slot.texture_coords = bpy.data.textures.new("Density", "CLOUDS"), "UV"
    hair = bpy.data.hair_curves.new("Fur")
    hair.surface, hair.surface_uv_map = ring, "UVMap"
    bpy.context.collection.objects.link(bpy.data.objects.new("Fur", hair))
    tuft = bystander(painted.material("Tuft", {}))
    tuft.parent, ring.instance_type = ring, "FACES"
    paints.add(paints.tree(tuft), "TexCoord", from_instancer=True)
    message = refused()
    assert all(name in message for name in ('"Suspect"', 'the curves "Fur"', '"Bystander" reads its UVs'))


@pytest.mark.parametrize("kind", ["gltf", "obj", "fbx"])
@pytest.mark.parametrize("contents", [None, b"version https://git-lfs.github.com/spec/v1\n", "half"])
def test_an_imported_image_that_cannot_be_read_is_named(tmp_path, kind, contents):
    if kind == "gltf" and bpy.app.version < (4, 3):
        pytest.skip("its exporter makes bpy crash at exit")
    file = paints.write_png(
        tmp_path / "skin.png", np.random.default_rng(0).integers(255, size=(32, 32, 3), dtype="u1")
    )
    painted.ring().data.materials.append(
        painted.material("Skin", {"Colour": bpy.data.images.load(str(file))})
    )
    ops, path = bpy.ops, str(tmp_path / f"ring.{kind}")
    export, load, arguments = {
        "gltf": (ops.export_scene.gltf, ops.import_scene.gltf, {"export_format": "GLTF_SEPARATE"}),
        "fbx": (ops.export_scene.fbx, ops.import_scene.fbx, {}),
        "obj": (ops.wm.obj_export, ops.wm.obj_import, {}),
    }[kind]
    export(filepath=path, **arguments)
    ops.wm.read_homefile(use_empty=True)
    if contents is None:
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:1500] if contents == "half" else contents)
    load(filepath=path)
    message = refused()
    assert '"Skin"' in message and "skin" in message and "could not be loaded" in message
