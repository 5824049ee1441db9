#!/usr/bin/env python3
"""Write docs/settings.md from the library's table of options."""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds
from toolbox import ROOT

PAGE = ROOT / "docs" / "settings.md"
_INTRODUCTION = """\
<!-- Written by scripts/docs/write_settings.py from the library's table of options. -->
# Settings

Each setting is a control in the Skerry tab, an argument of `bpy.ops.uv.skerry_pack`, a flag of
`skerry pack` and a keyword of `skerry.pack`. In a script, an argument that is left out takes its default.
"""
_SECTIONS = {
    "main": "Main",
    "shape": "Shapes and boxes",
    "stacks": "Stacks",
    "around": "Packing around",
    "density": "Texel density",
    "tiles": "Tiles and groups",
    "maps": "UV maps",
    "engine": "Game engines",
    "textures": "Textures",
    "advanced": "Advanced",
}


def _number(value: float) -> str:
    return str(int(value)) if value == int(value) else str(value)


def _values(option: dict[str, Any]) -> str:
    if option["kind"] == "enum":
        return "<br>".join(f"`{name}` ({label}): {meaning}" for name, label, meaning in option["items"])
    if option["kind"] == "bool":
        return "`True` or `False`"
    if option["kind"] == "text":
        return "Text"
    span = f"{_number(option['min'])} to {_number(option['max'])}"
    if option["or_zero"]:
        span = f"0, or {span}"
    return {"size": f"two of {span}", "box": f"four of {span}"}.get(option["kind"], span)


def _row(option: dict[str, Any]) -> str:
    default = tuple(option["default"]) if option["kind"] == "size" else option["default"]
    meaning = option["description"].removesuffix(".") + "."
    for name, allowed in option["only_with"].items():
        meaning += f" Only with `{name}` {' or '.join(f'`{value}`' for value in allowed)}."
    if rule := option["not_with"]:
        clauses = (f"`{name}` {' or '.join(f'`{value}`' for value in rule[name])}" for name in rule)
        meaning += f" Not with {' and '.join(clauses)}."
    if not option["library"]:
        meaning += " Not in `skerry.pack`."
    shown = "Empty" if default == "" else f"`{default}`"
    cells = (option["label"], f"`{option['name']}`", shown, _values(option), meaning)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def page(options: list[dict[str, Any]], limits: dict[str, int]) -> str:
    lines = [_INTRODUCTION]
    for section, title in _SECTIONS.items():
        lines += [f"## {title}\n", "| Control | Argument | Default | Values | Meaning |", "|---" * 5 + "|"]
        lines += [_row(option) for option in options if option["section"] == section] + [""]
    lines += [
        "## Limits\n",
        f"One pack takes up to {limits['triangles']:,} triangles in {limits['islands']:,} islands, on a "
        f"texture of up to {limits['texture_px']:,} pixels a side.\nMore is refused.\n",
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    toolbox.continue_in(toolbox.check_python())  # for numpy
    with builds.importable():
        native = importlib.import_module("skerry._native")
        PAGE.write_text(page(native.options(), native.limits()), encoding="utf-8")
    print(PAGE)
