import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

import skerry
from scenes import boxes, report
from shipping import extension, systems
from shipping.wheels import CARGO_HOME
from toolbox import ROOT

WHEEL_TAGS = {
    "linux-x64": "manylinux2014_x86_64.manylinux_2_17_x86_64",
    "windows-x64": "win_amd64",
    "macos-arm64": "macosx_11_0_arm64",
    "macos-x64": "macosx_10_12_x86_64",
}


def validated(path):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    return subprocess.run([sys.executable, validator, "validate", path], capture_output=True, text=True)


def test_zip_passes_blenders_validator(extension_zip):
    done = validated(extension_zip)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", systems.ALL)
def test_every_systems_manifest_passes_the_validator(name, tmp_path):
    wheel = tmp_path / f"skerry-{extension.VERSION}-cp311-abi3-{WHEEL_TAGS[name]}.whl"
    wheel.touch()
    assert [system.name for system in systems.ALL.values() if wheel.match(system.wheel_glob)] == [name]
    written = extension.write(systems.ALL[name], wheel)
    done = validated(written)
    assert done.returncode == 0, done.stdout + done.stderr
    manifest = tomllib.loads(zipfile.ZipFile(written).read("blender_manifest.toml").decode())
    assert (manifest["platforms"], manifest["wheels"]) == ([name], [f"./wheels/{wheel.name}"])


def test_zip_holds_a_portable_wheel_and_both_hold_the_licences(extension_zip):
    outer, wheel = zipfile.ZipFile(extension_zip), zipfile.ZipFile(extension.wheel_in(extension_zip))
    tag = WHEEL_TAGS[systems.here().name]
    assert f"wheels/skerry-{extension.VERSION}-cp311-abi3-{tag}.whl" in outer.namelist()
    for name in ("LICENSE", "THIRD-PARTY-LICENSES"):
        inner = wheel.read(f"skerry-{extension.VERSION}.dist-info/licenses/{name}")
        assert outer.read(name) == inner == (ROOT / name).read_bytes()


def test_zip_holds_no_path_of_the_machine_that_built_it(extension_zip):
    folders = (ROOT, CARGO_HOME, Path("registry", "src"))
    paths = [f"{folder}{os.sep}".encode() for folder in folders]
    for archive in map(zipfile.ZipFile, (extension_zip, extension.wheel_in(extension_zip))):
        for name in archive.namelist():
            assert "sboms" not in name
            content = archive.read(name)
            assert not [path for path in paths if path in content], name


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
            addon.ui.panels.draw_menu_entry in bpy.types.IMAGE_MT_uvs.draw._draw_funcs,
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
