"""Judges packed UVs with shapely. It shares no code with the library, and measures in pixels."""

from dataclasses import dataclass

import numpy as np
import shapely

import skerry

TURN_DEGREES = {"NONE": 360, "HALF": 180, "QUARTER": 90}


@dataclass
class Verdict:
    coverage: float
    gap_px: float  # between the nearest two islands; 0 if any touch or overlap
    border_px: float
    warp_px: float  # how far a corner is from "one scale, then an allowed turn and a move"
    scale: float
    shapes: np.ndarray  # one for each island


def island_shapes(points, triangles, islands):
    # The hull of a flat triangle is the line or point that it covers.
    faces = shapely.convex_hull(shapely.multipoints(points[triangles]))
    groups = np.split(faces[np.argsort(islands, kind="stable")], np.cumsum(np.bincount(islands))[:-1])
    return np.array([shapely.union_all(group) for group in groups], dtype=object)


def least_gap(shapes):
    tree = shapely.STRtree(shapes)
    first, second = tree.query(shapes, predicate="intersects")
    if (first != second).any():
        return 0.0
    return float(tree.query_nearest(shapes, exclusive=True, return_distance=True)[1].min(initial=np.inf))


def fit(before, after, islands, step_degrees):
    """The one scale that fits best, and the worst error left when no island may be mirrored."""

    def sums(values):
        return np.bincount(islands, values.real) + 1j * np.bincount(islands, values.imag)

    def centred(points):
        points = points @ [1, 1j]
        return points - (sums(points) / np.bincount(islands))[islands]

    before, after = centred(before), centred(after)
    products = sums(after * before.conj())
    scale = np.abs(products).sum() / (np.abs(before) ** 2).sum()
    degrees = np.angle(products, deg=True)
    if step_degrees:
        allowed = np.arange(0, 360, step_degrees)
        degrees = allowed[np.cos(np.radians(degrees[:, None] - allowed)).argmax(axis=1)]
    return float(scale), float(
        np.abs(after - scale * np.exp(1j * np.radians(degrees))[islands] * before).max()
    )


def judge(old_uv, new_uv, triangles, islands, size=(2048, 2048), step_degrees=90):
    """`islands` numbers the island of each triangle from 0. A step of 0 allows any angle."""
    before, after = (
        np.asarray(uv, np.float32).reshape(-1, 2).astype(float) * size for uv in (old_uv, new_uv)
    )
    triangles = np.reshape(triangles, (-1, 3))
    corners = triangles.ravel()
    shapes = island_shapes(after, triangles, islands)
    scale, warp_px = fit(before[corners], after[corners], np.repeat(islands, 3), step_degrees)
    return Verdict(
        coverage=float(shapely.area(shapes).sum() / np.prod(size)),
        gap_px=least_gap(shapes),
        border_px=float(min(after[corners].min(), (size - after[corners]).min())),
        warp_px=warp_px,
        scale=scale,
        shapes=shapes,
    )


def pack_valid(uv, triangles, **options):
    """Pack at FAST unless told otherwise. Asserts that the layout is valid and its report is true."""
    packed = skerry.pack(uv, triangles, **{"effort": "FAST", **options})
    size = options.get("texture_size", (2048, 2048))
    step = TURN_DEGREES.get(options.get("rotation", "QUARTER"), options.get("rotation_step", 0))
    verdict = judge(uv, packed.uv, triangles, packed.islands, size, step)
    report = packed.report

    assert verdict.gap_px >= options.get("margin_px", 8)
    assert verdict.gap_px > 0 or report["kept_input"]
    assert verdict.border_px >= options.get("border_px", 4)
    assert verdict.warp_px < max(size) * 1e-6
    assert report["islands"] == len(verdict.shapes)
    assert np.isclose(report["scale"], verdict.scale, rtol=1e-4)
    assert abs(report["coverage"] - verdict.coverage) < (2e-3 if report["folded_islands"] else 1e-4)
    if report["islands"] > 1:
        assert abs(report["least_gap_px"] - verdict.gap_px) < max(size) * 1e-6
    return packed, verdict
