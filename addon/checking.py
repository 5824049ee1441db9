"""The Check operator, which judges any layout and changes no UV."""

import time
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from skerry import PackError, _native

from . import controls, groups, production, reading, reports, selection, settings, targets, textures
from .reports import Report
from .targets import Target
from .version import mismatch, require_matching_library


class UV_OT_skerry_check(bpy.types.Operator):
    """Find overlaps, short gaps and other faults in the UVs of the chosen meshes, and select them"""

    bl_idname = "uv.skerry_check"
    bl_label = "Check with Skerry"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Skerry checks in Object Mode, or in a mesh's Edit Mode")
        return context.mode in {"OBJECT", "EDIT_MESH"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        """Buttons, menus and shortcuts come this way, and take the panel's settings."""
        is_map_given = self.properties.is_property_set("source_uv_map")
        settings.take_from_panel(self, context)
        if not (is_map_given or mismatch()):
            self.source_uv_map = settings.present_map(context)
        return self.execute(context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        warnings: list[str] = []
        try:
            report = check(context, settings.given_values(self), warnings)
        except PackError as error:
            reports.store(context, reports.refusal(str(error), warnings))
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        reports.store(context, report)
        # An error would raise in a script, and a fault is a finding like any other.
        for problem in reports.problems(report):
            self.report({"WARNING"}, problem)
        self.report({"INFO"}, _summary(report))  # the status bar shows the last
        return {"FINISHED"}

    def draw(self, _context: bpy.types.Context) -> None:
        column = controls.column(self.layout)
        for option in settings.OPTIONS:
            if option["name"] in _NAMES and settings.applies(option, self):
                controls.draw(column, self, option["name"])


# Until Blender restarts after an update, the library in memory may be one that has no Check.
_NAMES = [] if mismatch() else _native.check_options()
settings.add_properties(UV_OT_skerry_check, stored=False, names=_NAMES)


def check(context: bpy.types.Context, asked: dict[str, Any], warnings: list[str]) -> Report:
    """Judges every face of the chosen meshes. Raises `PackError` only for settings, or past a limit."""
    started = time.perf_counter()
    require_matching_library()
    options = {option["name"]: option["default"] for option in settings.OPTIONS} | asked
    found, faults = _targets(context, options["source_uv_map"])
    with reading.opened(context, found) as opened:
        sources = [replace(source, selected=np.ones_like(source.selected)) for source in opened]
        if not groups.are_texture_sets(options):
            first = context.active_object and context.active_object.active_material
            materials = reading.selected_materials(sources, first.session_uid if first else None)
            images = textures.active_images(materials)
            options["texture_size"], _ = textures.resolve_size(options["texture_size"], images, warnings)
        meshes = production.library_meshes(context.scene, sources, options, warnings)
    known = {option["name"]: options[option["name"]] for option in settings.OPTIONS if option["library"]}
    result = _native.check_meshes(meshes, known)

    culprits = {
        target.mesh: np.unique(mesh["faces"][np.frombuffer(marks, np.bool_)])
        for target, mesh, marks in zip(found, meshes, result["culprits"], strict=True)
        if target.mesh.is_editable
    }
    # A clean layout keeps its selection, so that Pack can be pressed again.
    if culprit_faces := sum(faces.size for faces in culprits.values()):
        selection.select_only(context, culprits)
    report = result["report"]
    return report | {
        "faults": faults + report["faults"],
        "warnings": report["warnings"] + warnings,
        "culprit_faces": culprit_faces,
        "uv_map": options["source_uv_map"] or None,
        "seconds": time.perf_counter() - started,
    }


def _targets(context: bpy.types.Context, uv_map: str) -> tuple[list[Target], list[str]]:
    """The meshes that have the UV map, linked ones too, and a fault for each of the others."""
    chosen = targets.of_objects(targets.chosen(context), uv_map)
    found = [target for target in chosen if target.uv_map in target.mesh.uv_layers]
    targets.require_within_limit(found)
    named = f' named "{uv_map}"' if uv_map else ""
    faults = [
        f'"{target.name}" has no UV map{named}'
        for target in chosen
        if target.uv_map not in target.mesh.uv_layers
    ]
    return found, faults if chosen else ["Nothing to check: select a mesh that has faces"]


def _summary(report: Report) -> str:
    counts = {"fault": len(report["faults"]), "warning": len(report["warnings"]), "island": report["islands"]}
    found = ", ".join(reports.count(number, noun) for noun, number in counts.items())
    return f"{found}, {report['coverage']:.1%} coverage"


register, unregister = bpy.utils.register_classes_factory((UV_OT_skerry_check,))
