"""Draws one image for each input in which the materials to merge differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from skerry import PackError, _native
from skerry._paint import sizes
from skerry._paint.drawing import Paint, Picture, Studio, name_after
from skerry._paint.model import Faces, Format, Sheet

from ..mesh.attributes import Array
from . import cutouts, formulas, merging, pixels, scratch
from .formulas import Formula
from .graph import Node
from .looks import Look
from .merging import Channels
from .pixels import Pixels


@dataclass
class Atlas:
    """What a merged material is built from."""

    name: str
    parts: dict[Look, Channels]
    uv_map: str
    rounds_alpha: bool = False
    values: dict[str, list[float]] = field(default_factory=dict)
    pictures: dict[str, Picture] = field(default_factory=dict)


def draw(studio: Studio, sheet: Sheet, faces: Mapping[Look, Faces], merged: Mapping[Look, Channels]) -> Atlas:
    names = sorted({look.maps.new_name for look in faces})
    if len(names) > 1:
        names = sorted({look.maps.written for look in faces})
    if len(names) > 1:
        raise PackError(
            f'One material cannot read both the UV maps "{names[0]}" and "{names[1]}". Rename one.'
        )
    atlas = Atlas(sheet.name or "Atlas", {look: merged[look] for look in faces}, names[0])
    table, types, atlas.rounds_alpha = _inputs(atlas.parts)
    for channel, by_look in table.items():
        if (value := merging.plain_value(by_look)) is not None:
            atlas.values[channel] = value
            continue
        sources = {node: Pixels(node.data.image) for formula in by_look.values() for node in formula.images}
        form = _format(types.get(channel, "VALUE"), by_look, sources)
        paints = [_paint(faces[look], it, merged[look], sources, form) for look, it in by_look.items()]
        if channel not in merging.NORMALS:  # a normal map's alpha may hold anything
            for paint in paints:
                paint.sampling = paint.sampling and replace(paint.sampling, green=None)
        name, share = name_after(atlas.name, channel), _share(by_look, studio.is_budgeted)
        atlas.pictures[channel] = studio.draw(name, paints, sheet, share, form, is_alpha=channel == "Alpha")
    return atlas


def shares(parts: Mapping[Look, Channels]) -> list[tuple[float, float]]:
    """Of each image that `draw` makes under a budget."""
    return [_share(it, True) for it in _inputs(parts)[0].values() if merging.plain_value(it) is None]


def _inputs(parts: Mapping[Look, Channels]) -> tuple[dict[str, dict[Look, Formula]], dict[str, str], bool]:
    """Each input's formulas and type, and whether the alpha is still to be cut."""
    with scratch.block(merging.new_material(scratch.NAME)) as blank:
        shader = merging.principled(blank)
        table, types = merging.by_input(parts, shader), {it.name: it.type for it in shader.inputs}
    alphas = cutouts.uncut(table["Alpha"], {look: found.cutout for look, found in parts.items()})
    return table | {"Alpha": alphas or table["Alpha"]}, types, bool(alphas)


def _share(by_look: Mapping[Look, Formula], is_budgeted: bool) -> tuple[float, float]:
    own = [
        sizes.share([look], look.images[node], is_budgeted)
        for look, it in by_look.items()
        for node in it.images
    ]
    width, height = np.max(own or [(1, 1)], axis=0)
    return width, height


def _format(kind: str, by_look: Mapping[Look, Formula], sources: Mapping[Node, Pixels]) -> Format:
    """As deep as the deepest source, and floats if a value can leave the range from 0 to 1."""
    bits = max((source.format.bits for source in sources.values()), default=8)
    extremes = dict.fromkeys(sources, np.array([[0] * 4, [1] * 4], np.float32))
    if any(np.abs(formula.compute(extremes) - 0.5).max() > 0.5 + 1e-5 for formula in by_look.values()):
        bits = 32
    if kind != "RGBA":
        return Format(bits, 3 if kind == "VECTOR" else 1, "", "STRAIGHT", is_data=True)
    return Format(bits, 3, "sRGB" if bits < 32 else pixels.linear_space(), "STRAIGHT", is_data=False)


def _paint(
    faces: Faces, formula: Formula, found: Channels, sources: Mapping[Node, Pixels], form: Format
) -> Paint:
    first = formula.images[0] if formula.images else None
    straight = (
        first is not None and not form.is_data and sources[first].format.straight and _uses_alpha(first)
    )

    def encoded(texels: Mapping[Node, Array]) -> Array:
        colours = formula.compute(texels)
        stored: Array = np.ones((*(colours.shape[:-1] or (1, 1)), 4), np.float32)
        stored[..., :3] = formulas.colour(_to_srgb(colours) if form.srgb else colours)
        if first and straight:
            stored[..., 3] = texels[first][..., 3]
        return stored if form.bits == 32 else stored.clip(0, 1) * (2**form.bits - 1) + 0.5

    def tile(number: int) -> _native.Texels:
        olds = {node: sources[node].tile(number) for node in formula.images}
        new: Array = np.empty(olds[first].shape if first else (1, 1, 4), pixels.TYPES[form.bits])
        step = max(1, pixels.VALUES_AT_ONCE // new[0].size)
        for rows in (slice(start, start + step) for start in range(0, len(new), step)):
            new[rows] = encoded(
                {it: _as_shaded(it, old[rows], sources[it].format) for it, old in olds.items()}
            )
        for node in formula.images:
            sources[node].forget()
        del olds
        return _native.Texels(new)

    return Paint(faces, tile, form.srgb, straight, found.samplings[first] if first else None)


def _uses_alpha(node: Node) -> bool:
    return bool(node.data.outputs["Alpha"].is_linked)


def _as_shaded(node: Node, stored: Array, form: Format) -> Array:
    """An image node's outputs. Its colour is multiplied by alpha unless something takes the alpha."""
    texels = stored.astype(np.float32) / pixels.white(stored)
    if form.alpha_mode == "NONE":
        texels[..., 3] = 1
    colours, alpha = texels[..., :3], texels[..., 3:]
    if form.straight and not _uses_alpha(node):
        colours *= alpha
    elif form.alpha_mode == "PREMUL" and not form.is_data and _uses_alpha(node):
        np.divide(colours, alpha, out=colours, where=alpha > 0)
    if form.srgb:
        colours[:] = np.where(colours <= 0.04045, colours / 12.92, ((colours.clip(0) + 0.055) / 1.055) ** 2.4)
    return np.asarray(texels)


def _to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear.clip(0) ** (1 / 2.4) - 0.055)
