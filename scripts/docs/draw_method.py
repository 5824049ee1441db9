#!/usr/bin/env python3
"""Draw the pictures of docs/method.md, from generated islands and the built wheel."""

import importlib
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds

_FOLDER = toolbox.ROOT / "docs" / "pictures"
_STAGES: dict[str, dict[str, Any]] = {
    "Rows of boxes": {"time_limit": 1e-9},
    "FAST, quarter turns": {"effort": "FAST"},
    "BALANCED, any angle": {"rotation": "ANY"},
}


def _panels(count: int) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3.6 * count, 3.9), layout="constrained")
    return figure.subplots(1, count, subplot_kw={"aspect": 1, "xticks": [], "yticks": []})


def draw_footprint() -> None:
    import numpy as np
    import shapely

    outline = shapely.Polygon([(2, 2), (17, 3), (18, 15), (13, 16), (12, 8), (7, 7), (6, 17), (2.5, 14)])
    grown = outline.buffer(1.3)
    x, y = np.meshgrid(np.arange(20), np.arange(20))
    cells = shapely.intersects(shapely.box(x, y, x + 1, y + 1), grown)
    titles = ["The outline", "Grown by half the margin", "Every cell that it touches"]
    for stage, (axes, title) in enumerate(zip(_panels(3), titles, strict=True)):
        axes.set(title=title, xlim=(0, 20), ylim=(0, 20))
        if stage == 2:
            axes.pcolormesh(cells, cmap="Greys", vmax=4, edgecolors="white", linewidth=0.5)
        if stage > 0:
            axes.fill(*grown.exterior.xy, color="tab:orange", alpha=0.5)
        axes.fill(*outline.exterior.xy, color="tab:blue")
    axes.figure.savefig(_FOLDER / "footprint.png", dpi=80)


def draw_stages(skerry: Any) -> None:
    from matplotlib.collections import PolyCollection

    from check_gpu import stars

    mesh = stars(28)
    for axes, (title, options) in zip(_panels(len(_STAGES)), _STAGES.items(), strict=True):
        packed = skerry.pack(**mesh, **options)
        faces = packed.uv[mesh["triangles"]]
        axes.add_collection(PolyCollection(faces, array=packed.islands % 20, cmap="tab20", antialiased=False))
        axes.set(title=f"{title}: {packed.report['coverage']:.0%}", xlim=(0, 1), ylim=(0, 1))
    axes.figure.savefig(_FOLDER / "stages.png", dpi=80)


def main() -> None:
    toolbox.continue_in(toolbox.check_python())
    _FOLDER.mkdir(exist_ok=True)
    draw_footprint()
    with builds.importable():
        draw_stages(importlib.import_module("skerry"))


if __name__ == "__main__":
    main()
