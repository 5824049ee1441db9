"""Points materials at new images and UV sets, and copies one only if its users part ways."""

import copy
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from skerry._paint.drawing import Picture
from skerry._paint.model import Array, Look, Sampling

from ...errors import FileError
from . import materials, schema
from .materials import Read
from .moving import Moved
from .paint import Paint
from .primitives import Primitive, dressers
from .schema import TRANSFORM, WEBP, Json

Pictures = Mapping[tuple[Sampling, int], Picture]  # by sheet

_REPEAT = 10497


class _Fate(NamedTuple):
    """Users that agree in all of this can go on sharing a material."""

    uv_set: int
    view: tuple[float, ...]
    sheet: int = 0
    written: int = 0
    look: Look | None = None


class Rewiring:
    def __init__(self, paint: Paint, root: Json, primitives: list[Primitive]) -> None:
        """`root` is a copy of the file's JSON."""
        self._paint, self._root, self._primitives = paint, root, primitives
        self.images: dict[int, Picture] = {}  # what each new or replaced image shows
        self._textures: dict[tuple[int, tuple[Picture, ...]], int] = {}
        self._image_numbers: dict[tuple[int, Picture], int] = {}
        self._held: tuple[set[int], set[int]] = set(), set()

    def rebase(self, moved: list[Moved]) -> None:
        """After a pack with no carry, the new UVs are stored as the materials are to see them."""
        fates: dict[tuple[Primitive, int], _Fate] = {}
        for piece in (it.piece for it in moved if it.piece.primitive.has(f"TEXCOORD_{it.piece.written}")):
            view = self._paint.view(piece.primitive, piece.written)
            if not np.allclose(view, np.eye(3)):
                fates |= {
                    (piece.primitive, it): _Fate(piece.written, tuple(view.ravel()))
                    for it in piece.primitive.materials
                }
        for material, fate in self._dress(fates)[0].items():
            reads, back = self._reads(material, fate), np.linalg.inv(np.reshape(fate.view, (3, 3)))
            transforms: list[Array] = [read.transform @ back for read in reads]
            for read, transform in zip(reads, transforms, strict=True):
                read.point(read.texture, fate.uv_set, transform)
        self._declare(TRANSFORM)

    def carry(self, moved: list[Moved], pictures: Pictures) -> None:
        fates = {
            (it.piece.primitive, material): _Fate(it.piece.source, (), it.sheet, it.piece.written, look)
            for it in moved
            for material, look in it.piece.looks.items()
        }
        dressed, given_up = self._dress(fates)
        self._held = self._paint.references.held(moved[0].piece.source, given_up)
        for material, fate in dressed.items():
            assert fate.look
            for read in self._reads(material, fate):
                new = {
                    it: pictures[fate.look.images[read.trail, it], fate.sheet]
                    for it in self._paint.sources(read)
                }
                read.point(self._texture(read.texture, new), fate.written, np.eye(3))
        self._declare(TRANSFORM)
        self._declare(WEBP)

    def _reads(self, material: int, fate: _Fate) -> list[Read]:
        return [read for read in materials.reads(self._root, material) if read.uv_set == fate.uv_set]

    def _dress(self, fates: Mapping[tuple[Primitive, int], _Fate]) -> tuple[dict[int, _Fate], set[int]]:
        """Gives each user a material for its fate. Returns those to change, and which are no copies."""
        users: dict[int, dict[_Fate | None, list[Json]]] = {}
        for primitive in self._primitives:
            for dresser in dressers(primitive.within(self._root)):
                fate = fates.get((primitive, dresser["material"]))
                fate = fate if fate and self._paint.reads(dresser["material"], fate.uv_set) else None
                users.setdefault(dresser["material"], {}).setdefault(fate, []).append(dresser)
        dressed: dict[int, _Fate] = {}
        for material, by_fate in users.items():
            for nth, fate in enumerate(sorted(by_fate, key=lambda it: it is not None)):
                number = self._copy(material) if nth else material
                for dresser in by_fate[fate]:
                    dresser["material"] = number
                dressed |= {number: fate} if fate else {}
        return dressed, dressed.keys() & users.keys()

    def _copy(self, material: int) -> int:
        if material in self._paint.bindings:
            raise FileError(
                f'the material "{self._paint.names[material]}" is animated, so it cannot be copied for only '
                "some of its faces: pack all of them, into one texture set"
            )
        listed, of_vrm = self._root["materials"], materials.vrm_materials(self._root)
        for each in (listed, of_vrm) if len(of_vrm) == len(listed) else (listed,):
            each.append(copy.deepcopy(each[material]))
            each[-1]["name"] = f"{self._paint.names[material]}.{len(each) - 1:03}"
        return len(listed) - 1

    def _successor(self, kind: str, old: int, held: set[int]) -> int:
        """The entry itself, the first time that one which nothing else needs is asked for. Or else a copy."""
        if old not in held:
            held.add(old)
            return old
        self._root[kind].append(copy.deepcopy(self._paint.file.all(kind)[old]))
        return len(self._root[kind]) - 1

    def _texture(self, old: int, new: dict[str | None, Picture]) -> int:
        key = old, tuple(new.values())
        if key in self._textures or not new:
            return self._textures.get(key, old)
        number = self._textures[key] = self._successor("textures", old, self._held[0])
        texture = self._root["textures"][number]
        for holder, image in materials.sources(texture).items():
            # The core format has no WebP.
            place = (
                WEBP if new[holder].suffix == ".webp" and len(new) == 1 else holder if len(new) > 1 else None
            )
            if place != holder and holder:
                schema.drop_extension(texture, holder)
            elif place != holder:
                del texture["source"]
            owner = texture.setdefault("extensions", {}).setdefault(place, {}) if place else texture
            owner["source"] = self._image(image, new[holder])
        sampler = self._paint.file.all("samplers")[texture["sampler"]] if "sampler" in texture else {}
        wraps = {sampler.get(axis, _REPEAT) for axis in ("wrapS", "wrapT")}
        if wraps != {_REPEAT} and any(picture.repeats for picture in new.values()):
            texture["sampler"] = len(self._root["samplers"])
            self._root["samplers"].append(sampler | {"wrapS": _REPEAT, "wrapT": _REPEAT})
        return number

    def _image(self, old: int, picture: Picture) -> int:
        if (old, picture) not in self._image_numbers:
            number = self._image_numbers[old, picture] = self._successor("images", old, self._held[1])
            self.images[number] = picture
            if number != old:
                self._root["images"][number]["name"] = picture.name
        return self._image_numbers[old, picture]

    def _declare(self, name: str) -> None:
        """Lists an extension that has come into use, and no longer one that has gone out of it."""
        was, now = (
            any(trail[-2:] == ("extensions", name) for trail, _ in schema.walk(it))
            for it in (self._paint.file.json, self._root)
        )
        textures = self._root.get("textures", [])
        is_required = name == WEBP and any(materials.sources(it).keys() == {WEBP} for it in textures)
        for key, is_wanted in {"extensionsUsed": now, "extensionsRequired": is_required}.items():
            listed = self._root.get(key, [])
            if is_wanted and name not in listed:
                self._root[key] = [*listed, name]
            elif was and not now and name in listed:
                listed.remove(name)
                if not listed:
                    del self._root[key]
