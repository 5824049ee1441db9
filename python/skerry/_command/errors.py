"""The two ways in which the command gives up. Each message is one sentence for the user."""

from typing import Any

from skerry._messages import Message, Part, fault


class CommandError(Exception):
    """No file can be done."""


class FileError(Exception):
    """One file cannot be done, and the rest go on."""

    def __init__(self, *sentence: str | Part, **data: Any) -> None:
        self.details: Message = fault("file", *sentence, **data)
        super().__init__(self.details["text"])


def of_os_error(error: OSError) -> Message:
    cause = error.strerror or str(error)
    return fault("file", f"{cause}: {error.filename}" if error.filename else cause)
