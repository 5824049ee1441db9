"""A worker's loop: answers requests, one line of JSON each, until the command closes the pipe or dies."""

import json
import os
import queue
import shutil
import threading
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from skerry._messages import fault

from .errors import FileError, of_os_error

REPLY_MARK = "skerry reply: "  # Blender and its launchers print to the same pipe before we can stop them

Answer = Callable[[dict[str, Any], Callable[[str], None]], dict[str, Any]]


def serve(answer: Answer) -> NoReturn:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what else is printed now goes to the log

    def send(message: dict[str, Any]) -> None:
        print(REPLY_MARK + json.dumps(message, default=str), file=replies, flush=True)

    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    send({})
    while True:
        send(reply(answer, json.loads(requests.get()), lambda stage: send({"stage": stage})))


def reply(answer: Answer, asked: dict[str, Any], on_stage: Callable[[str], None]) -> dict[str, Any]:
    """The answer, or else the `error`."""
    try:
        return answer(asked, on_stage)
    except FileError as error:
        return {"error": error.details}
    except OSError as error:
        return {"error": of_os_error(error)}
    except Exception as error:
        if asked["verbose"]:
            traceback.print_exc()
        return {"error": fault("internal", f"{type(error).__name__}: {error}")}


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """In a thread, so that the command's end is noticed in the middle of a pack too."""
    # Not on descriptor 0: on Windows, loading a library can block while a thread reads that.
    with os.fdopen(os.dup(0), "rb") as lines, open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        for line in lines:
            requests.put(line)
    shutil.rmtree(os.environ["BLENDER_USER_RESOURCES"], ignore_errors=True)
    os._exit(0)
