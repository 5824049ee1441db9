"""What users stored with 0.2.0 opens whole. That release's zip saved both files, in Blender 4.2."""

import shutil
from pathlib import Path

import bpy
import pytest

from scenes import pack
from skerry._command import presets

BLEND = Path(__file__).with_name("saved_by_0.2.0.blend")
PRESET = BLEND.with_suffix(".preset")  # not .py, which the linters would rewrite
# Every setting that it had, and none at its default.
SETTINGS = {
    "mode": "SPRITE", "strip_method": "AD_SAS", "orient": "HORIZONTAL", "texture_size": (1024, 512),
    "margin_px": 5.5, "border_px": 3, "rotation": "ANY", "rotation_step": 22.5, "effort": "BEST",
    "stacks": "SIMILAR", "allow_flip": True, "similar_tolerance": 0.125, "stack_offset": 2,
    "keep_pinned": True, "avoid": "ALL", "scale_mode": "DENSITY", "texel_density": 300,
    "average_scale": True, "tiles": 4, "first_tile": 1003, "tiles_per_row": 2, "group_by": "ATTRIBUTE",
    "group_layout": "REGIONS", "shared_scale": False, "target_box": (0.125, 0.25, 0.875, 0.75),
    "source_uv_map": "UVMap", "target_uv_map": "Lightmap", "mip_levels": 3, "block_align": True,
    "snap_to_pixels": True, "carry_textures": True, "merge_materials": True, "normal_format": "DIRECTX",
    "image_directory": "//textures", "time_limit": 2.5, "seed": 7, "device": "CUDA", "attempts": 9,
    "grid_resolution": 256, "candidates": 3, "search_depth": 40, "alignment": 4, "weight_area": 0.5,
    "weight_waste": 0.25, "weight_perimeter": 3, "weight_contact": 4,
}  # fmt: skip


@pytest.fixture
def expected(addon):
    return addon.pack.settings.values(bpy.context.scene.skerry) | SETTINGS


def test_settings_open_whole(addon, expected):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND))
    assert addon.pack.settings.values(bpy.data.scenes["Saved"].skerry) == expected


def test_a_scene_with_any_old_setting_keeps_its_stacks_separate(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND))
    old, new = bpy.data.scenes["Saved"].skerry, bpy.data.scenes.new("New").skerry
    for name in ("stacks", "is_upgraded"):  # as 0.2.0 saves a scene in which Stacks was never touched
        old.property_unset(name)
    new.margin_px = 2
    bpy.data.scenes.new("Untouched")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "both.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "both.blend"))
    found = [bpy.data.scenes[name].skerry.stacks for name in ("Saved", "New", "Untouched")]
    assert found == ["SEPARATE", "AUTO", "AUTO"]


def test_marks_open_whole(addon):
    bpy.ops.wm.open_mainfile(filepath=str(BLEND))
    storage, targets = addon.marks.storage, addon.mesh.targets.of_objects([bpy.data.objects["Dominoes"]])
    with addon.mesh.reading.opened(bpy.context, targets) as (source,):
        assert storage.weights(source).tolist() == [2.5, 2.5, 1, 1, 1, 1, 1, 1]
        assert storage.locked(source).nonzero()[0].tolist() == [2, 3]
    groups = pack(group_by="ATTRIBUTE", mode="STRIP")["groups"]
    assert {group["name"]: group["islands"] for group in groups} == {
        "Head": 1,
        "Left arm": 2,
        "(no group)": 1,
    }
    assert addon.marks.editing.listed_groups(bpy.context) == {"Head": {1001, 1002, 1011}, "Left arm": set()}


def test_users_preset_is_found_and_read_whole(addon, expected):
    folder = Path(bpy.utils.resource_path("USER"), "scripts", "presets", "skerry")
    folder.mkdir(parents=True, exist_ok=True)
    saved = shutil.copy(PRESET, folder / "Saved.py")
    try:
        found = bpy.utils.preset_find("Saved", "skerry")
        bpy.ops.script.execute_preset(filepath=found, menu_idname="SKERRY_PT_presets")
    finally:
        saved.unlink()
    assert addon.pack.settings.values(bpy.context.scene.skerry) == expected


def test_the_command_reads_that_preset_whole():
    read = presets._read(PRESET)
    assert {name: tuple(it) if isinstance(it, list) else it for name, it in read.items()} == SETTINGS


def test_preferences_keep_their_key_and_their_numbers():
    """Blender stores them under the extension's package, and a choice by its number."""
    properties = bpy.context.preferences.addons["bl_ext.user_default.skerry"].preferences.bl_rna.properties
    assert properties["threads"].type == "INT"
    released = {"device": ["AUTO", "CPU", "CUDA"], "log_level": ["ERROR", "WARNING", "INFO", "DEBUG"]}
    for name, choices in released.items():
        assert [properties[name].enum_items[choice].value for choice in choices] == list(range(len(choices)))
