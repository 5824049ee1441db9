"""Messages are data in the operators' reports, and the panel words them with its labels."""

import bpy
import pytest

import paints
from scenes import boxes, image_material, pack, refused, report
from skerry import _messages, _native
from windowless import Press, drawn


def panel():
    return drawn(bpy.types.SKERRY_PT_pack.draw).text


def only(kind):
    made = report()
    assert [message["text"] for message in made["messages"]] == made["faults"] + made["warnings"]
    (message,) = (message for message in made["messages"] if message["kind"] == kind)
    return message


@pytest.mark.parametrize("name", ["margin_px", "{x}", "scale_mode='FIT'", 'a" tiles=0 KEEP "b'])
def test_a_refusal_has_labels_in_the_panel_and_a_name_stays_text(name):
    boxes(name).scale = (0, 0, 0)
    bpy.context.view_layer.update()
    rest = f'needs faces with an area both in UV and in their positions, and "{name}" has none'
    assert f"scale_mode='DENSITY' {rest}" in refused(scale_mode="DENSITY")
    assert f"Scale set to Density {rest}" in panel()
    assert only("lacks")["places"] == [{"object": name, "face": None}]


def test_a_checks_examples_are_left_out_whatever_the_names():
    boxes('One. Set "it"'), boxes("Other: 2")
    bpy.ops.uv.skerry_check()
    assert "8 islands overlap. If those that match are meant to, set Stacks to Keep" in panel()
    assert len(only("overlap")["islands"]) == 8


def test_a_refusal_from_the_background_keeps_its_data_and_names_the_image(addon, monkeypatch):
    boxes().data.materials.append(image_material("margin_px", (16, 16)))
    pressed = Press(addon, addon.operators.pack.UV_OT_skerry_pack, monkeypatch, margin_px=100)
    assert pressed.finish() == {"CANCELLED"}
    narrower, larger = only("no_room")["remedies"]
    assert f"Use Margin set to {narrower['margin_px']:g}, or Texture Size set to" in pressed.messages[-1]
    assert pressed.messages[-1].endswith('that of the image "margin_px".')
    assert pack(margin_px=100, **larger)["texture_size"] == larger["texture_size"]


def test_the_add_ons_own_warnings_have_remedies_that_mend_them():
    paints.model()
    paints.carry(texture_size=(32, 32), margin_px=1, border_px=1)
    assert "A larger Texture Size would keep more detail" in panel()
    (larger,) = only("density_fell")["remedies"]
    for remedy, kind in ((larger, "density_fell"), ({"carry_textures": True}, "stale_textures")):
        bpy.ops.wm.read_homefile(use_empty=True)
        paints.model()
        made = pack(**{"carry_textures": True, "margin_px": 1, "border_px": 1} | remedy)
        assert kind not in [message["kind"] for message in made["messages"]]
    pack(seed=1, margin_px=3)
    assert only("stale_textures")["remedies"] == [{"carry_textures": True}]


@pytest.mark.parametrize("option", _native.options(), ids=lambda option: option["name"])
def test_every_setting_can_be_worded(addon, option):
    message = _messages.warning("test", _messages.order(option["name"], option["default"], "Do it"))
    assert addon.ui.labels.in_panel_words(message).startswith(f"Set {option['label']} to ")


def test_a_panels_value_that_an_argument_rules_out_does_not_count():
    boxes()
    stored = bpy.context.scene.skerry
    stored.effort, stored.tiles = "FAST", 4
    assert bpy.ops.uv.skerry_pack("INVOKE_DEFAULT", group_by="TILE") == {"FINISHED"}


def test_a_stale_library_is_not_asked_which_options_apply(addon, monkeypatch):
    monkeypatch.setattr(_native, "__version__", "0.0.1")
    monkeypatch.delattr(_native, "option_uses")
    pressed = Press(addon, addon.operators.pack.UV_OT_skerry_pack, monkeypatch)
    assert "Restart Blender" in pressed.messages[-1]
