"""Adds the way out that depends on the output's format to the warning of stale textures."""

import itertools
from typing import Any

from skerry._messages import Message, setting, warning


def advised(
    message: Message, options: dict[str, Any], taken: set[str], output_holds_many_maps: bool
) -> Message:
    """`taken` has the names of the model's UV maps."""
    if message["kind"] != "stale_textures" or options.get("target_uv_map"):
        return message
    names = itertools.chain(["Lightmap"], (f"Lightmap{number}" for number in itertools.count(2)))
    name = next(each for each in names if each not in taken)
    longer = warning(
        message["kind"],
        *message["parts"],
        " To leave their map as it is, pack into a second one with ",
        setting("target_uv_map", name, f"target_uv_map={name!r}"),
        "." if output_holds_many_maps else " and another format for OUT.",
        remedies=message["remedies"] + [{"target_uv_map": name}] * output_holds_many_maps,
    )
    return message | {"text": longer["text"], "parts": longer["parts"], "remedies": longer["remedies"]}
