"""xatlas, held to the same task as the others. measure_packers.py's docstring explains how."""

import math

import numpy as np
import xatlas

from .contract import Packed, Task
from .cost import cost_of
from .layout import Layout, row_numbers

_DENSITY_TOLERANCE = 1.002  # 0.4% of the coverage; halving it costs one more pack
_LEAST_DENSITY = 1 / 32  # of the density that would cover the whole texture


class _Charts:
    """A layout's islands as xatlas takes them."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.corner_points = row_numbers(layout.corner_islands, layout.uv)
        self.triangles = self.corner_points[layout.triangles].astype(np.uint32)
        # As materials, the islands keep xatlas from joining those that share a UV.
        self.triangle_islands = layout.corner_islands[layout.triangles[:, 0]].astype(np.uint32)
        self.points = np.empty((self.corner_points.max() + 1, 2), np.float32)
        self.points[self.corner_points] = layout.uv
        low, high = np.full((2, layout.island_count, 2), np.inf) * [[[1]], [[-1]]]
        np.minimum.at(low, layout.corner_islands, layout.uv)
        np.maximum.at(high, layout.corner_islands, layout.uv)
        self.longest_side = float((high - low).max())

    def pack(self, task: Task, density: float, brute_force: bool) -> Packed | None:
        """At `density` pixels per UV unit, or None if one atlas does not hold everything."""
        options = xatlas.PackOptions()
        options.resolution = task.texture_px - 2 * task.border_px  # it leaves no border itself
        options.texels_per_unit = 1
        options.padding = task.border_px  # on each of two neighbours
        options.bilinear = False  # which would pad again
        options.bruteForce = brute_force
        options.rotate_charts = task.rotation in {"QUARTER", "ANY"}
        options.rotate_charts_to_axis = task.rotation == "ANY"
        atlas = xatlas.Atlas()

        def generate() -> None:
            # In pixels already, since xatlas drops faces below an absolute area.
            atlas.add_uv_mesh(
                self.points * np.float32(density), self.triangles, self.triangle_islands[:, None]
            )
            atlas.generate(pack_options=options)

        cost = cost_of(generate)
        if atlas.atlas_count != 1:
            return None
        sources, _, unit_uv = atlas[0]
        pixels = np.empty_like(self.points)
        pixels[sources] = unit_uv * (atlas.width, atlas.height) + task.border_px
        placed = np.empty(len(pixels), np.bool_)
        placed[sources] = atlas.get_mesh_vertex_assignment(0)[0] == 0
        pixels[~placed] = np.nan  # corners of faces with no area, which xatlas leaves out
        uv = pixels[self.corner_points] / task.texture_px

        covered = np.nan_to_num(self.layout.triangle_areas(uv))
        true = self.layout.triangle_areas(self.layout.uv) * (density / task.texture_px) ** 2
        # It shrinks a chart that is too long for the atlas, rather than fail.
        islands = self.triangle_islands
        shortfall = np.bincount(islands, true) - np.bincount(islands, covered)
        if shortfall.max() > 1e-4 * true.sum():
            return None
        return Packed(uv, cost, min(1.0, true.sum() / covered.sum()))


def pack(layout: Layout, task: Task, brute_force: bool) -> Packed:
    """Bisects the density. Only the cost of the densest pack that fitted counts."""
    charts = _Charts(layout)
    high = task.texture_px / math.sqrt(layout.area(layout.uv))
    if task.rotation != "ANY":
        high = min(high, task.texture_px / charts.longest_side)
    low, best = high * _LEAST_DENSITY, None
    while high / low > _DENSITY_TOLERANCE:
        density = (low + high) / 2
        if packed := charts.pack(task, density, brute_force):
            low, best = density, packed
        else:
            high = density
    if best is None:
        raise RuntimeError("xatlas could not fit the islands into one atlas")
    return best
