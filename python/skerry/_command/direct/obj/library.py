"""An OBJ file's materials: the images that they read, and one .mtl file for the output."""

import functools
import os
import re
from pathlib import Path

from skerry._paint.model import IDENTITY, Image, Look, Sampling

from ... import obj_text
from ...place import Place
from .. import images
from ..images import Shelf
from ..parts import BARE

_BY_UV = re.compile(rb"(?!refl|map_refl)")


class Library:
    def __init__(self, text: bytes, file: Path) -> None:
        self.named = obj_text.libraries(text, file)
        self.texts = {it: obj_text.plain(it)[0] for it in self.named if os.path.isfile(it)}  # noqa: PTH113 (it never raises)
        self.textures: dict[bytes, list[Path]] = {}  # by material, with the colour first
        for library, own in self.texts.items():
            for name, body in obj_text.materials(own):
                lines = sorted(obj_text.TEXTURE.finditer(body), key=lambda line: line["role"] != b"map_Kd")
                files = [
                    obj_text.texture_file(it["path"], library) for it in lines if _BY_UV.match(it["role"])
                ]
                self.textures.setdefault(name, files)
        self.look = functools.cache(self._look)
        self._image = functools.cache(_image)

    def _look(self, material: bytes) -> Look:
        files = self.textures.get(material, [])
        found = {file: Sampling(self._image(file), IDENTITY, ("REPEAT", "REPEAT"), False) for file in files}
        return Look(material.decode(), material, images=found) if material else BARE

    def save(self, file: Path, used: set[bytes], place: Place, shelf: Shelf) -> None:
        """The textures stay where they are. A material that is missing keeps its name."""

        def mended(library: Path, line: re.Match[bytes]) -> bytes:
            image = obj_text.texture_file(line["path"], library)
            if '"' in place.relative(image) and (data := _content(image)):  # readers drop a quote
                image = shelf.put(place, image.name, data)
            return line[0].removesuffix(line["path"]) + os.fsencode(place.relative(image))

        parts = [obj_text.TEXTURE.sub(functools.partial(mended, it), text) for it, text in self.texts.items()]
        parts += [b"newmtl " + name for name in sorted(used - self.textures.keys())]
        file.write_bytes(b"".join(part if part.endswith(b"\n") else part + b"\n" for part in parts))


def _content(file: Path) -> bytes:
    return file.read_bytes() if os.path.isfile(file) else b""  # noqa: PTH113 (it never raises)


def _image(file: Path) -> Image:
    return images.described(file, file.name, _content(file), is_colour=True, is_straight=False)
