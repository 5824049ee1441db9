"""Skerry for Blender: reads meshes, hands them to the native packer, and writes the UVs back."""

import bpy

from . import marks, operators, settings, ui

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        settings.SkerrySettings,
        operators.UV_OT_skerry_pack,
        ui.SKERRY_PT_pack,
        ui.SKERRY_PT_advanced,
    )
)


def register() -> None:
    _register_classes()
    marks.register()
    bpy.types.Scene.skerry = bpy.props.PointerProperty(type=settings.SkerrySettings)
    bpy.types.WindowManager.skerry_report = bpy.props.StringProperty(
        name="Skerry Report", description="What Skerry's last operator did, as JSON"
    )
    bpy.types.IMAGE_MT_uvs.append(ui.draw_menu_entry)


def unregister() -> None:
    bpy.types.IMAGE_MT_uvs.remove(ui.draw_menu_entry)
    del bpy.types.WindowManager.skerry_report
    del bpy.types.Scene.skerry
    marks.unregister()
    _unregister_classes()
