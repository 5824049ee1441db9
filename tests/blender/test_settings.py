from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import pytest

import write_settings
from scenes import boxes, pack, refused, report
from skerry import _native

OPTIONS = _native.options()


def drawn(panel):
    """The layout calls that a panel makes. Blender draws nothing without a window."""
    layout = MagicMock()
    context = SimpleNamespace(
        scene=bpy.context.scene,
        window_manager=bpy.context.window_manager,
        region=SimpleNamespace(width=280),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )
    panel.draw(SimpleNamespace(layout=layout), context)
    return layout.mock_calls


def controls(panel):
    return [call.args[1] for call in drawn(panel) if call[0].endswith(".prop")]


def test_operator_and_scene_have_the_librarys_options_and_defaults(addon):
    defaults = {o["name"]: tuple(o["default"]) if o["kind"] == "size" else o["default"] for o in OPTIONS}
    arguments = bpy.context.window_manager.operator_properties_last("uv.skerry_pack")
    assert addon.settings.values(bpy.context.scene.skerry) == defaults
    assert list(arguments.bl_rna.properties.keys()) == ["rna_type", *defaults]
    assert all(arguments.bl_rna.properties[name].is_skip_save for name in defaults)


def test_omitted_argument_is_neither_the_last_used_nor_the_panels():
    boxes()
    bpy.context.scene.skerry.texture_size = (128, 128)
    assert bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST", texture_size=(256, 256))
    assert pack()["texture_size"] == [2048, 2048]


def test_buttons_use_the_panels_settings(addon):
    bpy.context.scene.skerry.texture_size = (128, 64)
    bpy.context.scene.skerry.margin_px = 3
    # Without a window Blender skips invoke(), so it is called here on a stand-in.
    operator = MagicMock(margin_px=5)
    operator.properties.is_property_set = lambda name: name == "margin_px"
    addon.operators.UV_OT_skerry_pack.invoke(operator, bpy.context, None)
    assert (tuple(operator.texture_size), operator.margin_px) == ((128, 64), 5)
    operator.execute.assert_called_once()


def test_every_option_that_applies_has_one_control(addon):
    stored = bpy.context.scene.skerry
    for panel, section in ((bpy.types.SKERRY_PT_pack, "main"), (bpy.types.SKERRY_PT_advanced, "advanced")):
        expected = [
            o["name"] for o in OPTIONS if o["section"] == section and addon.settings.applies(o, stored)
        ]
        assert controls(panel) == expected
    assert {"texture_size", "margin_px", "rotation", "effort"} <= set(controls(bpy.types.SKERRY_PT_pack))


def test_control_is_hidden_while_it_does_not_apply(addon, monkeypatch):
    margin = next(option for option in addon.settings.OPTIONS if option["name"] == "margin_px")
    monkeypatch.setitem(margin, "only_with", {"effort": ["BEST"]})
    assert "margin_px" not in controls(bpy.types.SKERRY_PT_pack)
    bpy.context.scene.skerry.effort = "BEST"
    assert "margin_px" in controls(bpy.types.SKERRY_PT_pack)


def test_panel_shows_the_last_result(addon):
    def text():
        return " ".join(
            call.kwargs["text"] for call in drawn(bpy.types.SKERRY_PT_pack) if call[0].endswith(".label")
        )

    refused()
    assert text() == report()["faults"][0]
    boxes()
    pack()
    assert text() == addon.reports.summary(report())


def test_stored_enum_numbers_never_change():
    released = {
        "mode": ["SHAPE", "STRIP", "SPRITE"],
        "strip_method": ["NFDH", "FFDH", "SLEATOR", "SPLIT", "SAS", "AD_SAS", "SKYLINE", "BEST"],
        "orient": ["NONE", "AUTO", "HORIZONTAL", "VERTICAL"],
        "rotation": ["NONE", "HALF", "QUARTER", "ANY"],
        "effort": ["FAST", "BALANCED", "BEST"],
        "device": ["AUTO", "CPU", "CUDA"],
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
        assert addon.settings.values(bpy.context.scene.skerry)[name] == kept
    assert f"| 0, or {least} to " in write_settings.page(OPTIONS, _native.limits())


@pytest.mark.parametrize("orient", ["NONE", "AUTO", "HORIZONTAL", "VERTICAL"])
def test_rotation_step_is_hidden_when_orient_fixes_the_direction(orient):
    bpy.context.scene.skerry.rotation = "ANY"
    bpy.context.scene.skerry.orient = orient
    assert ("rotation_step" in controls(bpy.types.SKERRY_PT_pack)) == (orient in {"NONE", "AUTO"})


def test_settings_are_saved_with_the_file(tmp_path):
    bpy.context.scene.skerry.rotation = "HALF"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "settings.blend"))
    bpy.context.scene.skerry.rotation = "NONE"
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "settings.blend"))
    assert bpy.context.scene.skerry.rotation == "HALF"


def test_settings_page_is_current():
    expected = write_settings.page(OPTIONS, _native.limits())
    assert write_settings.PAGE.read_text(encoding="utf-8") == expected, "run scripts/write_settings.py"
