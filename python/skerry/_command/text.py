"""Wording that the console, the warnings and the pictures share."""

from fnmatch import fnmatchcase


def printable(text: str) -> str:
    """Spells out control characters, with which a name could break a line or steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)  # a name may hold brackets
