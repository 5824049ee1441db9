"""Blender's importers and exporters, each with the settings that change a model least."""

from pathlib import Path

from ... import suffixes
from .base import Format, cause
from .blend import Blend
from .fbx import Fbx
from .gltf import Gltf
from .obj import Obj
from .usd import Usd

__all__ = ["Format", "cause", "of"]

_BY_NAME = {each.name: each for each in (Blend, Fbx, Gltf, Obj, Usd)}


def of(file: Path) -> type[Format]:
    return _BY_NAME[suffixes.FORMATS[file.suffix.lower()]]
