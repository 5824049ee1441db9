"""Blender properties and their controls, all made from the library's table of options."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from skerry import _native

Option = Mapping[str, Any]

OPTIONS: Sequence[Option] = _native.options()
_LARGEST_INT = 2**31 - 1  # Blender's integer properties are 32 bits, signed


def _snapper(name: str, least: float) -> Callable[[Any, Any], None]:
    """A control has one range, so a value between 0 and the least allowed is raised to that."""

    def snap(holder: Any, _context: Any) -> None:
        if 0 < getattr(holder, name) < np.float32(least):
            setattr(holder, name, least)

    return snap


def _property(option: Option, *, stored: bool) -> Any:
    common = {
        "name": option["label"],
        "description": option["description"].removesuffix("."),  # Blender adds the full stop
        "default": option["default"],
        # Without SKIP_SAVE, an omitted argument would take the last value used.
        "options": set() if stored else {"SKIP_SAVE"},
    }
    kind = option["kind"]
    if kind == "bool":
        return bpy.props.BoolProperty(**common)
    if kind == "text":
        subtype = "DIR_PATH" if option["name"].endswith("_directory") else "NONE"
        return bpy.props.StringProperty(subtype=subtype, **common)
    if kind == "enum":
        # A .blend file stores the number. The table only ever appends, so numbers are stable.
        items = [(*item, number) for number, item in enumerate(option["items"])]
        return bpy.props.EnumProperty(items=items, **common)

    # Blender clamps to hard limits in silence. A script's arguments get soft ones, so that a
    # value out of range reaches the library and is refused by name.
    low, high = ("min", "max") if stored else ("soft_min", "soft_max")
    common |= {low: 0 if option["or_zero"] else option["min"], high: min(option["max"], _LARGEST_INT)}
    if stored and option["or_zero"]:
        common["update"] = _snapper(option["name"], option["min"])
    if kind == "size":
        return bpy.props.IntVectorProperty(size=2, subtype="XYZ", **common)
    if kind == "box":
        return bpy.props.FloatVectorProperty(size=4, **common)
    if option["name"].endswith("_px"):
        common["subtype"] = "PIXEL"
    if kind == "float":
        return bpy.props.FloatProperty(**common)
    return bpy.props.IntProperty(**common)


def add_properties(cls: type, *, stored: bool) -> None:
    """Give a class one property per option, as scene settings or as operator arguments."""
    cls.__annotations__ = {option["name"]: _property(option, stored=stored) for option in OPTIONS}


class SkerrySettings(bpy.types.PropertyGroup):
    """The panel's settings, saved with the scene."""


add_properties(SkerrySettings, stored=True)


def applies(option: Option, holder: Any) -> bool:
    return all(str(getattr(holder, name)) in allowed for name, allowed in option["only_with"].items())


def shown(holder: Any, section: str) -> list[str]:
    """The names of one section's options that apply at present."""
    return [option["name"] for option in OPTIONS if option["section"] == section and applies(option, holder)]


def values(holder: Any) -> dict[str, Any]:
    """The options that an operator or the scene's settings hold, as plain values."""
    return {option["name"]: _plain(option, getattr(holder, option["name"])) for option in OPTIONS}


def _plain(option: Option, value: Any) -> Any:
    if option["kind"] == "size":
        return tuple(value)
    if option["kind"] == "box":
        return tuple(map(_as_typed, value))
    return _as_typed(value) if option["kind"] == "float" else value


def _as_typed(value: float) -> float:
    """Blender holds 0.1 as a float32. Its shortest decimal gives the same layout as `skerry.pack`."""
    return float(str(np.float32(value)))


def draw(layout: Any, holder: Any, section: str) -> None:
    """Draw the controls of one section that apply at present."""
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    for name in shown(holder, section):
        column.prop(holder, name)
