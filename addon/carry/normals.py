"""Finds the images that feed a Normal Map node, and whether their green is flipped on the way."""

import numpy as np

from ..mesh.attributes import Array
from . import formulas
from .graph import Node, Socket

_PROBES = np.array([(0.1, 0.3, 0.9, 1), (0.8, 0.6, 0.7, 1), (0.45, 0.95, 0.55, 1)], np.float32)
_CLOSE = 0.01  # curves are set by hand
_UNKNOWN = "changes a normal map in some other way than by flipping its green"


def images(normal_map: Node) -> dict[Node, bool]:
    is_directx = getattr(normal_map.data, "convention", "OPENGL") == "DIRECTX"  # new in Blender 5
    return _traced(normal_map.input("Color"), is_directx)


def _traced(socket: Socket, flipped: bool) -> dict[Node, bool]:
    node = socket.node
    if socket.maker is None:
        if not np.allclose(formulas.fixed(socket)[:2], 0.5, atol=_CLOSE):
            raise node.refused("tilts normals along the UVs by a plain colour")
        return {}
    if socket.maker in {"MIX", "MIX_RGB"} and node.data.blend_type == "MIX":
        _, first, second = node.inputs()
        return _traced(first, flipped) | _traced(second, flipped)
    if socket.maker == "CURVE_RGB" and formulas.fixed(node.inputs()[0])[0] == 1:
        return _traced(node.inputs()[1], flipped != _flips(node, _through_curves(node)))
    formula = formulas.read(socket)
    if len(formula.images) != 1 or formula.tints:
        raise node.refused(_UNKNOWN)
    (image,) = formula.images
    return {image: flipped != _flips(node, formula.compute({image: _PROBES}))}


def _through_curves(node: Node) -> Array:
    mapping = node.data.mapping
    mapping.initialize()
    *channels, overall = mapping.curves
    return np.array(
        [
            [mapping.evaluate(curve, mapping.evaluate(overall, value)) for curve, value in pairs]
            for pairs in (zip(channels, probe, strict=False) for probe in _PROBES.tolist())
        ]
    )


def _flips(node: Node, results: Array) -> bool:
    """By what the node made of the probes."""
    plain = _PROBES[:, :3]
    for flips, expected in ((False, plain), (True, plain * (1, -1, 1) + (0, 1, 0))):
        if np.allclose(results, expected, atol=_CLOSE):
            return flips
    raise node.refused(_UNKNOWN)
