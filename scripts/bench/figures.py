"""Pictures of layouts, and the chart of coverage against time."""

from pathlib import Path

import matplotlib
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from . import results
from .layout import Array, Layout

matplotlib.rcParams["text.parse_math"] = False  # a $ in a file's name is not a formula
_ISLAND_COLOURS = matplotlib.colormaps["tab20"]
_FAMILY_COLOURS = {"Skerry": "tab:blue", "Blender": "tab:orange", "xatlas": "tab:green"}


def _save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def draw_layouts(layout: Layout, uv_by_title: dict[str, Array], path: Path) -> None:
    """Side by side, with each island in the same colour throughout."""
    figure = Figure((5 * len(uv_by_title), 5.3), layout="constrained")
    colours = _ISLAND_COLOURS(layout.corner_islands[layout.triangles[:, 0]] % _ISLAND_COLOURS.N)
    panels = figure.subplots(1, len(uv_by_title), squeeze=False)[0]
    for axes, (title, uv) in zip(panels, uv_by_title.items(), strict=True):
        triangles = list(uv[layout.triangles])
        axes.add_collection(PolyCollection(triangles, facecolors=colours, antialiaseds=False))
        axes.set(title=title, xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], aspect="equal")
    _save(figure, path)


def draw_chart(rows: list[results.Row], path: Path) -> None:
    """One panel per rotation, one point per packer, and a line through each one's settings."""
    groups = results.by_rotation_and_packer(rows)
    if not groups:
        raise ValueError("no layout has a result from every packer, so there is nothing to chart")
    rotations = list(dict.fromkeys(rotation for rotation, _ in groups))
    figure = Figure((1.5 + 5 * len(rotations), 4.2), layout="constrained")
    panels = figure.subplots(1, len(rotations), sharex=True, sharey=True, squeeze=False)[0]
    for axes, rotation in zip(panels, rotations, strict=True):
        for family, colour in _FAMILY_COLOURS.items():
            points = sorted(
                (*results.means(group), packer)
                for (turns, packer), group in groups.items()
                if turns == rotation and packer.startswith(family)
            )
            axes.plot([p[0] for p in points], [100 * p[1] for p in points], "o-", color=colour)
            for seconds, coverage, packer in points:
                axes.annotate(
                    packer, (seconds, 100 * coverage), (0, 7), textcoords="offset points", ha="center"
                )
        axes.set(title=f"Rotation {rotation}", xscale="log", xlabel="Seconds (geometric mean)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(0.18)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Mean coverage (%)")
    _save(figure, path)
