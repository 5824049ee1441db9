"""Makes a worker of a Blender."""

import gc
import importlib
from collections.abc import Callable
from typing import Any, NoReturn

import bpy

from .. import serving
from . import request

_OLDEST_BLENDER = (4, 2)


def serve() -> NoReturn:
    if bpy.app.version < _OLDEST_BLENDER:
        raise RuntimeError(f"Skerry needs Blender 4.2 or later, not {bpy.app.version_string}")
    _set_up()
    serving.serve(_answer)


def _answer(job: dict[str, Any], on_stage: Callable[[str], None]) -> dict[str, Any]:
    reply = request.answer(job, on_stage)
    if job["output"] == job["source"]:
        _let_go_of_files()
    return reply


def _set_up() -> None:
    paths = bpy.context.preferences.filepaths
    paths.use_scripts_auto_execute = False
    paths.save_version = 0
    paths.file_preview_type = "NONE"  # it would go to the user's folder of thumbnails
    bpy.context.preferences.edit.use_global_undo = False
    importlib.import_module("skerry._addon").register()


def _let_go_of_files() -> None:
    """USD keeps a stage's file open, and Windows does not replace an open file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    gc.collect()
