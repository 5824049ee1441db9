"""Takes the manual's screenshots."""

import bpy
from mathutils import Euler

import models
import user
from user import running

buttons = {}


def set_up():
    yield from user.open_uv_editor()
    for kind in ("OUTLINER", "PROPERTIES"):
        with user.inside(kind):
            bpy.ops.screen.area_close()
        yield from user.turns()
    editor = user.area()
    edge = editor.x + editor.width, editor.y + editor.height // 2
    yield from user.point(edge)
    with bpy.context.temp_override(window=user.window()):
        bpy.ops.screen.area_move(x=edge[0], y=edge[1], delta=1060 - edge[0])
    yield from user.turns()

    with user.inside("VIEW_3D"):
        models.monkey()
        bpy.ops.mesh.select_mode(type="FACE")
    view, editor = user.area("VIEW_3D").spaces[0], user.area().spaces[0]
    for space in (view, editor):
        space.show_region_toolbar = space.show_region_tool_header = False
    view.show_gizmo = editor.show_gizmo = view.overlay.show_text = view.overlay.show_cursor = False
    view.overlay.show_floor = view.overlay.show_axis_x = view.overlay.show_axis_y = False
    view.region_3d.view_rotation = Euler((1.45, 0, 0.4)).to_quaternion()
    view.region_3d.view_location, view.region_3d.view_distance = (0.1, 0, 0), 5
    bpy.context.scene.skerry.effort = "FAST"
    bpy.context.scene.tool_settings.uv_select_mode = "EDGE"
    yield from user.turns()
    with user.inside():
        bpy.ops.image.view_zoom_ratio(ratio=2.75)
        bpy.ops.image.view_pan(offset=(50, 0))
    yield from user.turns()
    buttons["pack"] = yield from user.find_button("skerry_pack")
    buttons["update"] = yield from user.find_button("skerry_pack", across=0.7)
    buttons["more"] = yield from user.find_button("skerry_keep_searching")


def shoot(name, of=None):
    yield from user.point((700, 890))  # clear of every button
    yield from user.pause(0.5)
    yield from user.turns()
    user.screenshot(name, of)


def late_change():
    yield from user.click(buttons["pack"])
    yield from user.until(lambda: bpy.context.window_manager.skerry_report)
    with user.inside("VIEW_3D"):
        models.add_parts()
    yield from shoot("late-change-before", user.area())
    bpy.context.window_manager.skerry_report = ""
    yield from user.click(buttons["update"])
    yield from user.until(lambda: bpy.context.window_manager.skerry_report)
    yield from shoot("late-change-after", user.area())


def first_pack():
    yield from shoot("first-pack-before", user.area())
    yield from user.click(buttons["pack"])
    yield from user.until(lambda: bpy.context.window_manager.skerry_report)
    yield from shoot("first-pack-result", user.area())
    bpy.context.scene.skerry.rotation = "ANY"
    yield from user.click(buttons["more"])
    yield from user.until(lambda: running().seconds > 15)
    yield from shoot("panel")
    yield from user.press("ESC")
    yield from user.until(lambda: not running())
    bpy.context.scene.skerry.rotation = "QUARTER"
    bpy.context.window_manager.skerry_report = ""


user.perform(first_pack, late_change, first=set_up)
