import bpy
import pytest

from docs import write_settings
from scenes import boxes, pack
from skerry import _native

OPTIONS = _native.options()


def test_operator_and_scene_have_the_librarys_options_and_defaults(addon):
    defaults = {o["name"]: tuple(o["default"]) if o["kind"] == "size" else o["default"] for o in OPTIONS}
    arguments = bpy.context.window_manager.operator_properties_last("uv.skerry_pack")
    assert addon.pack.settings.values(bpy.context.scene.skerry) == defaults | {"stacks": "AUTO"}
    assert list(arguments.bl_rna.properties.keys()) == ["rna_type", *defaults]
    assert all(arguments.bl_rna.properties[name].is_skip_save for name in defaults)


def test_omitted_argument_is_neither_the_last_used_nor_the_panels():
    boxes()
    bpy.context.scene.skerry.texture_size = (128, 128)
    assert bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST", texture_size=(256, 256))
    assert pack()["texture_size"] == [2048, 2048]


def test_stored_enum_numbers_never_change():
    released = {
        "mode": ["SHAPE", "STRIP", "SPRITE"],
        "strip_method": ["NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST"],
        "orient": ["NONE", "AUTO", "HORIZONTAL", "VERTICAL", "WORLD"],
        "rotation": ["NONE", "HALF", "QUARTER", "ANY"],
        "effort": ["FAST", "BALANCED", "BEST", "MAX"],
        "device": ["AUTO", "CPU", "CUDA"],
        "stacks": ["SEPARATE", "KEEP", "OVERLAPPING", "SIMILAR", "AUTO"],
        "avoid": ["NONE", "VISIBLE", "ALL"],
        "scale_mode": ["FIT", "KEEP", "DENSITY"],
        "group_by": ["AUTO", "NONE", "OBJECT", "MATERIAL", "COLLECTION", "TILE", "ATTRIBUTE"],
        "group_layout": ["TILES", "TEXTURE_SETS", "REGIONS"],
        "normal_format": ["OPENGL", "DIRECTX"],
        "image_format": ["LOSSLESS", "SOURCE", "PNG", "JPEG", "WEBP"],
    }
    stored = {
        each.identifier: {item.value: item.identifier for item in each.enum_items}
        for each in bpy.context.scene.skerry.bl_rna.properties
        if each.type == "ENUM"
    }
    assert stored == {name: dict(enumerate(identifiers)) for name, identifiers in released.items()}


@pytest.mark.parametrize(
    ("name", "click", "least"), [("grid_resolution", 1, 32), ("rotation_step", 0.03, 0.1)]
)
def test_panel_stores_only_what_a_pack_takes(addon, name, click, least):
    for typed, kept in [(click, least), (0, 0), (40, 40)]:
        setattr(bpy.context.scene.skerry, name, typed)
        assert addon.pack.settings.values(bpy.context.scene.skerry)[name] == kept
    assert f"| 0, or {least} to " in write_settings.page(OPTIONS, _native.limits())


def test_settings_are_saved_with_the_file(tmp_path):
    bpy.context.scene.skerry.rotation = "HALF"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "settings.blend"))
    bpy.context.scene.skerry.rotation = "NONE"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "settings.blend"))
    assert bpy.context.scene.skerry.rotation == "HALF"


def test_settings_that_the_first_release_saved_open_whole(addon, tmp_path):
    """It stored each setting under its name, and a choice by its number."""
    saved = {"mode": "STRIP", "texture_size": (512, 256), "margin_px": 3.5, "rotation": "ANY", "seed": 7}

    class Released(bpy.types.PropertyGroup):
        mode: bpy.props.EnumProperty(items=[(each, each, "") for each in ("SHAPE", "STRIP", "SPRITE")])
        texture_size: bpy.props.IntVectorProperty(size=2)
        margin_px: bpy.props.FloatProperty()
        rotation: bpy.props.EnumProperty(
            items=[(each, each, "") for each in ("NONE", "HALF", "QUARTER", "ANY")]
        )
        seed: bpy.props.IntProperty()

    defaults = addon.pack.settings.values(bpy.context.scene.skerry)
    addon.unregister()
    try:
        bpy.utils.register_class(Released)
        bpy.types.Scene.skerry = bpy.props.PointerProperty(type=Released)
        for name, value in saved.items():
            setattr(bpy.context.scene.skerry, name, value)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "released.blend"))
    finally:
        del bpy.types.Scene.skerry
        bpy.utils.unregister_class(Released)
        addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "released.blend"))
    assert addon.pack.settings.values(bpy.context.scene.skerry) == defaults | saved | {"stacks": "SEPARATE"}


def test_settings_page_is_current():
    expected = write_settings.page(OPTIONS, _native.limits())
    assert write_settings.PAGE.read_text(encoding="utf-8") == expected, "run scripts/docs/write_settings.py"
