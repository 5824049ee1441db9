"""A painted ring with a loose layout, and small Cycles renders of it."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from . import scene
from .layout import Array

# The ring is cut into 3 x 2 islands. Each has a cell of the texture, a turn in degrees and a stretch.
_COLUMNS, _ROWS = 3, 2
_TURNS = (0, 20, 90, -35, 170, 64)
_STRETCHES = ((0.24, 0.2), (-0.2, 0.22), (0.3, 0.17), (0.2, 0.18), (-0.23, 0.3), (0.26, 0.14))
_SHEAR = 0.15


def _to_uv(island: int) -> tuple[Array, Array]:
    """The matrix and the shift from an island's own square, which runs from -1/2 to 1/2."""
    angle = np.radians(_TURNS[island])
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    matrix = np.array([(1, 0), (_SHEAR, 1)]) * _STRETCHES[island] @ turn
    return matrix, (np.array(divmod(island, _COLUMNS)[::-1]) + 0.5) / (_COLUMNS, _ROWS)


def ring(name: str = "Ring", cuts: int = 6) -> bpy.types.Object:
    """Smooth, with islands that are sheared and stretched. Two are mirrored."""
    count = np.array([_COLUMNS, _ROWS]) * cuts
    around, across = np.indices(count).reshape(2, -1) * 2 * np.pi / count[:, None]
    radius = 1 + 0.45 * np.cos(across)
    positions = np.c_[radius * np.cos(around), radius * np.sin(around), 0.45 * np.sin(across)]
    grid = (np.indices((cuts, cuts)).reshape(2, -1).T[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]).reshape(
        -1, 2
    )
    vertices, uv = [], []
    for island in range(_COLUMNS * _ROWS):
        matrix, shift = _to_uv(island)
        vertices.append((grid + np.array(divmod(island, _COLUMNS)[::-1]) * cuts) % count @ (count[1], 1))
        uv.append((grid / cuts - 0.5) @ matrix + shift)
    obj = scene.add_object(
        name, positions, np.full(count.prod(), 4), np.concatenate(vertices), np.concatenate(uv)
    )
    obj.data.shade_smooth()
    return obj


def maps(side: int, detail: int = 3) -> dict[str, Array]:
    """Colour, normal and roughness, from 0 to 1. The pattern repeats `detail` times along an island."""
    uv = np.stack(np.meshgrid(*[(np.arange(side, dtype=np.float32) + 0.5) / side] * 2), axis=2)
    cells = (uv * (_COLUMNS, _ROWS)).astype(int)
    x, y = np.zeros((2, side, side), np.float32)
    tilt = np.zeros((side, side, 2), np.float32)
    for island in range(_COLUMNS * _ROWS):
        (matrix, shift), own = _to_uv(island), cells @ (1, _COLUMNS) == island
        inverse = np.linalg.inv(matrix)
        x[own], y[own] = 2 * np.pi * ((uv[own] - shift) @ inverse + cells[own] + 0.5).T
        tilt[own] = np.sin(np.c_[x[own], y[own]] * detail) @ inverse.T / 11
    wave = np.sin(x * 2 / _COLUMNS + 2 * y / _ROWS)
    spots = np.cos(x * detail) * np.cos(y * detail)
    colour = np.dstack([0.6 + 0.3 * wave, 0.55 + 0.2 * spots, 0.5 - 0.3 * wave])
    normal = np.dstack([tilt, np.ones_like(x)])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    return {"Colour": colour, "Normal": normal / 2 + 0.5, "Roughness": 0.5 + 0.15 * spots[..., None]}


def image(name: str, values: Array, *, is_data: bool = False, is_float: bool = False) -> bpy.types.Image:
    """Unsaved, like one that was just painted."""
    height, width, channels = values.shape
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., : max(channels, 3)] = values
    new = bpy.data.images.new(
        name, width, height, alpha=channels == 4, float_buffer=is_float, is_data=is_data
    )
    new.pixels.foreach_set(rgba.ravel())
    return new


def material(name: str, images: dict[str, bpy.types.Image]) -> bpy.types.Material:
    """Its image nodes are named by the keys, which are those of `maps` or inputs of the Principled BSDF."""
    new = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        new.use_nodes = True
    nodes, link = new.node_tree.nodes, new.node_tree.links.new
    for channel, picture in images.items():
        node = nodes.new("ShaderNodeTexImage")
        node.name, node.image = channel, picture
        output = node.outputs["Color"]
        if channel == "Normal":
            normal_map = nodes.new("ShaderNodeNormalMap")
            link(output, normal_map.inputs["Color"])
            output = normal_map.outputs[0]
        link(output, nodes["Principled BSDF"].inputs["Base Color" if channel == "Colour" else channel])
    return new


def model(side: int, name: str = "Ring", cuts: int = 6, detail: int = 3) -> bpy.types.Object:
    images = {
        key: image(f"{name} {key}", it, is_data=key != "Colour") for key, it in maps(side, detail).items()
    }
    obj = ring(name, cuts)
    obj.data.materials.append(material(name, images))
    return obj


def pixels_of(picture: bpy.types.Image) -> Array:
    values: Array = np.empty((*picture.size[:][::-1], 4), np.float32)
    picture.pixels.foreach_get(values.ravel())
    return values


def render(side: int = 96, samples: int = 1, span: float = 3.1) -> Array:
    """RGBA as displayed. With one light and no bounce, two renders differ only where the scene does."""
    stage = bpy.context.scene
    if stage.camera is None:
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.data.angle, sun.rotation_euler = 2.6, 0, (0.7, 0, 0.8)
        stage.collection.objects.link(sun)
        stage.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        stage.camera.location, stage.camera.rotation_euler = (0, -4, 8), (np.arctan(0.5), 0, 0)
        stage.camera.data.type, stage.camera.data.ortho_scale = "ORTHO", span
        stage.collection.objects.link(stage.camera)
    stage.render.engine, stage.render.film_transparent, stage.render.dither_intensity = "CYCLES", True, 0
    stage.render.resolution_x = stage.render.resolution_y = side
    stage.view_settings.view_transform = "Standard"
    for each in bpy.data.materials:
        each.cycles.emission_sampling = "NONE"
    cycles = stage.cycles
    cycles.samples, cycles.max_bounces, cycles.use_denoising, cycles.use_light_tree = samples, 0, False, False
    with tempfile.TemporaryDirectory() as folder:
        stage.render.filepath = str(Path(folder) / "render.png")
        bpy.ops.render.render(write_still=True)
        result = bpy.data.images.load(stage.render.filepath)
        values = pixels_of(result)
    bpy.data.images.remove(result)
    return values


def psnr(before: Array, after: Array) -> float:
    """In decibels, over the pixels that show the model."""
    shown = np.maximum(before[..., 3], after[..., 3]) > 0
    return float(-10 * np.log10(np.mean((before - after)[shown, :3] ** 2) + 1e-12))
