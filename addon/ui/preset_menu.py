"""Presets, through Blender's own preset system. The built-in ones are in `../presets/skerry`."""

from pathlib import Path

import bpy
from bl_operators.presets import AddPresetBase
from bl_ui.utils import PresetPanel

from ..pack import settings

_SUBDIR = "skerry"
_OF_NEW_IMAGES = {"image_format", "image_quality", "texture_budget"}
_ROOT = str(Path(__file__).parents[1])


class SKERRY_PT_presets(PresetPanel, bpy.types.Panel):
    bl_label = "Packing Presets"
    preset_subdir = _SUBDIR
    preset_operator = "script.execute_preset"
    preset_add_operator = "uv.skerry_preset_add"

    @staticmethod
    def reset_cb(context: bpy.types.Context, _filepath: str) -> None:
        """What a preset leaves out takes its default, but for what describes this file's textures."""
        for option in settings.OPTIONS:
            if (option["library"] and option["name"] != "texture_size") or option["name"] in _OF_NEW_IMAGES:
                setattr(context.scene.skerry, option["name"], settings.panel_default(option))

    @staticmethod
    def post_cb(context: bpy.types.Context, _filepath: str) -> None:
        if context.area:
            context.area.tag_redraw()


class UV_OT_skerry_preset_add(AddPresetBase, bpy.types.Operator):
    """Add or remove a preset of Skerry's settings"""

    bl_idname = "uv.skerry_preset_add"
    bl_label = "Add Packing Preset"
    preset_menu = "SKERRY_PT_presets"
    preset_subdir = _SUBDIR
    preset_defines = ("settings = bpy.context.scene.skerry",)
    preset_values = tuple(f"settings.{option['name']}" for option in settings.OPTIONS)


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (SKERRY_PT_presets, UV_OT_skerry_preset_add)
)


def register() -> None:
    _register_classes()
    bpy.utils.register_preset_path(_ROOT)


def unregister() -> None:
    bpy.utils.unregister_preset_path(_ROOT)
    _unregister_classes()
