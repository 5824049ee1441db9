"""Draws every new image for a layout. Nothing in Blender changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..mesh.attributes import Array
from . import atlas, files, layout
from .drawing import Faces, Paint, Studio
from .files import Picture
from .layout import STAYS, Moved, Sheet
from .looks import Look, Sampling
from .painted_meshes import MeshesToCarry
from .pixels import Pixels


@dataclass
class Drawn:
    """Sheets go by their numbers."""

    meshes: list[Moved]
    uses: list[tuple[Look, int]] = field(default_factory=list)  # each look, on each sheet that has it
    pictures: dict[tuple[Sampling, int], Picture] = field(default_factory=dict)
    atlases: dict[int, atlas.Atlas] = field(default_factory=dict)


def draw(
    studio: Studio,
    carrying: MeshesToCarry,
    meshes: list[dict[str, Any]],
    result: Mapping[str, Any],
    options: dict[str, Any],
) -> Drawn:
    pairs = enumerate(zip(carrying.meshes, meshes, strict=False))
    drawn = Drawn([layout.moved(painted, mesh, number, result, options) for number, (painted, mesh) in pairs])
    by_sheet: dict[int, dict[Look, Faces]] = {}
    for mesh in drawn.meshes:
        for slot, number in mesh.pairs():
            for look in mesh.painted.looks[slot] if number != STAYS else []:
                triangles = mesh.faces_of(slot, number)[mesh.library_mesh["faces"]]
                _add(by_sheet.setdefault(number, {}).setdefault(look, {}), {mesh: triangles})

    sheets = layout.sheets(result["report"], options)
    for number, by_look in sorted(by_sheet.items()):
        drawn.uses += [(look, number) for look in by_look]
        if carrying.merged is not None:
            drawn.atlases[number] = atlas.draw(studio, sheets[number], by_look, carrying.merged)
            continue
        for sampling in dict.fromkeys(each for look in by_look for each in look.images.values()):
            users = [look for look in by_look if sampling in look.images.values()]
            faces: Faces = {}
            for look in users:
                _add(faces, by_look[look])
            share = np.max([look.share(sampling.image) for look in users], axis=0)
            drawn.pictures[sampling, number] = _redraw(studio, sampling, faces, sheets[number], share)
    return drawn


def _add(faces: Faces, more: Faces) -> None:
    for mesh, triangles in more.items():
        faces[mesh] = faces.get(mesh, False) | triangles


def _redraw(studio: Studio, sampling: Sampling, faces: Faces, sheet: Sheet, share: Array) -> Picture:
    source = Pixels(sampling.image)
    form = source.format
    if "CLIP" in sampling.extension and sampling.image.source != "TILED":
        form = replace(form, channels=4)  # beyond the edge it is transparent
    paint = Paint(faces, source.tile, form.srgb, form.straight, sampling)
    return studio.draw(files.name_after(sampling.image.name, sheet.name), [paint], sheet, share, form)
