"""Draws every new image for a layout. Nothing in Blender changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..mesh.attributes import Array
from . import atlas, files, layout
from .drawing import Paint, Studio
from .files import Picture
from .layout import Faces, Sheet, Sorted
from .looks import Look, Sampling
from .merging import Channels
from .pixels import Pixels


@dataclass
class Drawn:
    """Sheets go by their numbers."""

    pictures: dict[tuple[Sampling, int], Picture] = field(default_factory=dict)
    atlases: dict[int, atlas.Atlas] = field(default_factory=dict)


def draw(studio: Studio, packed: Sorted, merged: Mapping[Look, Channels] | None) -> Drawn:
    drawn = Drawn()
    by_sheet: dict[int, dict[Look, Faces]] = {}
    for (look, number), own in packed.uses.items():
        by_sheet.setdefault(number, {})[look] = own
    for number, by_look in by_sheet.items():
        sheet = packed.sheets[number]
        if merged is not None:
            drawn.atlases[number] = atlas.draw(studio, sheet, by_look, merged)
            continue
        for sampling in dict.fromkeys(each for look in by_look for each in look.images.values()):
            users = [look for look in by_look if sampling in look.images.values()]
            faces: Faces = {}
            for look in users:
                layout.add(faces, by_look[look])
            share = np.max([look.share(sampling.image) for look in users], axis=0)
            drawn.pictures[sampling, number] = _redraw(studio, sampling, faces, sheet, share)
    return drawn


def _redraw(studio: Studio, sampling: Sampling, faces: Faces, sheet: Sheet, share: Array) -> Picture:
    source = Pixels(sampling.image)
    form = source.format
    if "CLIP" in sampling.extension and sampling.image.source != "TILED":
        form = replace(form, channels=4)  # beyond the edge it is transparent
    paint = Paint(faces, source.tile, form.srgb, form.straight, sampling)
    return studio.draw(files.name_after(sampling.image.name, sheet.name), [paint], sheet, share, form)
