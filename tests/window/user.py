"""Acts as a user would, inside Blender. A generator here yields whenever Blender should get a turn."""

import importlib
import json
import os
import re
import struct
import sys
import time
import traceback
from pathlib import Path

import bmesh
import bpy
import numpy as np

HERE = Path(__file__).parent
EXTENSION = "bl_ext.user_default.skerry"
TURN_SECONDS = 0.005
STATUS_BAR_STOP = (315, 12)
ROW_PX = 18  # less than a button's height


def install():
    bpy.ops.extensions.package_install_files(
        filepath=str(HERE / "skerry.zip"), repo="user_default", enable_on_install=True
    )


def running():
    return importlib.import_module(f"{EXTENSION}.pack.background").running


def report():
    return json.loads(bpy.context.window_manager.skerry_report)


def uv(name):
    mesh = bpy.data.objects[name].data
    if mesh.is_editmode:
        edited = bmesh.from_edit_mesh(mesh)
        layer = edited.loops.layers.uv.active
        return np.array([corner[layer].uv for face in edited.faces for corner in face.loops], np.float32)
    points = np.empty((len(mesh.loops), 2), np.float32)
    mesh.uv_layers.active.uv.foreach_get("vector", points.ravel())
    return points


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="IMAGE_EDITOR"):
    return next(each for each in window().screen.areas if each.type == kind)


def region(kind="WINDOW", of="IMAGE_EDITOR"):
    return next(each for each in area(of).regions if each.type == kind)


def inside(of="IMAGE_EDITOR", kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=area(of), region=region(kind, of))


def middle(of="IMAGE_EDITOR"):
    view = region(of=of)
    return view.x + view.width // 3, view.y + view.height // 2


def turns(count=3):
    for _ in range(count):
        yield


def pause(seconds):
    end = time.perf_counter() + seconds
    yield from until(lambda: time.perf_counter() > end)


def until(condition, seconds=120):
    end = time.perf_counter() + seconds
    while not condition():
        assert time.perf_counter() < end, "waited in vain"
        yield


def point(at):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=at[0], y=at[1])
    yield from turns(2)


def send(key, at, **modifiers):
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, x=at[0], y=at[1], **modifiers)


def press(key, at=None, **modifiers):
    at = at or middle()
    yield from point(at)
    send(key, at, **modifiers)
    yield from turns()


def click(at):
    yield from press("LEFTMOUSE", at)


def find_button(call, across=0.25, start=0):
    """Where the sidebar's button for this call is. Only the button under the mouse can be asked."""
    sidebar = region("UI")
    for down in range(start, sidebar.height, ROW_PX):
        at = sidebar.x + int(across * sidebar.width), sidebar.y + sidebar.height - down
        yield from point(at)
        with inside(kind="UI"):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                if bpy.context.window_manager.clipboard.startswith(f"bpy.ops.uv.{call}"):
                    return at
    raise AssertionError(f"The sidebar has no button for {call}")


def open_uv_editor():
    """Goes to the UV Editing workspace, which enters Edit Mode, and opens the Skerry tab."""
    window().workspace = bpy.data.workspaces["UV Editing"]
    yield from open_tab()


def open_tab():
    yield from turns()
    area().spaces[0].show_region_ui = True
    yield from turns()
    region("UI").active_panel_category = "Skerry"
    area().tag_redraw()
    yield from turns()


def pixels(of=None):
    """Of the screen, or of an area. Blender's own screenshots are black when it draws in software."""
    dump = (HERE / "Xvfb_screen0").read_bytes()  # in xwd's format, whose pixels come last
    width, height = struct.unpack_from(">II", dump, 16)
    screen = np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)[..., 2::-1]
    return screen[height - of.y - of.height : height - of.y, of.x : of.x + of.width] if of else screen


def screenshot(name, of=None):
    np.save(HERE / name, pixels(of))


def overlay_share():
    """How much of the tile's left half, which the sidebar leaves free, has the overlay's blue."""
    view = region()
    (left, bottom), (right, top) = view.view2d.view_to_region(0, 0), view.view2d.view_to_region(0.5, 1)
    red, green, _ = pixels(view)[::-1][bottom:top, left:right].astype(int).T
    return (green > red + 30).mean()


def highlight_share():
    """How much of the editor has the green of the islands that an update moved."""
    red, green, blue = pixels(region()).astype(int).T
    return ((green > red + 90) & (green > blue + 70)).mean()


def perform(*steps, first):
    """Runs `first`, then those steps that the command line asks for, and quits as a user would."""

    def everything():
        yield from turns()
        yield from press("ESC", (5, 5))  # closes the splash screen
        with bpy.context.temp_override(window=window()):
            install()
        yield from first()
        chosen = [step for step in steps if re.search(sys.argv[-1], step.__name__)]
        assert chosen, "no step has such a name"
        for step in chosen:
            yield from step()
            print(f"ok: {step.__name__.replace('_', ' ')}", flush=True)
        with bpy.context.temp_override(window=window()):
            bpy.ops.wm.quit_blender()

    def advance():
        try:
            next(acting)
        except StopIteration:
            return None
        except Exception:
            traceback.print_exc()
            try:
                screenshot("window-failure")
            finally:
                os._exit(1)
        return TURN_SECONDS

    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    preferences.system.viewport_aa = "OFF"  # drawing in software is slow enough
    acting = everything()
    bpy.app.timers.register(advance, persistent=True)
