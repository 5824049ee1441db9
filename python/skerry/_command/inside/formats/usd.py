"""Universal Scene Description."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from skerry._messages import listed

from ...errors import FileError
from ...place import Place
from .. import output, usd_library
from . import usd_wrapping
from .base import Format, point_from_stage, run, used_images

if TYPE_CHECKING:
    from .usd_patch import Patch
    from .usd_stage import Original


@contextmanager
def _hooked(event: str, callback: Callable[[Any], object] | None) -> Iterator[None]:
    if callback is None:  # without pxr, even an empty hook aborts Blender
        yield
        return
    errors = []

    def call(context: Any) -> bool:
        try:
            callback(context)
        except Exception as error:  # Blender would print it, and write a file that is half mended
            errors.append(error)
        return not errors

    members = {"bl_idname": "skerry", "bl_label": "Skerry", event: staticmethod(call)}
    hook = type("SkerryHook", (bpy.types.USDHook,), members)
    bpy.utils.register_class(hook)
    try:
        yield
    finally:
        bpy.utils.unregister_class(hook)
    if errors:
        raise errors[0]


class Usd(Format):
    name = "USD"
    _original: "Original | None" = None  # what the export is to be made like
    _patch: "Patch | None" = None
    _wraps: usd_wrapping.Wraps | None = None  # if they are known

    def _read(self, file: Path) -> None:
        if file.suffix.lower() == ".usdz" and not zipfile.is_zipfile(file):
            # USD opens one that breaks off after its first layer, and only the textures are missing.
            raise FileError("it is truncated, or not a USDZ package")
        if usd_library.is_there():
            self._open_stage(file)
        else:
            self.rebuilt = True
            self._wraps = usd_wrapping.of_text(file)
            self.warnings.append(
                "The output has Blender's own prim paths, unit, up axis and frame rate. "
                "Keeping the stage's needs Blender 4.4 or later."
            )
        listener = self._patch or self._original
        with _hooked("on_import", listener.note_objects if listener else None):
            run(
                bpy.ops.wm.usd_import,
                file,
                import_visible_only=False,
                import_shapes=self.rebuilt,  # a Cube prim has no UVs to pack or to miss
                import_guide=True,
                import_proxy=True,
                import_all_materials=True,
                import_subdiv=True,
                import_subdivision=True,
                import_textures_mode="IMPORT_PACK" if file.suffix.lower() == ".usdz" else "IMPORT_NONE",
                merge_parent_xform=self.rebuilt and not self.round_trip,
                apply_unit_conversion_scale=not self._original,
            )
        for obj in bpy.data.objects:
            for modifier in obj.modifiers:
                if modifier.type == "MESH_SEQUENCE_CACHE":
                    modifier.read_data -= {"UV"}  # it would read the old UVs again on every frame
        self.settings = {
            "root_prim_path": "",
            "rename_uvmaps": False,
            "author_blender_name": False,
        }
        if self._original:
            self.settings |= self._original.set_up_scene()

    def _open_stage(self, file: Path) -> None:
        from pxr import Usd

        from .usd_patch import Patch, is_composed
        from .usd_stage import Original

        stage = Usd.Stage.Open(str(file))
        self.side_files = {Path(layer.realPath) for layer in stage.GetUsedLayers() if layer.realPath}
        if is_composed(stage):
            self.warnings.append("The stage's layers, references and variants were flattened into one file.")
        if not self.rebuilt:
            self._patch = Patch(file, self.warnings)
            return
        self._wraps = usd_wrapping.of_stage(stage)
        if self.round_trip:
            self._original = Original(stage)

    def require_carriable(self, objects: list[bpy.types.Object]) -> None:
        usd_wrapping.require_read_rightly(self._wraps, objects, self.warnings)

    def _write(self, place: Place, new_images: list[bpy.types.Image]) -> None:
        if self._patch:
            self._patch.write(place)
            self._warn_of_unread(self._patch.textures_at_risk)
            return
        if self.round_trip and not usd_library.is_there():
            _require_images()
        if self._original:
            self._warn_of_rebuilding("shaders, primvars and the paths inside instances")
        is_package = place.staged.suffix == ".usdz"
        file = place.staged
        if not is_package:
            if not usd_library.is_there() and any(image.source == "TILED" for image in new_images):
                raise FileError("writing new UDIM images beside a USD file needs Blender 4.4 or later")
            if any(image.packed_file for image in used_images()):
                _stage_images(place)
            else:
                file = place.beside()  # there are no side files, and the textures stay where they are
        if self._original:
            self._original.prepare_export()

        def mend(context: Any) -> None:
            from .usd_paths import make_assets_relative

            if self._original:
                self._original.restore(context.get_stage())
            if not is_package:
                make_assets_relative(context.get_stage().GetRootLayer(), file.parent)

        with _hooked("on_export", mend if usd_library.is_there() else None):
            run(
                bpy.ops.wm.usd_export,
                file,
                visible_objects_only=False,
                export_animation=bool(bpy.data.actions or bpy.data.cache_files),
                use_instancing=True,
                convert_world_material=False,
                allow_unicode=True,
                export_textures=is_package,
                export_textures_mode="NEW" if is_package else "KEEP",
                **self.settings,
            )
        file.replace(place.staged)
        if self._original and self._original.lost:
            self.warnings.append(f"Blender did not keep the prims {listed(self._original.lost)}.")
        if is_package and place.images_chosen:
            output.unpack(new_images, place)


def _require_images() -> None:
    """An old importer forgets the path of a texture that is missing."""
    for material in bpy.data.materials:
        nodes = material.node_tree.nodes if material.node_tree else []
        if any(node.type == "TEX_IMAGE" and not node.image for node in nodes):
            raise FileError(
                f'a texture of the material "{material.name}" is missing, and keeping its path needs '
                "Blender 4.4 or later"
            )


def _stage_images(place: Place) -> None:
    """Copies them all, since an old exporter writes a relative path only to a file that exists."""
    for image in used_images():
        if not image.packed_file and all(image.size):
            image.pack()
    output.unpack(used_images(), place)
    point_from_stage(used_images(), place)
