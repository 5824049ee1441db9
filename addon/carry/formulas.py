"""Computes what simple nodes make of plain values and of images' texels, as Blender would."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..mesh.attributes import Array
from .graph import Node, Socket

_LUMINANCE = np.array([[0.2126], [0.7152], [0.0722]], np.float32)

_BLENDS: dict[str, Callable[..., Array]] = {
    "MIX": lambda _, b: b,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
}
_OPERATIONS: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": lambda a, b: np.heaviside(b - a, 0),
    "GREATER_THAN": lambda a, b: np.heaviside(a - b, 0),
    "ROUND": lambda a: np.floor(a + 0.5),
}
_VECTOR_OPERATIONS = {
    name: _OPERATIONS[name] for name in ("ADD", "SUBTRACT", "MULTIPLY", "MULTIPLY_ADD", "MINIMUM", "MAXIMUM")
} | {"SCALE": np.multiply}
_RAMP_STEPS = 256  # as in Cycles' table


@dataclass(frozen=True)
class Formula:
    """`compute` takes the linear RGBA of each of the image nodes. Its last axis has 1 or 3 entries."""

    images: tuple[Node, ...]
    compute: Callable[[Mapping[Node, Array]], Array]
    tints: tuple[Node, ...] = ()  # the nodes for vertex colours, which it takes to be white


def constant(value: Any) -> Formula:
    array = np.array(value, np.float32).reshape(-1)[:3]
    return Formula((), lambda _: array)


def combined(function: Callable[..., Array], *parts: Formula) -> Formula:
    images = tuple(dict.fromkeys(node for part in parts for node in part.images))
    tints = tuple(node for part in parts for node in part.tints)
    return Formula(images, lambda texels: function(*(part.compute(texels) for part in parts)), tints)


def colour(values: Array) -> Array:
    return np.broadcast_to(values, (*values.shape[:-1], 3))


def number(socket: Socket) -> Formula:
    """For an input that takes one value."""

    def convert(values: Array) -> Array:
        if values.shape[-1] == 1:
            return values
        return values.mean(-1, keepdims=True) if socket.data.type == "VECTOR" else values @ _LUMINANCE

    return combined(convert, read(socket))


def read(socket: Socket) -> Formula:
    node, kind = socket.node, socket.maker
    if node.is_animated():
        raise node.refused("is animated")
    if kind in {None, "VALUE", "RGB"}:
        return constant(socket.data.default_value)
    if kind == "VERTEX_COLOR":
        return replace(constant(1), tints=(node,))
    if kind == "TEX_IMAGE":
        channels = slice(3, 4) if socket.data.name == "Alpha" else slice(3)
        return Formula((node,), lambda texels: texels[node][..., channels])

    inputs, is_rgb = node.inputs(), getattr(node.data, "mode", "RGB") == "RGB"
    if kind in {"SEPARATE_COLOR", "SEPXYZ"} and is_rgb:
        index = list(node.data.outputs).index(socket.data)
        return combined(lambda values: colour(values)[..., index : index + 1], read(inputs[0]))
    if kind in {"COMBINE_COLOR", "COMBXYZ"} and is_rgb:
        return combined(lambda *parts: np.concatenate(np.broadcast_arrays(*parts), -1), *map(number, inputs))
    if kind == "RGBTOBW":
        return number(inputs[0])
    if kind == "INVERT":
        return combined(lambda share, a: a + share * (1 - 2 * a), number(inputs[0]), read(inputs[1]))
    if kind == "MATH" and node.data.operation in _OPERATIONS:
        return _clamped(combined(_OPERATIONS[node.data.operation], *map(number, inputs)), node.data.use_clamp)
    if kind == "VECT_MATH" and node.data.operation in _VECTOR_OPERATIONS:
        parts = [
            number(it) if nth and node.data.operation == "SCALE" else read(it)
            for nth, it in enumerate(inputs)
        ]
        return combined(colour, combined(_VECTOR_OPERATIONS[node.data.operation], *parts))
    if kind == "MAP_RANGE" and (node.data.data_type, node.data.interpolation_type) == ("FLOAT", "LINEAR"):
        return combined(partial(_map_range, node.data.clamp), *map(number, inputs))
    if kind == "VALTORGB":
        return _ramp(node.data.color_ramp, socket.data.name == "Alpha", number(inputs[0]))
    if kind in {"MIX", "MIX_RGB"} and (mixed := _mixed(node, inputs)):
        return mixed
    raise node.refused("is not an image, a plain value or simple arithmetic")


def _clamped(formula: Formula, clamp: bool) -> Formula:
    return combined(lambda values: values.clip(0, 1), formula) if clamp else formula


def _map_range(clamp: bool, value: Array, low: Array, high: Array, new_low: Array, new_high: Array) -> Array:
    share = (value - low) / np.where(high == low, np.inf, high - low)
    return np.asarray(new_low + (share.clip(0, 1) if clamp else share) * (new_high - new_low))


def _ramp(ramp: Any, gives_alpha: bool, place: Formula) -> Formula:
    stops = np.linspace(0, 1, _RAMP_STEPS + 1)
    table = np.array([ramp.evaluate(stop) for stop in stops]).T[slice(3, 4) if gives_alpha else slice(3)]
    return combined(lambda values: np.concatenate([np.interp(values, stops, it) for it in table], -1), place)


def _mixed(node: Node, inputs: list[Socket]) -> Formula | None:
    data, is_legacy = node.data, node.type == "MIX_RGB"
    kind = "RGBA" if is_legacy else data.data_type
    blend = _BLENDS.get(data.blend_type if kind == "RGBA" else "MIX")
    if blend is None or kind not in {"RGBA", "FLOAT"}:
        return None
    share = _clamped(number(inputs[0]), is_legacy or data.clamp_factor)
    ends = map(read if kind == "RGBA" else number, inputs[1:])
    mixed = combined(lambda share, a, b: a + share * (blend(a, b) - a), share, *ends)
    return _clamped(mixed, kind == "RGBA" and (data.use_clamp if is_legacy else data.clamp_result))


def fixed(socket: Socket) -> list[float]:
    """The three numbers of a vector that is the same everywhere."""
    formula = read(socket)
    if varying := formula.images + formula.tints:
        raise varying[0].refused("is not a plain value")
    return [float(value) for value in colour(formula.compute({}))]
