"""Follows the connections in a USD material."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any


def textures(material: Any) -> Iterator[tuple[str, Any]]:
    """Each texture shader that feeds its surface, with the name of the input that it feeds."""
    from pxr import UsdShade

    surface, *_ = material.ComputeSurfaceSource()
    for socket in surface.GetInputs() if surface else []:
        for source in socket.GetValueProducingAttributes(True):
            shader = UsdShade.Shader(source.GetPrim())
            if shader and shader.GetShaderId() == "UsdUVTexture":
                yield socket.GetBaseName(), shader


def value(shader: Any, name: str) -> Any:
    """That of an input, which may come from the material's own inputs."""
    socket = shader.GetInput(name)
    return next((each.Get() for each in socket.GetValueProducingAttributes()), None) if socket else None


def file_name(asset_path: str) -> str:
    """Also of a file in a package, whose path is `a.usdz[maps/b.png]`."""
    return PureWindowsPath(
        asset_path.removesuffix("]").rpartition("[")[2] if asset_path.endswith("]") else asset_path
    ).name
