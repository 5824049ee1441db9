"""The Pack operator."""

from typing import Any

import bpy

from skerry import PackError

from . import packing, reports, settings


class UV_OT_skerry_pack(bpy.types.Operator):
    """Pack the selected UV islands by shape, with margins exact in pixels"""

    bl_idname = "uv.skerry_pack"
    bl_label = "Pack with Skerry"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Skerry packs in Object Mode, or in a mesh's Edit Mode")
        return context.mode in {"OBJECT", "EDIT_MESH"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        """Buttons, menus and shortcuts come this way, and take the panel's settings."""
        stored = context.scene.skerry
        for option in settings.OPTIONS:
            name = option["name"]
            if settings.applies(option, stored) and not self.properties.is_property_set(name):
                setattr(self, name, getattr(stored, name))
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        warnings: list[str] = []
        try:
            report = packing.pack(context, settings.values(self), warnings)
        except PackError as error:
            reports.store(context, reports.refusal(str(error), warnings))
            for warning in warnings:
                self.report({"WARNING"}, warning)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        reports.store(context, report)
        self._announce(report)
        return {"FINISHED"}

    def _announce(self, report: dict[str, Any]) -> None:
        for problem in reports.problems(report):
            self.report({"WARNING"}, problem)
        self.report({"INFO"}, reports.summary(report))  # the status bar shows the last

    def draw(self, _context: bpy.types.Context) -> None:
        settings.draw(self.layout, self, "main")
        header, body = self.layout.panel("skerry_advanced", default_closed=True)
        header.label(text="Advanced")
        if body:
            settings.draw(body, self, "advanced")


settings.add_properties(UV_OT_skerry_pack, stored=False)
