"""A refusal that is made in Python, with data like the library's own."""

from typing import Any

from skerry import _messages
from skerry._native import PackError


def refusal(kind: str, *sentence: str | _messages.Part, **data: Any) -> PackError:
    return of_message(_messages.fault(kind, *sentence, **data))


def of_message(message: _messages.Message) -> PackError:
    error = PackError(message["text"])
    error.details = message
    return error
