"""What the panel shows, and what its small buttons do."""

from pathlib import Path

import bpy
import pytest

from scenes import SIZES, boxes, edited, enter, image_material, pack, refused, report
from skerry import _native
from windowless import drawn

OPTIONS = _native.options()
PRESETS = ["Game_Asset", "Lightmap", "Pixel_Art", "Sprite_Sheet", "UDIM"]


def main_panel():
    return drawn(bpy.types.SKERRY_PT_pack.draw)


def sub_panels():
    named = (getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("SKERRY_PT_"))
    return [panel for panel in named if getattr(panel, "bl_parent_id", None)]


def all_controls():
    return main_panel().controls + [name for panel in sub_panels() for name in drawn(panel.draw).controls]


def test_few_controls_come_first_and_the_rest_are_closed():
    assert sorted(main_panel().controls) == ["effort", "margin_px", "rotation", "stacks", "texture_size"]
    assert all("DEFAULT_CLOSED" in panel.bl_options for panel in sub_panels())


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option["name"])
def test_option_has_one_control_while_it_applies(addon, option):
    boxes()
    stored, name = bpy.context.scene.skerry, option["name"]
    for other, allowed in option["only_with"].items():
        setattr(stored, other, True if allowed == ["True"] else allowed[0])
    assert all_controls().count(name) == 1
    assert name in drawn(addon.operators.UV_OT_skerry_pack.draw, stored).controls
    assert stored.bl_rna.properties[name].description


@pytest.mark.parametrize("orient", ["NONE", "AUTO", "HORIZONTAL", "VERTICAL"])
def test_rotation_step_is_hidden_when_orient_fixes_the_direction(orient):
    assert "rotation_step" not in all_controls()
    bpy.context.scene.skerry.rotation = "ANY"
    bpy.context.scene.skerry.orient = orient
    assert ("rotation_step" in all_controls()) == (orient in {"NONE", "AUTO"})


def test_both_editors_menus_offer_pack(addon):
    for menu in (bpy.types.IMAGE_MT_uvs, bpy.types.VIEW3D_MT_object):
        assert addon.ui.draw_menu_entry in menu.draw._draw_funcs
    assert drawn(addon.ui.draw_menu_entry).buttons == ["uv.skerry_pack"]


@pytest.mark.parametrize(("image", "typed"), [(None, (0, 0)), ((1024, 256), (0, 0)), ((1024, 256), (512, 0))])
def test_panel_says_the_size_that_a_pack_uses(mode, image, typed):
    obj = boxes()
    if image:
        obj.data.materials.append(image_material("Wood", image))
    enter(mode)
    bpy.context.scene.skerry.texture_size = typed
    bpy.context.window_manager.skerry_report = ""
    text = main_panel().text
    assert "Uses {} \N{MULTIPLICATION SIGN} {}".format(*pack(texture_size=typed)["texture_size"]) in text
    assert ('"Wood"' in text) == bool(image)


def test_one_click_takes_the_size_of_the_open_image(addon):
    assert not bpy.ops.uv.skerry_size_from_image.poll()
    area = bpy.context.window_manager.windows[0].screen.areas[0]
    area.type = "IMAGE_EDITOR"
    area.spaces.active.image = bpy.data.images.new("Open", 640, 480)
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        bpy.ops.uv.skerry_size_from_image()
    assert tuple(bpy.context.scene.skerry.texture_size) == (640, 480)


def test_result_box_shows_the_figures_and_the_warnings():
    refused()
    assert main_panel().text.endswith(report()["faults"][0])
    boxes("One"), boxes("Other")
    made = pack()
    text = main_panel().text
    for expected in (
        f"Coverage {made['coverage_before']:.1%} → {made['coverage']:.1%}",
        f"Texel Density {made['texel_density']:,.0f} px/m",
        f"Least Gap {made['least_gap_px']:.1f} px",
        "Islands 8 Stacks 0",
        f"Time {made['seconds']:.2f} s Device CPU",
        made["warnings"][0],
    ):
        assert expected in text
    assert "uv.skerry_select_capping" not in main_panel().buttons


def test_result_box_shows_a_checks_verdict():
    boxes("One"), boxes("Other")
    assert "uv.skerry_check" in main_panel().buttons
    bpy.ops.uv.skerry_check()
    assert f"Check: {len(report()['faults'])} fault" in main_panel().text
    assert report()["faults"][0] in main_panel().text
    pack()
    bpy.ops.uv.skerry_check()
    assert "Check: no faults" in main_panel().text


def test_capping_island_is_named_and_selected(mode):
    capped = boxes("Capped", [*SIZES, (8, 0.02)])
    other = boxes("Boxes", SIZES[:1])
    enter(mode)
    pack()
    assert 'face 4 of "Capped"' in main_panel().text
    assert "uv.skerry_select_capping" in main_panel().buttons
    bpy.context.scene.tool_settings.use_uv_select_sync = True
    bpy.ops.uv.skerry_select_capping()
    assert [[face.index for face in edited(obj).faces if face.select] for obj in (capped, other)] == [[4], []]
    bpy.ops.mesh.delete(type="FACE")
    assert not bpy.ops.uv.skerry_select_capping.poll()


def test_stale_native_module_asks_for_a_restart_in_the_panel(monkeypatch):
    monkeypatch.setattr(_native, "__version__", "0.0.1")
    assert "Restart Blender" in main_panel().text and not main_panel().buttons


def choose_preset(name):
    path = bpy.utils.preset_find(name, "skerry")
    assert bpy.ops.script.execute_preset(filepath=path, menu_idname="SKERRY_PT_presets") == {"FINISHED"}


def test_built_in_presets_are_listed_and_cannot_be_removed():
    assert bpy.ops.uv.skerry_preset_add(name="Lightmap", remove_name=True) == {"CANCELLED"}
    folders = map(Path, bpy.utils.preset_paths("skerry"))
    assert sorted(path.stem for folder in folders for path in folder.glob("*.py")) == PRESETS


@pytest.mark.parametrize("name", PRESETS)
def test_preset_replaces_the_last_keeps_the_size_and_packs(addon, name):
    boxes()
    stored = bpy.context.scene.skerry
    defaults = addon.settings.values(stored)
    stored.texture_size, stored.seed = (2048, 2048), 9
    choose_preset(name)
    chosen = addon.settings.values(stored)
    assert chosen == addon.settings.applied_values(stored), "it sets something that does not apply"
    assert chosen | {"texture_size": (0, 0)} != defaults
    assert (chosen["texture_size"], chosen["seed"]) == ((2048, 2048), 0)
    made = pack(**chosen | {"effort": "FAST"})
    assert made["least_gap_px"] is None or made["least_gap_px"] >= chosen["margin_px"] - 0.01
    assert len(made["tiles"]) == chosen["tiles"]


def test_users_own_preset_is_saved_restored_and_removed(addon):
    stored = bpy.context.scene.skerry
    stored.texture_size, stored.rotation, stored.target_uv_map = (64, 32), "HALF", 'it\'s "mine"\\'
    saved = addon.settings.values(stored)
    bpy.ops.uv.skerry_preset_add(name="Mine")
    try:
        bpy.ops.wm.read_homefile(use_empty=True)
        choose_preset("Mine")
        assert addon.settings.values(bpy.context.scene.skerry) == saved
    finally:
        bpy.ops.uv.skerry_preset_add(name="Mine", remove_name=True)
    assert not bpy.utils.preset_find("Mine", "skerry")
