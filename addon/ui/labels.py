"""Puts a message that names a script's arguments into the words that the panel uses."""

import re

from ..pack.settings import BY_NAME, OPTIONS

_VALUES = {value: label for option in OPTIONS for value, label, _ in option.get("items") or ()}
# Quoted text is a name that the artist gave.
_WORD = re.compile(r""""[^"]*"|(\w+)(?:=(?:'(\w+)'|(\d+)))?""")


def in_panel_words(message: str) -> str:
    worded = _WORD.sub(_worded, message)
    return worded[:1].upper() + worded[1:]


def _worded(found: re.Match[str]) -> str:
    word, choice, number = found.groups()
    if word not in BY_NAME:
        return str(word.title() if _VALUES.get(word) == (word or "").title() else found[0])
    option = BY_NAME[word]
    if choice or number:
        labels = {value: label for value, label, _ in option.get("items") or ()}
        return f"{option['label']} set to {labels.get(choice, choice or number)}"
    return str(option["label"]) if "_" in word else word  # "tiles" and "stacks" are plain words too
