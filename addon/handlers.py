"""Adds functions to Blender's lists of handlers, and takes them off again."""

from collections.abc import Callable, Iterable

import bpy

Handlers = Iterable[tuple[str, Callable[..., None]]]  # each with the name of its event


def add(handlers: Handlers) -> None:
    """They stay when another file is opened."""
    for event, handler in handlers:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))


def remove(handlers: Handlers) -> None:
    for event, handler in handlers:
        getattr(bpy.app.handlers, event).remove(handler)
