"""Moves prims about in an exported layer, and then mends whatever points at them.

USD's own NamespaceEditor searches the whole stage for each move, which takes too long for thousands.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pxr import Sdf, UsdUtils


def descendants(prim: Any) -> Iterator[Any]:
    for child in list(prim.nameChildren):
        yield child
        yield from descendants(child)


def make_assets_relative(layer: Any, folder: Path) -> None:
    """The exporter does this only for a path that names a file, which that of a UDIM image does not."""

    def relative(path: str) -> str:
        if Path(path).is_absolute() and Path(path).drive == folder.drive:
            return Path(os.path.relpath(path, folder)).as_posix()
        return path

    UsdUtils.ModifyAssetPaths(layer, relative)


class Mover:
    """Works on prim specs, each of which follows its prim when that moves."""

    def __init__(self, layer: Any) -> None:
        self._layer = layer
        self._by_first_path = {prim.path: prim for prim in descendants(layer.pseudoRoot)}
        self._first_paths = {prim: path for path, prim in self._by_first_path.items()}

    def move(self, prim: Any, path: Any) -> None:
        """Does nothing if the place is taken."""
        if self._layer.GetPrimAtPath(path):
            return
        if not self._layer.GetPrimAtPath(path.GetParentPath()):
            folder = Sdf.CreatePrimInLayer(self._layer, path.GetParentPath())
            while folder and folder.specifier == Sdf.SpecifierOver and folder != self._layer.pseudoRoot:
                folder.specifier, folder.typeName = Sdf.SpecifierDef, "Scope"
                folder = folder.nameParent
        edit = Sdf.BatchNamespaceEdit()
        edit.Add(Sdf.NamespaceEdit(prim.path, path, Sdf.NamespaceEdit.atEnd))
        self._layer.Apply(edit)

    def unwrap(self, wrapper: Any, inner: Any) -> None:
        """Puts a prim in the place of its parent, whose properties and other children it takes."""
        path = wrapper.path
        self.move(inner, path.ReplaceName("skerry_spare"))
        for child in list(wrapper.nameChildren):
            self.move(child, inner.path.AppendChild(child.name))
        for each in wrapper.properties:
            Sdf.CopySpec(self._layer, each.path, self._layer, inner.path.AppendProperty(each.name))
        self._by_first_path[self._first_paths[wrapper]] = inner
        self.remove(wrapper)
        self.move(inner, path)

    def remove(self, prim: Any) -> None:
        del self._layer.GetPrimAtPath(prim.path.GetParentPath()).nameChildren[prim.name]

    def mend(self) -> None:
        def moved(path: Any) -> Any:
            prim = self._by_first_path.get(path.GetPrimPath())
            return path.ReplacePrefix(path.GetPrimPath(), prim.path) if prim else path

        for prim in descendants(self._layer.pseudoRoot):
            prim.referenceList.ModifyItemEdits(
                lambda each: Sdf.Reference(each.assetPath, moved(each.primPath))
            )
            for relationship in prim.relationships:
                relationship.targetPathList.ModifyItemEdits(moved)
            for attribute in prim.attributes:
                attribute.connectionPathList.ModifyItemEdits(moved)
