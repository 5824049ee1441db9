import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import bpy

import skerry
from package import CARGO_HOME
from scenes import boxes, report
from toolbox import ROOT


def test_zip_passes_blenders_validator(extension_zip):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    done = subprocess.run(
        [sys.executable, validator, "validate", extension_zip], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_zip_holds_a_portable_wheel_and_the_licence(extension_zip):
    names = zipfile.ZipFile(extension_zip).namelist()
    (wheel,) = [name for name in names if name.endswith(".whl")]
    assert "cp311-abi3" in wheel and "manylinux2014_x86_64" in wheel
    assert "LICENSE" in names


def test_zip_holds_no_path_of_the_machine_that_built_it(extension_zip):
    outer = zipfile.ZipFile(extension_zip)
    (wheel,) = [name for name in outer.namelist() if name.endswith(".whl")]
    for archive in (outer, zipfile.ZipFile(io.BytesIO(outer.read(wheel)))):
        for name in archive.namelist():
            assert "sboms" not in name
            content = archive.read(name)
            found = [
                path for path in (f"{ROOT}/", f"{CARGO_HOME}/", "registry/src") if path.encode() in content
            ]
            assert not found, name


def test_add_on_and_library_are_the_installed_ones(addon):
    profile = bpy.utils.resource_path("USER")
    assert Path(addon.__file__).is_relative_to(profile)
    assert Path(skerry.__file__).is_relative_to(profile)


def test_unregistering_leaves_nothing_behind(addon):
    def present():
        return [
            "skerry_pack" in dir(bpy.ops.uv),
            hasattr(bpy.context.scene, "skerry"),
            hasattr(bpy.context.window_manager, "skerry_report"),
            hasattr(bpy.types, "SKERRY_PT_pack"),
            addon.ui.draw_menu_entry in bpy.types.IMAGE_MT_uvs.draw._draw_funcs,
        ]

    addon.unregister()
    left = present()
    addon.register()
    assert not any(left)
    assert all(present())


def test_manuals_script_runs():
    boxes()
    (script,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/blender.md").read_text(encoding="utf-8"), re.S
    )
    exec(script.replace("bpy.ops.wm.save_mainfile()", ""), {})
    assert report()["islands"] == 4
