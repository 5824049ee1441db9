"""Has the library draw one new image, tile by tile."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from skerry import PackError, _native

from ..mesh import tile_lists
from ..mesh.attributes import Array
from ..mesh.textures import Size
from ..mesh.tile_lists import FIRST_TILE
from . import coordinates, files, pixels
from .files import Picture
from .layout import Faces, Sheet
from .looks import Sampling
from .pixels import Format

_NOT_DRAWN = 2**32 - 1
_FULL_DENSITY = 0.995  # less than this would not round to 100%
_FEW_TEXELS = 16  # so many can clash where two islands only touch


class OutsideTilesError(Exception):
    """The name of a UDIM image that has no number for the tile of some stacked island."""


@dataclass
class Paint:
    """What some faces show now."""

    faces: Faces
    tile: Callable[[int], Array]  # by UDIM number
    srgb: bool
    straight: bool
    sampling: Sampling | None = None  # None for one plain colour

    @property
    def is_udim(self) -> bool:
        return self.sampling is not None and self.sampling.image.source == "TILED"

    @property
    def mapping(self) -> coordinates.Mapping:
        return self.sampling.mapping if self.sampling else ((0, 0, 0.5), (0, 0, 0.5))

    @property
    def sizes(self) -> dict[int, Size]:
        return pixels.tile_sizes(self.sampling.image) if self.sampling else {FIRST_TILE: (1, 1)}


@dataclass
class Studio:
    """Draws into a scratch folder, and notes what the artist should know."""

    folder: Path
    writer: Executor
    pictures: list[Picture] = field(default_factory=list)
    densities: dict[str, float] = field(default_factory=dict)  # the least share kept, by source image
    clashing: list[Picture] = field(default_factory=list)
    _writing: Future[None] | None = None

    def draw(self, name: str, paints: list[Paint], sheet: Sheet, share: Array, form: Format) -> Picture:
        """`share` is the image's size as a share of the sheet's."""
        width, height = (np.array(sheet.size) * share).round().clip(1).astype(int).tolist()
        scene = _Scene(paints)
        cells = np.floor(scene.corners("new_uv", scene.paints >= 0).mean(axis=1))
        is_udim = sheet.is_udim or any(paint.is_udim for paint in paints)
        picture = Picture(name, form, {}, repeats=bool(cells.any()))
        tiles = np.zeros_like(scene.paints)
        if is_udim:
            tiles[scene.paints >= 0] = tile_lists.numbers(cells)
            if (tiles < 0).any():
                raise OutsideTilesError(name)

        for tile in np.unique(tiles[scene.paints >= 0]).tolist():
            path = self.folder / f"{len(self.pictures)}-{tile}{files.suffix(form)}"
            picture.files[tile if is_udim else None] = path
            cell = pixels.cell(tile) if is_udim else None
            if self._draw_tile(scene, paints, tiles == tile, (width, height), form, cell, path) > _FEW_TEXELS:
                self.clashing.append(picture)
        self.pictures.append(picture)
        return picture

    def _draw_tile(
        self,
        scene: "_Scene",
        paints: list[Paint],
        chosen: Array,
        size: Size,
        form: Format,
        cell: Size | None,
        path: Path,
    ) -> int:
        """Returns the number of texels that clash."""
        sources: list[dict[str, Any]] = []
        of_triangle = np.full(len(chosen), _NOT_DRAWN, np.uint32)
        for number, paint in enumerate(paints):
            for triangles, source in _sources(scene, paint, chosen & (scene.paints == number)):
                of_triangle[triangles] = len(sources)
                sources.append(source)
                self._note_density(scene, paint, triangles, source["size"], size)
        self.finish()
        mesh = scene.arrays | {"sources": of_triangle}
        texels, clashes = _native.redraw(mesh, sources, size, form.bits, form.srgb, cell)
        if form.bits < 32:  # on another core, while Blender hands over the next source
            self._writing = self.writer.submit(files.write_png, texels, form, path)
        else:
            files.write_exr(texels, size, form, path)
        return clashes

    def finish(self) -> None:
        """Waits until every file is written."""
        if self._writing:
            self._writing.result()

    def _note_density(self, scene: "_Scene", paint: Paint, triangles: Array, old: Size, new: Size) -> None:
        if paint.sampling is None:
            return
        stretch = abs(np.linalg.det(np.array(paint.mapping)[:, :2]))
        islands = scene.islands[triangles] + 1
        before = np.bincount(islands, _areas(scene.corners("old_uv", triangles))) * stretch * old[0] * old[1]
        after = np.bincount(islands, _areas(scene.corners("new_uv", triangles))) * new[0] * new[1]
        kept = float(np.sqrt((after[before >= 1] / before[before >= 1]).min(initial=1)))
        if kept < _FULL_DENSITY:
            name = paint.sampling.image.name
            self.densities[name] = min(kept, self.densities.get(name, 1))


class _Scene:
    """The meshes that some paints are on, as one. Whole meshes, since tangents depend on neighbours."""

    def __init__(self, paints: list[Paint]) -> None:
        meshes = list(dict.fromkeys(mesh for paint in paints for mesh in paint.faces))
        starts = np.cumsum([0, *(len(mesh.old_uv) for mesh in meshes)], dtype=np.uint32)
        self.arrays: dict[str, Any] = {
            "old_uv": np.concatenate([mesh.old_uv for mesh in meshes]),
            "new_uv": np.concatenate([mesh.new_uv for mesh in meshes]),
            "triangles": np.concatenate([it.triangles + at for it, at in zip(meshes, starts, strict=False)]),
            "surface": None,
        }
        if any(paint.sampling and paint.sampling.green for paint in paints):
            self.arrays["surface"] = tuple(
                map(np.concatenate, zip(*(it.surface for it in meshes), strict=True))
            )
        self.islands = np.concatenate([mesh.islands for mesh in meshes])
        of_mesh = {mesh: np.full(len(mesh.triangles), -1) for mesh in meshes}
        for number, paint in enumerate(paints):
            for mesh, triangles in paint.faces.items():
                of_mesh[mesh][triangles] = number
        self.paints: Array = np.concatenate(list(of_mesh.values()))

    def corners(self, uv: str, triangles: Array) -> Array:
        return np.asarray(self.arrays[uv].take(self.arrays["triangles"][triangles], axis=0))


def _sources(scene: _Scene, paint: Paint, chosen: Array) -> Iterator[tuple[Array, dict[str, Any]]]:
    """The library's sources for the chosen triangles: one for each size of tile that they lie on."""
    triangles, sizes, sampling = np.flatnonzero(chosen), paint.sizes, paint.sampling
    if not len(triangles):
        return
    homes, needed = np.full(len(triangles), FIRST_TILE), {FIRST_TILE}
    if sampling and paint.is_udim:
        mapping = np.array(paint.mapping)
        points = scene.corners("old_uv", triangles) @ mapping[:, :2].T + mapping[:, 2]
        homes = tile_lists.numbers(np.floor(points.mean(axis=1)))
        if missing := set(homes.tolist()) - set(sizes):
            where = "outside all tiles" if min(missing) < 0 else f"in {tile_lists.written(missing)}"
            raise PackError(f'The UDIM image "{sampling.image.name}" has no tile for the faces {where}.')
        low, high = np.floor(points.min(axis=1)), np.floor(points.max(axis=1))
        reached = {tile: (low <= pixels.cell(tile)) & (high >= pixels.cell(tile)) for tile in sizes}
        needed = {tile for tile, within in reached.items() if within.all(axis=1).any()}
    source = {
        "tiles": [(pixels.cell(tile), _native.Texels(paint.tile(tile))) for tile in sorted(needed)],
        "mapping": paint.mapping,
        "extension": sampling.extension if sampling else ("EXTEND", "EXTEND"),
        "closest": not sampling or sampling.closest,
        "srgb": paint.srgb,
        "straight": paint.straight,
        "green": sampling and sampling.green,
    }
    for size in sorted({sizes[tile] for tile in needed}):
        alike = [tile for tile in needed if sizes[tile] == size]
        yield triangles[np.isin(homes, alike)], source | {"size": size}


def _areas(points: Array) -> Array:
    a, b = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
    return np.asarray(np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2)
