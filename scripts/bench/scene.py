"""Moves layouts into and out of Blender, and reads files with Blender's importers."""

from pathlib import Path

import bpy
import numpy as np

from .layout import Array, Layout, joined


def _get(collection: bpy.types.bpy_prop_collection, field: str, dtype: type, width: int) -> Array:
    values: Array = np.empty(len(collection) * width, dtype)
    collection.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def uv_of(obj: bpy.types.Object) -> Array:
    return _get(obj.data.uv_layers.active.uv, "vector", np.float32, 2)


def layout_of(obj: bpy.types.Object) -> Layout:
    mesh = obj.data
    world = np.array(obj.matrix_world, np.float32)
    return Layout(
        obj.name,
        _get(mesh.vertices, "co", np.float32, 3) @ world[:3, :3].T + world[:3, 3],
        _get(mesh.polygons, "loop_total", np.int32, 1),
        _get(mesh.loops, "vertex_index", np.int32, 1),
        uv_of(obj),
        _get(mesh.loop_triangles, "loops", np.int32, 3),
    )


def clear() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def add_object(
    name: str, positions: Array, face_sizes: Array, corner_verts: Array, uv: Array
) -> bpy.types.Object:
    """A new object, selected and active."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(positions))
    mesh.loops.add(len(corner_verts))
    mesh.polygons.add(len(face_sizes))
    mesh.attributes["position"].data.foreach_set("vector", positions.astype(np.float32).ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", corner_verts.astype(np.int32))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(face_sizes) - face_sizes).astype(np.int32))
    mesh.update(calc_edges=True)
    mesh.uv_layers.new().uv.foreach_set("vector", uv.astype(np.float32).ravel())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def _import(path: Path) -> None:
    filepath = str(path.resolve())
    match path.suffix.lower():
        case ".npz":
            with np.load(path) as arrays:
                fields = ("positions", "face_sizes", "corner_verts", "uv")
                add_object(path.stem, *(arrays[field] for field in fields))
        case ".blend":
            bpy.ops.wm.open_mainfile(filepath=filepath, use_scripts=False)
            if bpy.context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
        case ".gltf" | ".glb":
            # Unmerged, Blender's packer would take every hard edge for a seam.
            bpy.ops.import_scene.gltf(filepath=filepath, merge_vertices=True)
        case ".fbx":
            bpy.ops.import_scene.fbx(filepath=filepath)
        case ".obj":
            bpy.ops.wm.obj_import(filepath=filepath)
        case ".ply":
            bpy.ops.wm.ply_import(filepath=filepath)
        case ".abc":
            bpy.ops.wm.alembic_import(filepath=filepath, as_background_job=False)
        case ".usd" | ".usda" | ".usdc" | ".usdz":
            bpy.ops.wm.usd_import(filepath=filepath)
        case _:
            raise ValueError("Blender has no importer of UVs for this kind of file")


def scene_layout(name: str) -> Layout:
    """All the scene's meshes that have UVs, each once, as one layout."""
    by_mesh = {obj.data: obj for obj in bpy.context.scene.objects if obj.type == "MESH"}
    parts = [layout_of(obj) for mesh, obj in by_mesh.items() if mesh.polygons and mesh.uv_layers]
    if not parts:
        raise ValueError("it has no mesh with a UV map")
    return joined(name, parts)


def load(path: Path) -> Layout:
    clear()
    _import(path)
    return scene_layout(path.stem)
