"""Warnings, faults and refusals as data, in the shape that the Rust library gives them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict

_NAMES_SHOWN = 5  # a longer list would bury the rest of a message


class Part(TypedDict):
    """A stretch of a sentence. The forms are those of the Rust `Sentence`."""

    text: str
    form: Literal["text", "examples", "name", "value", "setting", "order"]
    option: str | None
    value: Any


class Place(TypedDict):
    object: str
    face: int | None


class Message(TypedDict):
    kind: str
    is_fault: bool
    text: str
    islands: list[int]
    places: list[Place]
    figures: dict[str, Any]
    remedies: list[dict[str, Any]]
    parts: list[Part]


def listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN} more"


def named(option: str, text: str) -> Part:
    """An option's name. In each part, `text` is what a script sees."""
    return {"text": text, "form": "name", "option": option, "value": None}


def setting(option: str, value: Any, text: str) -> Part:
    return {"text": text, "form": "setting", "option": option, "value": value}


def order(option: str, value: Any, text: str) -> Part:
    """A setting with its verb, such as "Set Stacks to Keep"."""
    return {"text": text, "form": "order", "option": option, "value": value}


def warning(
    kind: str,
    *sentence: str | Part,
    objects: Iterable[str] = (),
    figures: Mapping[str, Any] = {},
    remedies: Iterable[dict[str, Any]] = (),
) -> Message:
    parts: list[Part] = [
        {"text": part, "form": "text", "option": None, "value": None} if isinstance(part, str) else part
        for part in sentence
    ]
    return {
        "kind": kind,
        "is_fault": False,
        "text": "".join(part["text"] for part in parts),
        "islands": [],
        "places": [{"object": each, "face": None} for each in objects],
        "figures": dict(figures),
        "remedies": list(remedies),
        "parts": parts,
    }


def fault(kind: str, *sentence: str | Part, **data: Any) -> Message:
    """`data` is as for a warning."""
    return warning(kind, *sentence, **data) | {"is_fault": True}


def followed_by(message: Message, text: str) -> Message:
    longer = warning(message["kind"], *message["parts"], text)
    return message | {"text": longer["text"], "parts": longer["parts"]}


def of_error(error: Exception) -> Message:
    """Its `details`. An error that has none names no setting, and is only its sentence."""
    return getattr(error, "details", None) or fault("refused", str(error))


def report_keys(messages: Iterable[Message]) -> dict[str, Any]:
    """What a report holds of them: the sentences, and the data in the same order."""
    ordered = sorted(messages, key=lambda message: not message["is_fault"])
    return {
        "faults": [message["text"] for message in ordered if message["is_fault"]],
        "warnings": [message["text"] for message in ordered if not message["is_fault"]],
        "messages": ordered,
    }


def worded(message: Message, reword: Callable[[Part], str], *, examples: bool = True) -> str:
    """The sentence, with a host's own words for each part that names an option."""
    parts = (part for part in message["parts"] if examples or part["form"] != "examples")
    return "".join(reword(part) if part["option"] else part["text"] for part in parts)
