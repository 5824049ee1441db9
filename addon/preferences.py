"""Settings that belong to the machine, not to a scene. None of them changes a layout."""

import functools
import logging
from typing import Any, NamedTuple

import bpy

from skerry import PackError, _native

from . import version
from .ui.text import draw_sentence

_MOST_THREADS = 1024  # as Blender allows for rendering

_logger = logging.getLogger("skerry")
_console = logging.StreamHandler()
_console.setFormatter(logging.Formatter("Skerry: %(message)s"))


class _Gpu(NamedTuple):
    found: bool
    text: str


@functools.cache
def _gpu() -> _Gpu:
    try:
        return _Gpu(True, f"GPU: {_native.gpu_name()}")
    except PackError as error:
        return _Gpu(False, f"No GPU was found: {error}. Skerry packs on the CPU, with the same result.")


def _set_threads(chosen: Any, _context: Any = None) -> None:
    _native.set_threads(chosen.threads)


def _set_log_level(chosen: Any, _context: Any = None) -> None:
    if chosen.log_level == "WARNING":
        _restore_logging()  # Python prints warnings as it is
    else:
        _logger.setLevel(chosen.log_level)
        _logger.addHandler(_console)


def _restore_logging() -> None:
    if _console in _logger.handlers:
        _logger.removeHandler(_console)
        _logger.setLevel(logging.NOTSET)


class SkerryPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    __annotations__ = {
        "device": bpy.props.EnumProperty(
            name="Device",
            description="Where packs run while their own Device is Auto. Choose CPU to spare the GPU",
            items=[
                ("AUTO", "Auto", "Use whichever is quicker for each part of the search", 0),
                ("CPU", "CPU", "Leave the GPU to other work", 1),
                ("CUDA", "CUDA", "Always use the NVIDIA GPU, if one was found", 2),
            ],
        ),
        "threads": bpy.props.IntProperty(
            name="Threads",
            description="How many CPU threads a pack uses. 0 takes all. Lower it to spare some cores",
            min=0,
            max=_MOST_THREADS,
            update=_set_threads,
        ),
        "log_level": bpy.props.EnumProperty(
            name="Log Level",
            description="How much Skerry prints to the system console. Raise it to report a fault",
            items=[
                ("ERROR", "Errors", "Print only errors", 0),
                ("WARNING", "Warnings", "Also print what went wrong without ending the pack", 1),
                ("INFO", "Info", "Also print each pack's result, and why a GPU was not used", 2),
                ("DEBUG", "Debug", "Also print each stage of the search, with its time", 3),
            ],
            default="WARNING",
            update=_set_log_level,
        ),
    }

    def draw(self, context: bpy.types.Context) -> None:
        if problem := version.mismatch():
            draw_sentence(self.layout, context, problem, "ERROR")
            return
        draw_sentence(self.layout, context, _gpu().text, "CHECKMARK" if _gpu().found else "INFO")
        self.layout.use_property_split = True
        self.layout.row().prop(self, "device", expand=True)
        self.layout.prop(self, "threads")
        self.layout.prop(self, "log_level")


def _chosen() -> Any:
    """None where the add-on was registered by a script, or its library is an older one."""
    entry = bpy.context.preferences.addons.get(__package__)
    return entry.preferences if entry and not version.mismatch() else None


def steered(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with a device of AUTO replaced by the preferred one."""
    chosen = _chosen()
    if not chosen:
        return options
    _set_threads(chosen)  # reverting the preferences calls no `update`
    if options["device"] != "AUTO" or (chosen.device == "CUDA" and not _gpu().found):
        return options
    return options | {"device": chosen.device}


def register() -> None:
    bpy.utils.register_class(SkerryPreferences)
    if chosen := _chosen():
        _set_threads(chosen)
        _set_log_level(chosen)


def unregister() -> None:
    _restore_logging()
    bpy.utils.unregister_class(SkerryPreferences)
