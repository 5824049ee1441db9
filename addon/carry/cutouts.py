"""Keeps a cut-out's edge sharp in a merge. Its alpha is drawn whole, and the new material cuts it."""

from collections.abc import Mapping

from . import formulas
from .formulas import Formula
from .graph import Socket
from .looks import Look


def read(alpha: Socket) -> Formula | None:
    """What rounds to this alpha, if it is cut in one of the ways that glTF's exporter knows."""
    if _operation(alpha) == "ROUND":
        return formulas.number(alpha.node.inputs()[0])
    if _operation(alpha) == "SUBTRACT":
        one, alpha = alpha.node.inputs()
        if one.maker or one.data.default_value != 1 or _operation(alpha) != "LESS_THAN":
            return None
    elif _operation(alpha) != "GREATER_THAN":
        return None
    value, cutoff = map(formulas.number, alpha.node.inputs())
    if cutoff.images or cutoff.tints or not 0 < (at := float(cutoff.compute({})[0])) < 1:
        return None
    return formulas.combined(lambda values: 0.5 + (values - at) * 0.5 / max(at, 1 - at), value)


def _operation(socket: Socket) -> str | None:
    return str(socket.node.data.operation) if socket.maker == "MATH" else None


def uncut(
    alphas: Mapping[Look, Formula], cutouts: Mapping[Look, Formula | None]
) -> dict[Look, Formula] | None:
    """Each material's alpha before its cut, unless none is cut, or rounding would change another."""
    others = [alpha for look, alpha in alphas.items() if cutouts[look] is None]
    if not any(it and it.images for it in cutouts.values()) or any(
        alpha.images or alpha.compute({})[0] not in (0, 1) for alpha in others
    ):
        return None
    return {look: cutouts[look] or alpha for look, alpha in alphas.items()}
