"""Cuts in Blender: seams, undo, carried textures and welded halves."""

import bmesh
import bpy
import numpy as np
import pytest

import paints
from bench import scene
from scenes import enter, pack, report, uv


def tube(marked):
    """One long island, whose ends meet at a seam."""
    around, rows = 32, 2
    turn, row = np.meshgrid(np.arange(around), np.arange(rows + 1))
    positions = np.stack([np.cos(turn * np.pi / 16), np.sin(turn * np.pi / 16), row / 5], axis=2)
    steps = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = (np.stack([turn[:-1], row[:-1]], axis=2).reshape(-1, 1, 2) + steps).reshape(-1, 2)
    vertices = corners[:, 0] % around + around * corners[:, 1]
    obj = scene.add_object(
        "Tube", positions.reshape(-1, 3), np.full(around * rows, 4), vertices, corners / 33
    )
    for edge in obj.data.edges:
        edge.use_seam = marked and all(vertex % around == 0 for vertex in edge.vertices)
    return obj


def seams_and_borders(obj):
    mesh = bmesh.from_edit_mesh(obj.data) if obj.data.is_editmode else bmesh.new()
    if not obj.data.is_editmode:
        mesh.from_mesh(obj.data)
    layer = mesh.loops.layers.uv.active
    inner = [(number, edge) for number, edge in enumerate(mesh.edges) if len(edge.link_loops) == 2]
    borders = {
        number
        for number, edge in inner
        if edge.link_loops[0][layer].uv != edge.link_loops[1].link_loop_next[layer].uv
    }
    return {number for number, edge in inner if edge.seam}, borders


@pytest.mark.parametrize("marked", [True, False])
def test_new_seams_are_marked_if_the_old_ones_were_and_go_with_one_undo(mode, marked):
    obj = tube(marked)
    bpy.ops.ed.undo_push()
    enter(mode)
    bpy.ops.ed.undo_push()
    before, old = uv(obj), seams_and_borders(obj)
    bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST", max_new_seams=0.25)
    seams, borders = seams_and_borders(obj)
    assert (report()["cut_islands"], report()["coverage"] > 0.6) == (1, True)
    assert borders > old[1]
    assert seams == (borders if marked else set())
    bpy.ops.ed.undo()
    assert (uv(bpy.context.object) == before).all()
    assert seams_and_borders(bpy.context.object) == old


def test_a_second_map_leaves_the_seams_of_the_first():
    obj = tube(marked=True)
    old = seams_and_borders(obj)
    assert pack(max_new_seams=0.25, target_uv_map="Lightmap")["cut_islands"] == 1
    assert seams_and_borders(obj) == old


def test_carried_textures_show_no_line_at_a_new_seam():
    paints.model()
    assert paints.likeness(max_new_seams=1, rotation="ANY", texture_size=(1024, 64)) >= 40
    assert report()["cut_islands"]


def test_the_recipe_for_mirrored_characters_parts_welded_halves():
    bpy.ops.mesh.primitive_monkey_add()
    obj = bpy.context.object
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if vertex.co.x < -1e-4])
    mesh.to_mesh(obj.data)
    bpy.ops.object.modifier_apply(modifier=obj.modifiers.new("Mirror", "MIRROR").name)
    assert pack(stacks="KEEP", stack_offset=1, mip_levels=3)["folded_islands"] == 0
    offset = [obj.data.uv_layers.active.uv[face.loop_start].vector.x > 1 for face in obj.data.polygons]
    assert (sum(offset), len(offset)) == (250, 500)
