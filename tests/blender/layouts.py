"""Meshes in which each face is an island, and what a pack did to each, measured without the library."""

from dataclasses import dataclass

import bpy
import numpy as np
import pytest
import shapely

from scenes import SQUARE, assert_apart, edited, enter, image_material, polygons, select_faces

SIZE = (512, 512)
ELL = np.array([(0, 0), (1, 0), (1, 0.3), (0.4, 0.3), (0.4, 0.8), (0, 0.8)])
WEDGE = np.array([(0, 0), (1, 0), (0.2, 0.6)])
SHAPES = [SQUARE, ELL, WEDGE]

every_packer = pytest.mark.parametrize("packer", ["SHAPE", "STRIP", "SPRITE"])


def scattered(name="Parts", count=6, seed=0, side=0.15, at=(0, 0)):
    """Unlike islands, apart, in rows of four inside the tile at `at`. A UV unit is a metre."""
    random = np.random.default_rng(seed)
    outlines = [
        SHAPES[n % 3] * random.uniform(0.4, 1, 2) * side + np.array([n % 4, n // 4]) * 0.24 + 0.03 + at
        for n in range(count)
    ]
    return polygons(name, outlines)


def apart_in_space(obj):
    """Lifts each face to its own height, so that faces that lie on each other in UV never join."""
    for face in obj.data.polygons:
        for vertex in face.vertices:
            obj.data.vertices[vertex].co.z = face.index
    return obj


def outlines(obj, uv_map=None):
    """The float32 UVs of each face."""
    name = uv_map or obj.data.uv_layers.active.name
    if obj.data.is_editmode:
        mesh = edited(obj)
        layer = mesh.loops.layers.uv[name]
        return [np.array([corner[layer].uv for corner in face.loops], np.float32) for face in mesh.faces]
    uv = np.empty(2 * len(obj.data.loops), np.float32)
    obj.data.attributes[name].data.foreach_get("vector", uv)
    return np.split(uv.reshape(-1, 2), [face.loop_start for face in obj.data.polygons][1:])


def same(first, second):
    return [each.tobytes() for each in first] == [each.tobytes() for each in second]


def tile_of(outline):
    u, v = np.floor(outline.mean(axis=0))
    return int(1001 + u + 10 * v)


def tiles_of(faces):
    return {tile_of(outline) for outline in faces}


def in_pixels(faces, size=SIZE):
    """Polygons, each in the pixels of its own tile."""
    return [shapely.Polygon((face - np.floor(face.mean(axis=0))).astype(float) * size) for face in faces]


def assert_valid(faces, size=SIZE, margin=8, border=4):
    """Within each tile, the islands keep the margin and the border."""
    for tile in tiles_of(faces):
        assert_apart(in_pixels([f for f in faces if tile_of(f) == tile], size), size, margin, border)


def assert_clear_of(faces, obstacles, size=SIZE, margin=8):
    for face in faces:
        for obstacle in obstacles:
            first, second = (shapely.Polygon(each.astype(float) * size) for each in (face, obstacle))
            assert tile_of(face) != tile_of(obstacle) or first.distance(second) >= margin - 0.01


@dataclass
class Motion:
    scale: float
    degrees: float
    mirrored: bool

    @property
    def upright(self):
        return not self.mirrored and abs(self.degrees) < 0.1


def motion(before, after, size=SIZE):
    """Asserts that the island was not warped."""
    old, new = ((face.astype(float) * size) @ [1, 1j] for face in (before, after))
    old, new = old - old.mean(), new - new.mean()
    mirrored = (old.conj() * np.roll(old, 1)).imag.sum() * (new.conj() * np.roll(new, 1)).imag.sum() < 0
    old = old.conj() if mirrored else old
    factor = np.vdot(old, new) / np.vdot(old, old)
    assert np.abs(new - factor * old).max() < 0.02
    return Motion(abs(factor), np.angle(factor, deg=True), bool(mirrored))


def scales(before, after, size=SIZE):
    return np.array([motion(*pair, size).scale for pair in zip(before, after, strict=True)])


def densities(obj, size=SIZE, uv_map=None):
    """Pixels per world metre, for each face."""
    metres = np.array(obj.matrix_world)[:3, :3] * bpy.context.scene.unit_settings.scale_length
    found = []
    for face, uv in zip(obj.data.polygons, outlines(obj, uv_map), strict=True):
        points = np.array([obj.data.vertices[number].co for number in face.vertices]) @ metres.T
        area = np.linalg.norm(np.cross(points, np.roll(points, 1, axis=0)).sum(axis=0)) / 2
        found.append(np.sqrt(shapely.Polygon(uv.astype(float) * size).area / area))
    return np.array(found)


def pin(obj, faces):
    """Pins one corner of each face, in Object Mode."""
    mesh, name = obj.data, f".pn.{obj.data.uv_layers.active.name}"
    flags = np.zeros(len(mesh.loops), bool)
    flags[[mesh.polygons[face].loop_start for face in faces]] = True
    (mesh.attributes.get(name) or mesh.attributes.new(name, "BOOLEAN", "CORNER")).data.foreach_set(
        "value", flags
    )


def paint(obj, materials, slots):
    """Gives face n the material in slot `slots[n]`."""
    for material in materials:
        obj.data.materials.append(bpy.data.materials.new(material) if isinstance(material, str) else material)
    obj.data.polygons.foreach_set("material_index", list(slots))


def udim_material(name="Skin", tiles=(1001, 1002), size=SIZE):
    material = image_material(name, (8, 8))
    image = material.node_tree.nodes.active.image = bpy.data.images.new(f"{name} Tiles", *size, tiled=True)
    for tile in tiles[1:]:
        image.tiles.new(tile)
    return material


def duplicate(obj, name):
    """A linked duplicate, selected."""
    twin = bpy.data.objects.new(name, obj.data)
    bpy.context.collection.objects.link(twin)
    twin.select_set(True)
    return twin


def select_objects(*objects):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def mirrored_halves(name="Character"):
    """Faces 6 to 11 are what an applied Mirror modifier made of faces 0 to 5."""
    obj = scattered(name)
    obj.modifiers.new("Mirror", "MIRROR")
    bpy.ops.object.modifier_apply(modifier="Mirror")
    return obj


def add_map(obj, name, shift=0.0):
    """A copy of the active map, moved along both axes."""
    uv = [value + shift for face in outlines(obj) for value in face.ravel()]
    obj.data.uv_layers.new(name=name, do_init=False)
    obj.data.attributes[name].data.foreach_set("vector", uv)


def mark(obj, faces, operator, **arguments):
    """Runs a marking operator on some faces of the only selected object, and returns to Object Mode."""
    enter("EDIT")
    select_faces(obj, faces)
    operator(**arguments)
    enter("OBJECT")
