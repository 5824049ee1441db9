"""Explains a weight that will not do what it seems to. It is measured against the other islands."""

import numpy as np

from ..mesh import reading
from ..mesh.attributes import Array
from ..mesh.reading import Source
from . import storage

_ODD = 1.25  # as in a check


def relative_density(chosen: list[tuple[Source, Array]]) -> float | None:
    """Of some faces of each mesh, over that of the other unweighted ones."""
    areas = np.zeros((2, 2))  # of the chosen and of the rest: in UV, and in the world
    for source, faces in chosen:
        mesh, weights = reading.geometry(source), storage.weights(source)
        triangles = mesh["triangles"].reshape(-1, 3)
        points = mesh["positions"].reshape(-1, 3) @ np.array(source.target.objects[0].matrix_world)[:3, :3].T
        corners = (
            np.pad(mesh["uv"].reshape(-1, 2), ((0, 0), (0, 1)))[triangles],
            points[mesh["vertices"][triangles]],
        )
        each = np.array(
            [np.linalg.norm(np.cross(it[:, 1] - it[:, 0], it[:, 2] - it[:, 0]), axis=1) for it in corners]
        )
        rest = ~faces if weights is None else ~faces & (weights == 1)
        areas += [each[:, flags[mesh["faces"]]].sum(axis=1) for flags in (faces, rest)]
    if not (np.isfinite(areas).all() and areas.all()):
        return None
    return float(np.sqrt(areas[0, 0] / areas[0, 1] / (areas[1, 0] / areas[1, 1])))


def explanation(weight: float, density: float | None) -> str | None:
    """`density` is as `relative_density` gives it."""
    if density is None or weight == 1 or 1 / _ODD <= density <= _ODD:
        return None
    now = f"A weight counts from the other islands' texel density, and these have {density:.3g} times that."
    if density < weight < 1:
        return f"{now} One below 1 never enlarges, so they keep their size."
    return f"{now} At {weight:g}, a pack makes them {weight / density:.3g} times their present size."
