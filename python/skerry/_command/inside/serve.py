"""Answers requests, one line of JSON each, until the command closes the pipe or dies."""

import gc
import importlib
import json
import os
import queue
import shutil
import threading
import traceback
from typing import Any, NoReturn

import bpy

from skerry._messages import fault

from ..errors import FileError, of_os_error
from . import REPLY_MARK, request

_OLDEST_BLENDER = (4, 2)


def serve() -> NoReturn:
    if bpy.app.version < _OLDEST_BLENDER:
        raise RuntimeError(f"Skerry needs Blender 4.2 or later, not {bpy.app.version_string}")
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what Blender prints now goes to the log

    def send(message: dict[str, Any]) -> None:
        print(REPLY_MARK + json.dumps(message, default=str), file=replies, flush=True)

    _set_up()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    send({})
    while True:
        asked = json.loads(requests.get())
        try:
            reply = request.answer(asked, lambda stage: send({"stage": stage}))
            if asked["output"] == asked["source"]:
                _let_go_of_files()
            send(reply)
        except FileError as error:
            send({"error": error.details})
        except OSError as error:
            send({"error": of_os_error(error)})
        except Exception as error:
            traceback.print_exc()
            send({"error": fault("internal", f"{type(error).__name__}: {error}")})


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


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """In a thread, so that the command's end is noticed in the middle of a pack too."""
    # Not on descriptor 0: on Windows, loading a library can block while a thread reads that.
    with os.fdopen(os.dup(0), "rb") as lines, open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        for line in lines:
            requests.put(line)
    shutil.rmtree(os.environ["BLENDER_USER_RESOURCES"], ignore_errors=True)
    os._exit(0)
