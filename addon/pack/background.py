"""The one search that may run in the background, from reading the meshes to writing them."""

import time
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from skerry import PackError, _native
from skerry._messages import Message

from .. import handlers
from ..mesh.attributes import Array
from . import pipeline
from .reports import Report

# How often the search is looked at. Stop waits this long at most.
_POLL_SECONDS = 0.03
# Between two previews. Each makes Blender draw the whole UV editor again.
_PREVIEW_SECONDS = 0.2
# Where that is slow, the next preview waits this many times as long as the last one took.
_PREVIEW_RESTS = 8
# Beyond this, previews are only outlined, since filling them would stall the window, and the bar
# gets a turn to say that the UVs are being written.
_QUICK_TRIANGLES = 100_000
# How long closing Blender waits for stopped threads, which may be inside the GPU's driver.
_WIND_DOWN_SECONDS = 2.0


@dataclass(eq=False)
class Preview:
    """The best layout so far. `lines` and `triangles` are the UVs of their corners."""

    coverage: float
    tiles: list[int]
    lines: Array
    triangles: Array


running: "BackgroundPack | None" = None
_winding_down: "list[_native.Search]" = []


class BackgroundPack:
    """Is `running` until it is closed. Nothing in the scene changes before `commit`."""

    def __init__(
        self, context: bpy.types.Context, options: dict[str, Any], warnings: list[Message], *, endless: bool
    ) -> None:
        global running
        self.endless = endless
        self.share = 0.0
        self.preview: Preview | None = None
        self.is_over = False  # it has ended or was stopped, and is to be written
        self.cancelled: str | None = None  # why nothing is to be written
        self.waits_for: str | None = None  # why it cannot be written yet
        self.warnings = warnings
        self._prepared = pipeline.prepare(context, options, warnings)
        searched = _with_present_stacks(self._prepared) if endless else self._prepared.options
        self._native = _native.Search(self._prepared.meshes, searched, endless=endless)
        self._triangles = sum(mesh["triangles"].size for mesh in self._prepared.meshes) // 3
        carries = options["carry_textures"] or options["merge_materials"]
        self._writing = "Carrying the textures" if carries else "Writing the UVs"
        self._is_slow_to_write = carries or self._triangles > _QUICK_TRIANGLES
        self._previewed_layouts, self._next_preview = 0, 0.0
        self._drawing_since: float | None = None
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        running = self

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._prepared.started

    def stop(self) -> None:
        self._native.stop()
        self.is_over = True
        self.waits_for = self.waits_for or self._writing

    def cancel(self, reason: str = "Cancelled") -> None:
        self._native.stop()
        self.cancelled = reason

    def update(self, context: bpy.types.Context) -> None:
        progress = self._native.poll()
        self.share = max(self.share, progress["share"])
        self.is_over |= progress["ended"]
        if self.is_over:
            self.waits_for = self._obstacle(context)
            if self._is_slow_to_write and not self.waits_for:
                self.waits_for, self._is_slow_to_write = self._writing, False
        elif self._drawing_since is not None:
            rest = _PREVIEW_RESTS * (self.seconds - self._drawing_since - _POLL_SECONDS)
            self._next_preview, self._drawing_since = self.seconds + max(rest, _PREVIEW_SECONDS), None
        elif progress["layouts"] > self._previewed_layouts and self.seconds >= self._next_preview:
            self._previewed_layouts, self._drawing_since = progress["layouts"], self.seconds
            if (best := self._best()) and best["outlines"]:
                self.preview = _preview(self._prepared.meshes, best, self._triangles <= _QUICK_TRIANGLES)

    def commit(self, context: bpy.types.Context) -> Report | None:
        """Writes the best layout, if there is one yet. `PackError` means that nothing was written."""
        best = self._best()
        return pipeline.commit(context, self._prepared, best, self.warnings) if best else None

    def close(self) -> None:
        global running
        if running is self:
            running = None
            self.preview = None
            self._native.stop()
            _winding_down.append(self._native)
            if not bpy.app.timers.is_registered(_free_ended):
                bpy.app.timers.register(_free_ended, persistent=True)
            bpy.context.window_manager.event_timer_remove(self._timer)

    def _best(self) -> "_native.BestLayout | None":
        try:
            return self._native.best()
        except PackError as error:
            raise self._prepared.explained(error) from None

    def _obstacle(self, context: bpy.types.Context) -> str | None:
        # Blender's own tools, such as Move and Knife, hold pointers into the mesh while they run.
        for window in context.window_manager.windows:
            for operator in window.modal_operators:
                if operator and not bpy.types.Operator.bl_rna_get_subclass_py(operator.bl_idname):
                    return f"Waiting for {operator.name}"
        # In any other mode, the undo step would not hold the meshes.
        edited = {mesh.session_uid for mesh in bpy.data.meshes if mesh.is_editmode}
        if context.mode != "OBJECT" and any(mark.mesh not in edited for mark in self._prepared.bookmarks):
            return "Waiting for Object Mode"
        return None


def _with_present_stacks(prepared: pipeline.Prepared) -> dict[str, Any]:
    """Similar would lay its stacks anew, each a little otherwise, and so lose the layout to improve."""
    options = prepared.options
    if options["stacks"] == "SIMILAR":
        present = _native.check_meshes(prepared.meshes, options)["report"]
        if present["stacks"] and not present["counts"]["overlapping_islands"]:
            return options | {"stacks": "OVERLAPPING"}
    return options


def _free_ended() -> float | None:
    """A timer, which runs again until all have ended."""
    _winding_down[:] = [each for each in _winding_down if not each.wait(0)]
    return _WIND_DOWN_SECONDS if _winding_down else None


def _preview(meshes: list[dict[str, Any]], best: "_native.BestLayout", is_filled: bool) -> Preview:
    filled = [np.empty((0, 2), np.float32)]
    if is_filled:
        for mesh, uv, islands in zip(meshes, best["uv"], best["islands"], strict=True):
            corners = mesh["triangles"].reshape(-1, 3)[np.frombuffer(islands, np.int32) >= 0]
            filled.append(np.frombuffer(uv, np.float32).reshape(-1, 2)[corners.ravel()])
    lines = np.frombuffer(best["outlines"], np.float32).reshape(-1, 2)
    return Preview(best["report"]["coverage"], best["report"]["tiles"], lines, np.concatenate(filled))


def _on_undo(*_: object) -> None:
    if running:
        running.cancel("Cancelled by undo")


def _on_load(*_: object) -> None:
    if running:
        running.cancel()
        running.close()


_HANDLERS = (("undo_pre", _on_undo), ("redo_pre", _on_undo), ("load_pre", _on_load))


def register() -> None:
    handlers.add(_HANDLERS)


def unregister() -> None:
    """Blender calls this when it quits, too. It drops a running operator without telling it."""
    handlers.remove(_HANDLERS)
    _on_load()
    if bpy.app.timers.is_registered(_free_ended):
        bpy.app.timers.unregister(_free_ended)
    while _winding_down:
        _winding_down.pop().wait(_WIND_DOWN_SECONDS)
