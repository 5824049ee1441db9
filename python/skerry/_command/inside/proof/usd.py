"""Reads a USD stage with USD's own library."""

import zipfile
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from ..formats import usd_shaders
from .inventory import (
    ANIMATIONS,
    CHANNELS,
    COLOUR_TEXTURES,
    MATERIALS,
    NORMAL_TEXTURES,
    TEXTURES,
    UNHELD,
    UV_MAPS,
    Inventory,
    count_triangles,
    is_whole_image,
    names_image,
)

_KINDS = {"diffuseColor": COLOUR_TEXTURES, "normal": NORMAL_TEXTURES}
_MOTION = ("xformOp:", "points", "rotations", "translations", "scales", "blendShapeWeights")


def read(inventory: Inventory) -> None:
    from pxr import Usd, UsdGeom, UsdShade

    inventory.reader = "USD"
    packaged = _packaged_images(inventory)
    stage = Usd.Stage.Open(str(inventory.file))
    prims = list(stage.Traverse(Usd.TraverseInstanceProxies()))
    meshes = [prim for prim in prims if prim.IsA(UsdGeom.Mesh)]
    solid = [prim for prim in meshes if _add_mesh(inventory, prim)]
    parts = [each for prim in solid for each in (prim, *prim.GetChildren())]
    bound = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(parts)[0]
    # By name, since Blender makes one material of those that instances repeat.
    for name, material in {each.GetPrim().GetName(): each for each in bound if each}.items():
        inventory.add(MATERIALS, name)
        for role, texture in usd_shaders.textures(material):
            asset = usd_shaders.value(texture, "file")
            if getattr(asset, "path", ""):
                file = usd_shaders.file_name(asset.path)
                within = [is_whole for member, is_whole in packaged.items() if names_image(file, member)]
                is_whole = all(within) if within else inventory.has_image(asset.resolvedPath or asset.path)
                inventory.add_texture(
                    _KINDS.get(role, TEXTURES), file, is_whole, "" if role in _KINDS else UNHELD
                )
    moving = [prim for prim in prims if any(map(_moves, prim.GetAuthoredAttributes()))]
    for prim in moving:
        inventory.add(CHANNELS, prim.GetName(), 1, UNHELD)
    is_held = any(prim.GetTypeName() in {"Xform", "Mesh", "SkelAnimation"} for prim in moving)
    inventory.add(ANIMATIONS, "time samples", bool(moving), "" if is_held else UNHELD)


def _packaged_images(inventory: Inventory) -> dict[str, bool]:
    """Whether each file in a package is whole, by its name. Reading one checks its CRC."""
    if inventory.file.suffix.lower() != ".usdz":
        return {}
    with zipfile.ZipFile(inventory.file) as package:
        return {PurePosixPath(name).name: is_whole_image(package.read(name)) for name in package.namelist()}


def _add_mesh(inventory: Inventory, prim: Any) -> bool:
    """Returns whether it has faces."""
    from pxr import Sdf, Usd, UsdGeom

    mesh, start = UsdGeom.Mesh(prim), Usd.TimeCode.EarliestTime()
    sizes, vertices = (
        np.array(each.Get(start) or [], int)
        for each in (mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr())
    )
    triangles, doubled = count_triangles(sizes.clip(0), vertices)
    maps = sum(
        each.GetTypeName() in (Sdf.ValueTypeNames.TexCoord2fArray, Sdf.ValueTypeNames.Float2Array)
        and each.GetInterpolation() in {"vertex", "varying", "faceVarying"}
        for each in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    )
    name = str(prim.GetPath())
    inventory.add_mesh(name, triangles, doubled, 0 if doubled else maps)
    inventory.add(UV_MAPS, name, maps if doubled else 0, UNHELD)  # the importer reads none of such a mesh
    return bool(triangles)


def _moves(attribute: Any) -> bool:
    if not attribute.GetName().startswith(_MOTION):
        return False
    values = map(attribute.Get, attribute.GetTimeSamples())
    first = next(values, None)
    return any(each != first for each in values)
