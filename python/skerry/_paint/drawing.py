"""Has the library draw each new image, tile by tile, into a scratch folder."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from skerry import PackError, _native

from . import encoding, messages, sizes, tiles
from .model import Affine, Array, Faces, Format, Look, Options, Sampling, Sheet, Size, Uses, add
from .tiles import FIRST_TILE

_NOT_DRAWN = 2**32 - 1
_FULL_DENSITY = 0.995  # less than this would not round to 100%
_FEW_TEXELS = 16  # so many can clash where two islands only touch
_LONGEST_STEM = 48  # letters, which leaves room for a suffix in a name and in a file name
_SUFFIX = "_packed"


@dataclass(eq=False)
class Picture:
    """A new image that the host does not have yet."""

    name: str
    format: Format
    size: Size
    repeats: bool  # whether any UVs lie outside it
    files: dict[int | None, Path] = field(default_factory=dict)  # by UDIM number, or None alone
    densities: dict[str, float] = field(default_factory=dict)  # the least share kept, by source image
    clashes: bool = False  # whether faces of different paint overlap in it

    @property
    def texels(self) -> int:
        return self.size[0] * self.size[1] * len(self.files)

    @property
    def suffix(self) -> str:
        return next(iter(self.files.values())).suffix


@dataclass
class Paint:
    """What some faces show now."""

    faces: Faces
    tile: Callable[[int], _native.Texels]  # by UDIM number
    srgb: bool
    straight: bool
    sampling: Sampling | None = None  # None for one plain colour

    @property
    def is_udim(self) -> bool:
        return self.sampling is not None and self.sampling.image.is_tiled

    @property
    def mapping(self) -> Affine:
        return self.sampling.mapping if self.sampling else ((0, 0, 0.5), (0, 0, 0.5))

    @property
    def sizes(self) -> dict[int, Size]:
        return dict(self.sampling.image.sizes) if self.sampling else {FIRST_TILE: (1, 1)}


def name_after(*names: str) -> str:
    """A name that is safe for a file too, without the endings of files and of earlier carries."""
    stems = (
        re.sub(rf"({_SUFFIX}(_\d+)?)?(\.<UDIM>|\.1\d\d\d)?(\.[a-zA-Z]{{3,4}})?(\.\d+)?$", "", it)
        for it in names
    )
    return (re.sub(r"[^\w-]+", "_", "_".join(stems)).strip("_-")[:_LONGEST_STEM] or "image") + _SUFFIX


def name_apart(pictures: Iterable[Picture], taken: Iterable[str] = ()) -> None:
    """Numbers the names that are taken, in any letter case."""
    known = {name.lower() for name in taken}
    for picture in pictures:
        names = itertools.chain([picture.name], (f"{picture.name}_{n}" for n in itertools.count(2)))
        picture.name = next(name for name in names if name.lower() not in known)
        known.add(picture.name.lower())


@dataclass
class Studio:
    folder: Path
    writer: Executor
    options: Options
    write_floats: Callable[[_native.Texels, Picture, Path], None] | None = None  # as EXR
    _drawn: int = 0
    _writing: Future[Any] | None = None

    @property
    def is_budgeted(self) -> bool:
        return bool(self.options["texture_budget"])

    def redraw(self, uses: Uses, sheets: list[Sheet]) -> dict[tuple[Sampling, int], Picture]:
        """A new image for each way in which each sheet's looks read an old one."""
        by_sheet: dict[int, list[Look]] = {}
        faces: dict[tuple[Sampling, int], Faces] = {}
        for (look, number), own in uses.items():
            by_sheet.setdefault(number, []).append(look)
            for sampling in look.images.values():
                add(faces.setdefault((sampling, number), {}), own)
        return {
            (sampling, number): self._redraw(sampling, faces[sampling, number], sheets[number], share)
            for number, looks in by_sheet.items()
            for sampling, share in sizes.shares(looks, self.is_budgeted).items()
        }

    def _redraw(self, sampling: Sampling, faces: Faces, sheet: Sheet, share: Sequence[float]) -> Picture:
        source = sampling.image.open()
        form = source.format
        if "CLIP" in sampling.extension and not sampling.image.is_tiled:
            form = replace(form, channels=4)  # beyond the edge it is transparent
        paint = Paint(faces, source.texels, form.srgb, form.straight, sampling)
        return self.draw(name_after(sampling.image.name, sheet.name), [paint], sheet, share, form)

    def draw(
        self,
        name: str,
        paints: list[Paint],
        sheet: Sheet,
        share: Sequence[float],
        form: Format,
        *,
        is_alpha: bool = False,
    ) -> Picture:
        """`share` is the image's size as a share of the sheet's."""
        scene, samplings = _Scene(paints), [paint.sampling for paint in paints if paint.sampling]
        cells = np.floor(scene.corners("new_uv", scene.paints >= 0).mean(axis=1))
        is_udim = sheet.is_udim or any(paint.is_udim for paint in paints)
        picture = Picture(name, form, sizes.of_share(sheet.size, share, self.is_budgeted), bool(cells.any()))
        of_triangle = np.zeros_like(scene.paints)
        if is_udim:
            of_triangle[scene.paints >= 0] = tiles.numbers(cells)
            if (of_triangle < 0).any():
                raise messages.outside_tiles(name, self.options)

        self._drawn += 1
        for tile in np.unique(of_triangle[scene.paints >= 0]).tolist():
            cell, key = (tiles.cell(tile), tile) if is_udim else (None, None)
            texels = self._draw_tile(scene, paints, of_triangle == tile, picture, cell)
            path = self.folder / f"{self._drawn}-{tile}.exr"
            if form.bits == 32 and self.write_floats:
                self.write_floats(texels, picture, path)
            else:
                suffix, encoded = encoding.choose(
                    [sampling.image for sampling in samplings],
                    form,
                    form.channels if is_udim else min(form.channels, texels.least_channels()),
                    self.options,
                    is_delicate=is_alpha or any(sampling.green for sampling in samplings),
                )
                path = path.with_suffix(suffix)
                # On another core, while the host hands over the next source.
                self._writing = self.writer.submit(_write, path, encoded, texels)
            picture.files[key] = path
            del texels
        return picture

    def _draw_tile(
        self, scene: "_Scene", paints: list[Paint], chosen: Array, picture: Picture, cell: Size | None
    ) -> _native.Texels:
        sources: list[dict[str, Any]] = []
        of_triangle = np.full(len(chosen), _NOT_DRAWN, np.uint32)
        for number, paint in enumerate(paints):
            for triangles, source in _sources(scene, paint, chosen & (scene.paints == number)):
                of_triangle[triangles] = len(sources)
                sources.append(source)
                _note_density(picture, scene, paint, triangles, source["size"])
        self.finish()
        mesh, form = scene.arrays | {"sources": of_triangle}, picture.format
        texels, clashes = _native.redraw(mesh, sources, picture.size, form.bits, form.srgb, cell)
        picture.clashes |= clashes > _FEW_TEXELS
        return texels

    def finish(self) -> None:
        """Waits until every file is written."""
        if self._writing:
            self._writing.result()


def _write(path: Path, encoded: Callable[[_native.Texels], bytes], texels: _native.Texels) -> None:
    path.write_bytes(encoded(texels))


def _note_density(picture: Picture, scene: "_Scene", paint: Paint, triangles: Array, old: Size) -> None:
    if paint.sampling is None:
        return
    stretch, new = abs(np.linalg.det(np.array(paint.mapping)[:, :2])), picture.size
    islands = scene.islands[triangles] + 1
    before = np.bincount(islands, _areas(scene.corners("old_uv", triangles))) * stretch * old[0] * old[1]
    after = np.bincount(islands, _areas(scene.corners("new_uv", triangles))) * new[0] * new[1]
    kept = float(np.sqrt((after[before >= 1] / before[before >= 1]).min(initial=1)))
    if kept < _FULL_DENSITY:
        name = paint.sampling.image.name
        picture.densities[name] = min(kept, picture.densities.get(name, 1))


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
        if bumps := [paint for paint in paints if paint.sampling and paint.sampling.green]:
            self.arrays["surface"] = _joined(mesh.surface() for mesh in meshes)
            if tangents := [it for mesh in meshes if (it := mesh.tangents(bumps[0].mapping))]:
                self.arrays["tangents"] = _joined(tangents)
        self.islands = np.concatenate([mesh.islands for mesh in meshes])
        of_mesh = {mesh: np.full(len(mesh.triangles), -1) for mesh in meshes}
        for number, paint in enumerate(paints):
            for mesh, triangles in paint.faces.items():
                of_mesh[mesh][triangles] = number
        self.paints: Array = np.concatenate(list(of_mesh.values()))

    def corners(self, uv: str, triangles: Array) -> Array:
        return np.asarray(self.arrays[uv].take(self.arrays["triangles"][triangles], axis=0))


def _joined(pairs: Iterable[tuple[Array, Array]]) -> tuple[Array, ...]:
    return tuple(map(np.concatenate, zip(*pairs, strict=True)))


def _sources(scene: _Scene, paint: Paint, chosen: Array) -> Iterator[tuple[Array, dict[str, Any]]]:
    """The library's sources for the chosen triangles: one for each size of tile that they lie on."""
    triangles, by_tile, sampling = np.flatnonzero(chosen), paint.sizes, paint.sampling
    if not len(triangles):
        return
    homes, needed = np.full(len(triangles), FIRST_TILE), {FIRST_TILE}
    if sampling and paint.is_udim:
        mapping = np.array(paint.mapping)
        points = scene.corners("old_uv", triangles) @ mapping[:, :2].T + mapping[:, 2]
        homes = tiles.numbers(np.floor(points.mean(axis=1)))
        if missing := set(homes.tolist()) - set(by_tile):
            where = "outside all tiles" if min(missing) < 0 else f"in {tiles.written(missing)}"
            raise PackError(f'The UDIM image "{sampling.image.name}" has no tile for the faces {where}.')
        low, high = np.floor(points.min(axis=1)), np.floor(points.max(axis=1))
        reached = {tile: (low <= tiles.cell(tile)) & (high >= tiles.cell(tile)) for tile in by_tile}
        needed = {tile for tile, within in reached.items() if within.all(axis=1).any()}
    source = {
        "tiles": [(tiles.cell(tile), paint.tile(tile)) for tile in sorted(needed)],
        "mapping": paint.mapping,
        "extension": sampling.extension if sampling else ("EXTEND", "EXTEND"),
        "closest": not sampling or sampling.closest,
        "srgb": paint.srgb,
        "straight": paint.straight,
        "green": sampling and sampling.green,
    }
    for size in sorted({by_tile[tile] for tile in needed}):
        alike = [tile for tile in needed if by_tile[tile] == size]
        yield triangles[np.isin(homes, alike)], source | {"size": size}


def _areas(points: Array) -> Array:
    a, b = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
    return np.asarray(np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2)
