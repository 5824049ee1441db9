import bpy
import numpy as np
import pytest
import shapely

from scenes import (
    SQUARE,
    add_image_node,
    assert_apart,
    boxes,
    enter,
    image_material,
    pack,
    polygons,
    quads,
    refused,
    select_faces,
    uv,
    warned,
)


def add_user(name, data, selected=True):
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    obj.select_set(selected)
    return obj


def test_several_objects_share_one_atlas(mode):
    first, second = boxes("First"), boxes("Second")
    enter(mode)
    assert pack()["islands"] == 8
    assert_apart(quads(first, second))


def test_linked_duplicates_are_packed_once(mode):
    obj = boxes("Original")
    add_user("Twin", obj.data)
    enter(mode)
    assert pack()["islands"] == 4
    assert warned("Original", "Twin", "share")


def test_unselected_copy_is_untouched(mode):
    obj = boxes()
    before = uv(obj)
    copy = add_user("Copy", obj.data.copy(), selected=False)  # still shares its arrays
    enter(mode)
    pack()
    enter("OBJECT")
    assert (uv(copy) == before).all()
    assert (uv(obj) != before).any()


def test_lights_curves_and_empty_meshes_are_skipped(mode):
    boxes()
    add_user("Light", bpy.data.lights.new("Light", "SUN"))
    add_user("Curve", bpy.data.curves.new("Curve", "CURVE"))
    add_user("Hollow", bpy.data.meshes.new("Hollow"))
    add_user("Empty", None)
    enter(mode)
    made = pack()
    assert (made["islands"], made["warnings"]) == (4, [])


def test_mesh_without_uv_map_is_named(mode):
    bare = boxes('<b>&"é/../x %s')
    bare.data.uv_layers.remove(bare.data.uv_layers.active)
    enter(mode)
    assert bare.name in refused()
    enter("OBJECT")
    boxes()
    enter(mode)
    assert pack()["islands"] == 4
    assert warned(bare.name, "no UV map")


@pytest.mark.parametrize("overridden", [False, True])
def test_library_mesh_is_named(tmp_path, overridden):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {boxes().data}, fake_user=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.meshes = ["Boxes"]
    linked = add_user("Borrowed", wanted.meshes[0])
    if overridden:  # Blender 5.3 overrides only what a local object uses
        linked.data = linked.data.override_create()
    before = uv(linked)
    assert "Borrowed" in refused()
    boxes("Local")
    pack()
    assert warned("Borrowed", "library")
    assert (uv(linked) == before).all()


def test_nothing_selected_is_a_message():
    assert "Nothing to pack" in refused()
    boxes().select_set(False)
    assert "Nothing to pack" in refused()


def test_split_vertices_stay_one_island(mode):
    obj = polygons("Split", [SQUARE * 0.1, (SQUARE + (1, 0)) * 0.1, SQUARE * 0.1 + 0.5])
    enter(mode)
    assert pack()["islands"] == 2
    assert (uv(obj)[[1, 2]] == uv(obj)[[4, 7]]).all()


def test_double_sided_copy_is_another_island():
    obj = polygons("Leaf", [SQUARE * 0.1, SQUARE[::-1] * 0.1])
    assert pack()["islands"] == 2
    assert_apart(quads(obj))


def test_concave_face_counts_its_true_area(mode):
    notched = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]) / 4
    obj = polygons("Notched", [notched])
    enter(mode)
    assert pack()["coverage"] == pytest.approx(shapely.Polygon(uv(obj)).area, 1e-4)


def test_islands_keep_their_proportions_in_the_materials_image(mode):
    obj = boxes(sizes=[(0.05, 0.9), (0.2, 0.1), (0.02, 0.7)])
    obj.data.materials.append(image_material("Wide", (1024, 256)))

    def sides():
        return np.linalg.norm(np.diff(uv(obj).reshape(-1, 4, 2) * (1024, 256), axis=1), axis=2)

    before = sides()
    enter(mode)
    made = pack()
    assert made["texture_size"] == [1024, 256]
    assert sides() == pytest.approx(before * made["scale"], 1e-3)
    assert_apart(quads(obj, size=(1024, 256)), (1024, 256))


def test_size_comes_from_the_argument_then_the_active_image_then_the_default():
    obj = boxes()
    assert pack()["texture_size"] == [2048, 2048]
    material = image_material("First", (128, 128))
    obj.data.materials.append(material)
    add_image_node(material.node_tree, "Active", (512, 256))
    assert pack()["texture_size"] == [512, 256]
    material.node_tree.nodes.active = material.node_tree.nodes["Principled BSDF"]
    assert pack()["texture_size"] == [512, 256]
    assert pack(texture_size=(300, 400))["texture_size"] == [300, 400]


def test_size_comes_from_the_packed_faces_materials():
    obj = boxes()
    obj.data.materials.append(image_material("Small", (256, 256)))
    obj.data.materials.append(image_material("Large", (512, 512)))
    obj.data.polygons[3].material_index = 1
    assert pack()["texture_size"] == [256, 256]
    assert warned("different sizes", "Small")
    enter("EDIT")
    select_faces(obj, [3])
    assert pack()["texture_size"] == [512, 512]


def test_missing_image_is_named():
    boxes().data.materials.append(image_material("Lost", (8, 8)))
    bpy.data.images["Lost"].source = "FILE"
    bpy.data.images["Lost"].filepath = "//missing.png"
    assert pack()["texture_size"] == [2048, 2048]
    assert warned("Lost", "could not be loaded")


@pytest.mark.parametrize(
    ("kind", "settings", "overlaps"),
    [
        ("MIRROR", {}, True),
        ("MIRROR", {"use_mirror_u": True}, True),
        ("MIRROR", {"offset_u": 1}, False),
        ("MIRROR", {"offset_u": 1, "use_axis": (True, True, False)}, True),
        ("MIRROR", {"show_viewport": False, "show_render": False}, False),
        ("ARRAY", {}, True),
        ("ARRAY", {"count": 1}, False),
        ("ARRAY", {"offset_v": -1}, False),
        ("SUBSURF", {}, False),
    ],
)
def test_modifier_that_overlaps_uvs_is_named(kind, settings, overlaps):
    modifier = boxes("Wall").modifiers.new("Live", kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    pack()
    assert warned("Wall", "Live") == overlaps


@pytest.mark.parametrize("kinds", [("MIRROR", "ARRAY"), ("ARRAY", "MIRROR"), ("ARRAY", "ARRAY")])
@pytest.mark.parametrize(("offset", "overlaps"), [((1, 0), True), ((0, 1), False)])
def test_modifiers_are_judged_together(kinds, offset, overlaps):
    obj = boxes()
    obj.modifiers.new("Early", kinds[0]).offset_u = 1
    late = obj.modifiers.new("Late", kinds[1])
    late.offset_u, late.offset_v = offset
    pack()
    assert (warned("Early"), warned("Late")) == (False, overlaps)


def test_each_missing_image_is_named_though_another_loads():
    obj = boxes()
    for slot, name in enumerate(["Lost", "Gone", "Here"]):
        obj.data.materials.append(image_material(name, (256, 256)))
        obj.data.polygons[slot].material_index = slot
    for name in ("Lost", "Gone"):
        bpy.data.images[name].source = "FILE"
        bpy.data.images[name].filepath = "//missing.png"
    assert pack()["texture_size"] == [256, 256]
    assert warned("Lost", "could not be loaded") and warned("Gone", "could not be loaded")


@pytest.mark.parametrize("size", [(4, 4), (40_000, 1)])
def test_refusal_names_the_image_and_keeps_the_warnings(size):
    boxes().data.materials.append(image_material("Swatch", size))
    bare = boxes("Bare")
    bare.data.uv_layers.remove(bare.data.uv_layers.active)
    assert "Swatch" in refused()
    assert warned("Bare", "no UV map")
    assert "Swatch" not in refused(texture_size=size)


@pytest.mark.parametrize(
    ("case", "options", "stale"),
    [
        ("painted", {}, True),
        ("painted", {"target_uv_map": "Light"}, False),
        ("blank", {}, False),
        ("unconnected", {}, False),
        ("Generated", {}, False),
        ("UV", {}, True),
        ("named map", {}, False),
        ("named map", {"target_uv_map": "Light"}, True),
    ],
)
def test_painted_image_that_the_new_uvs_do_not_match_is_named(case, options, stale):
    obj, material = boxes(), image_material("Paint", (64, 64))
    obj.data.materials.append(material)
    obj.data.uv_layers.new(name="Light")
    nodes, links = material.node_tree.nodes, material.node_tree.links
    image = nodes.active
    if case != "blank":
        image.image.pixels[0] = 0.5
    if case != "unconnected":
        links.new(image.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    if case in {"Generated", "UV"}:
        mapping = nodes.new("ShaderNodeMapping")
        links.new(nodes.new("ShaderNodeTexCoord").outputs[case], mapping.inputs["Vector"])
        links.new(mapping.outputs[0], image.inputs["Vector"])
    if case == "named map":
        named = nodes.new("ShaderNodeUVMap")
        named.uv_map = "Light"
        links.new(named.outputs[0], image.inputs["Vector"])
    pack(**options)
    assert warned("no longer match", "Paint") == stale
