"""What Blender's importer drops of a USD stage, and how to give it back to the exporter's."""

from typing import Any

import bpy
from pxr import Gf, Sdf, UsdGeom, UsdShade

from .usd_paths import Mover, descendants

_ROUNDING = 1e-6  # of float32, in a transform that was turned to Z up and back
_GROUPS = {"", "Xform", "Scope", "SkelRoot"}
_REBUILT = {"", "Scope", "Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation"}  # never missed


class Original:
    """The stage that was read."""

    def __init__(self, stage: Any) -> None:
        self._stage = stage
        self._prims = list(self._stage.Traverse())
        self._metres_per_unit = float(self._stage.GetMetadata("metersPerUnit"))
        self._objects: dict[Any, bpy.types.Object] = {}
        self._names: dict[str, str] = {}
        self.lost: list[str] = []  # the paths that the export lacks

    def note_objects(self, context: Any) -> None:
        """The importer's hook."""
        for path, made in context.get_prim_map().items():
            prim = self._stage.GetPrimAtPath(str(path))
            if prim and not prim.IsInPrototype():
                self._objects |= {prim.GetPath(): each for each in made if isinstance(each, bpy.types.Object)}

    def set_up_scene(self) -> dict[str, Any]:
        """Gives the scene the stage's unit, for texel density, and returns the exporter's settings."""
        bpy.context.scene.unit_settings.scale_length = self._metres_per_unit
        settings: dict[str, Any] = {"convert_orientation": UsdGeom.GetStageUpAxis(self._stage) == "Y"}
        root = self._stage.GetDefaultPrim()
        if root and root.IsA(UsdGeom.Xform) and root.GetPath() not in self._objects:
            settings["root_prim_path"] = str(root.GetPath())  # the importer skips one that Blender wrote
        return settings

    def prepare_export(self) -> None:
        materials = [prim.GetPath() for prim in self._prims if prim.IsA(UsdShade.Material)]
        for number, (path, obj) in enumerate(self._objects.items()):
            # Blender's names are unique in a file, and USD's only among siblings.
            obj.name = f"skerry_prim_{number}"
            self._names[obj.name] = path.name
            parent = self._objects.get(path.GetParentPath())
            if parent and obj.parent and obj.parent == obj.find_armature():  # the importer hung it there
                world = obj.matrix_world.copy()
                obj.parent = parent
                obj.matrix_world = world
        # The folders in and around materials came in as empties, and one may hold the exporter's place.
        near = {path.GetParentPath() for path in materials}
        parents = {obj.parent for obj in bpy.data.objects}
        bpy.data.batch_remove(
            [
                obj
                for path, obj in self._objects.items()
                if obj.type == "EMPTY"
                and obj not in parents
                and (path in near or any(map(path.HasPrefix, materials)))
            ]
        )

    def restore(self, stage: Any) -> None:
        """Makes the exported stage like this one."""
        layer = stage.GetRootLayer()
        with Sdf.ChangeBlock():
            mover = Mover(layer)
            self._restore_paths(mover, layer.pseudoRoot)
            self._move_materials_back(mover, layer)
            mover.mend()
        for old in self._prims:
            if new := stage.GetPrimAtPath(old.GetPath()):
                _restore_prim(old, new)
            elif old.GetTypeName() not in _REBUILT:
                self.lost.append(str(old.GetPath()))
        UsdGeom.SetStageMetersPerUnit(stage, self._metres_per_unit)
        stage.SetTimeCodesPerSecond(self._stage.GetTimeCodesPerSecond())
        stage.ClearDefaultPrim()
        if root := self._stage.GetDefaultPrim():
            layer.defaultPrim = root.GetName()

    def _restore_paths(self, mover: Mover, parent: Any) -> None:
        for prim in list(parent.nameChildren):
            if name := self._names.get(prim.name):
                mover.move(prim, prim.path.ReplaceName(name))
                old = self._stage.GetPrimAtPath(prim.path)
                data = [child for child in prim.nameChildren if child.name not in self._names]
                # The exporter writes an object as an Xform around its mesh, skeleton, camera or light.
                if old and old.GetTypeName() not in _GROUPS and len(data) == 1:
                    mover.unwrap(prim, data[0])
                    prim = data[0]
            self._restore_paths(mover, prim)

    def _move_materials_back(self, mover: Mover, layer: Any) -> None:
        """The exporter gathers them in one folder, which may lie outside the default prim."""
        homes = {prim.GetName(): prim.GetPath() for prim in self._prims if prim.IsA(UsdShade.Material)}
        usual = next((path.GetParentPath() for path in homes.values()), None)
        for prim in [prim for prim in descendants(layer.pseudoRoot) if prim.typeName == "Material"]:
            folder = prim.nameParent
            mover.move(prim, homes.get(prim.name) or (usual or folder.path).AppendChild(prim.name))
            if not folder.nameChildren and not self._stage.GetPrimAtPath(folder.path):
                mover.remove(folder)


def _restore_prim(old: Any, new: Any) -> None:
    if not old.HasAttribute("xformOpOrder") or not old.GetAttribute("xformOpOrder").HasAuthoredValue():
        _remove_identity(new)
        if old.IsA(UsdGeom.Scope) and new.IsA(UsdGeom.Xform) and not new.GetAuthoredPropertyNames():
            new.SetTypeName("Scope")
    if old.HasMetadata("kind"):
        new.SetMetadata("kind", old.GetMetadata("kind"))
    for name in ("visibility", "purpose"):
        attribute = old.GetAttribute(name)
        if attribute and attribute.HasAuthoredValue() and attribute.Get() is not None:
            new.CreateAttribute(name, Sdf.ValueTypeNames.Token, custom=False).Set(attribute.Get())
    if old.IsA(UsdGeom.Mesh) and new.IsA(UsdGeom.Mesh):
        UsdGeom.Mesh(new).GetDoubleSidedAttr().Set(UsdGeom.Mesh(old).GetDoubleSidedAttr().Get())


def _remove_identity(prim: Any) -> None:
    """The exporter gives every object a transform."""
    xformable = UsdGeom.Xformable(prim)
    if xformable and Gf.IsClose(xformable.GetLocalTransformation(0), Gf.Matrix4d(1), _ROUNDING):
        for name in prim.GetAuthoredPropertyNames():
            if name.startswith("xformOp"):
                prim.RemoveProperty(name)
