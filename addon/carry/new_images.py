"""Draws every new image for a layout. Nothing in Blender changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skerry._paint.drawing import Picture, Studio
from skerry._paint.model import Faces, Sampling

from . import atlas
from .layout import Sorted
from .looks import Look
from .merging import Channels


@dataclass
class Drawn:
    """Sheets go by their numbers."""

    pictures: dict[tuple[Sampling, int], Picture] = field(default_factory=dict)
    atlases: dict[int, atlas.Atlas] = field(default_factory=dict)

    def used_by(self, packed: Sorted) -> list[Picture]:
        sheets = {sheet for _, sheet in packed.uses}
        redrawn = [picture for (_, sheet), picture in self.pictures.items() if sheet in sheets]
        return redrawn + [picture for each in self.atlases.values() for picture in each.pictures.values()]


def draw(studio: Studio, packed: Sorted, merged: Mapping[Look, Channels] | None) -> Drawn:
    if merged is None:
        return Drawn(pictures=studio.redraw(packed.uses, packed.sheets))
    by_sheet: dict[int, dict[Look, Faces]] = {}
    for (look, number), own in packed.uses.items():
        by_sheet.setdefault(number, {})[look] = own
    return Drawn(atlases={it: atlas.draw(studio, packed.sheets[it], by_sheet[it], merged) for it in by_sheet})
