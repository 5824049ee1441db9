"""Draws a layout as PNG or SVG, with a sheet for each texture set."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .text import counted, printable

_SHEET_PX = 1024  # the longer side of a sheet that is alone
_WIDEST_PX = 4096  # sheets shrink so that a row of them fits
_PAD_PX, _CAPTION_PX, _FONT_PX = 12, 28, 16
_OVERSAMPLING = 2  # Pillow's polygons have hard edges
_SHOWN_TILES = ((-1, -1), (11, 101))  # UDIM's range and one more: a stray UV must not shrink the rest
_PAPER, _TILE, _INK = "#ffffff", "#22262e", "#111111"
_COLOURS = ("#66c2a5", "#fc8d62", "#8da0cb", "#e78ac3", "#a6d854", "#ffd92f", "#e5c494", "#b3b3b3")

Points = NDArray[np.float64]


@dataclass
class _Drawing:
    """In the picture's pixels, with Y down."""

    size: tuple[int, int]
    captions: list[tuple[tuple[float, float], str]]
    polygons: list[tuple[str, Points]]  # a colour, and polygons with one number of corners


def draw(layout: Path, name: str, report: Mapping[str, Any], file: Path) -> None:
    """`layout` is the archive that `layouts` saves."""
    title = f"{name}: {report['coverage']:.1%} coverage, {counted(report['islands'], 'island')}"
    with np.load(layout) as arrays:
        drawing = _arrange(dict(arrays), title, report.get("texture_size") or (1, 1))
    (_write_svg if file.suffix.lower() == ".svg" else _write_png)(drawing, file)


def _arrange(layout: Mapping[str, NDArray[Any]], title: str, texture_size: tuple[int, int]) -> _Drawing:
    finite = np.isfinite(layout["triangles"]).all(axis=(1, 2))
    triangles, colours, sheets = (layout[key][finite] for key in ("triangles", "colours", "sheets"))
    triangles = triangles.astype(np.float64).clip(*_SHOWN_TILES)
    names = layout["sheet_names"].tolist()

    centres = np.floor(triangles.mean(axis=1))
    tiles = np.unique(centres, axis=0) if len(centres) else np.zeros((1, 2))
    low, high = np.minimum(tiles.min(axis=0), 0), np.maximum(tiles.max(axis=0) + 1, 1)
    columns = math.ceil(math.sqrt(len(names)))
    extent = (high - low) * texture_size
    sheet_px = np.ceil(extent / extent.max() * min(_SHEET_PX * (high - low).max(), _WIDEST_PX / columns))
    above = _CAPTION_PX if any(names) else 0
    pitch = sheet_px + np.array([_PAD_PX, _PAD_PX + above])
    size = pitch * (columns, math.ceil(len(names) / columns)) + (_PAD_PX, _PAD_PX + _CAPTION_PX)

    drawing = _Drawing((int(size[0]), int(size[1])), [((_PAD_PX, _CAPTION_PX), printable(title))], [])
    inset = 1 / sheet_px * (high - low) * (len(tiles) > 1)  # parts the tiles by a line
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (1 - inset)
    for number, name in enumerate(names):
        corner = pitch * (number % columns, number // columns) + (_PAD_PX, _PAD_PX + _CAPTION_PX + above)
        if name:
            drawing.captions.append(((corner[0], corner[1] - _CAPTION_PX / 4), printable(name)))
        shapes = [(_TILE, tiles[:, None] + square)] + [
            (colour, triangles[(sheets == number) & (colours % len(_COLOURS) == index)])
            for index, colour in enumerate(_COLOURS)
        ]
        for colour, uv in shapes:
            shares = (uv - low) / (high - low) * (1, -1) + (0, 1)
            drawing.polygons.append((colour, corner + shares * sheet_px))
    return drawing


def _write_png(drawing: _Drawing, file: Path) -> None:
    width, height = drawing.size
    large = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), _PAPER)
    pen = ImageDraw.Draw(large)
    for colour, polygons in drawing.polygons:
        for polygon in polygons * _OVERSAMPLING:
            pen.polygon(polygon.ravel().tolist(), colour)
    image = large.reduce(_OVERSAMPLING)
    for place, text in drawing.captions:
        ImageDraw.Draw(image).text(place, text, _INK, anchor="ls", font_size=_FONT_PX)
    image.save(file, compress_level=3)


def _write_svg(drawing: _Drawing, file: Path) -> None:
    width, height = map(str, drawing.size)
    root = ElementTree.Element(
        "svg", xmlns="http://www.w3.org/2000/svg", width=width, height=height, viewBox=f"0 0 {width} {height}"
    )
    ElementTree.SubElement(root, "rect", width=width, height=height, fill=_PAPER)
    for colour, polygons in drawing.polygons:
        group = ElementTree.SubElement(root, "g", {"stroke-width": "0.3"}, fill=colour, stroke=colour)
        for polygon in polygons.round(2):
            ElementTree.SubElement(group, "polygon", points=" ".join(map(str, polygon.ravel().tolist())))
    font = {"font-family": "sans-serif", "font-size": str(_FONT_PX)}
    for (x, y), text in drawing.captions:
        ElementTree.SubElement(root, "text", font, x=str(x), y=str(y), fill=_INK).text = text
    ElementTree.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)
