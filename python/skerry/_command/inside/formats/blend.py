"""Blender's own files, which keep everything."""

from pathlib import Path

import bpy

from ...place import Place
from .. import output
from .base import Format, run


class Blend(Format):
    name = "blend"
    keeps_leftovers = True
    _mode = "OBJECT"

    def _read(self, file: Path) -> None:
        self.rebuilt = False
        run(bpy.ops.wm.open_mainfile, file, load_ui=True, use_scripts=False)
        with file.open("rb") as stream:
            self.settings["compress"] = stream.read(7) != b"BLENDER"
        if tuple(bpy.data.version[:2]) > bpy.app.version[:2]:
            saved_by = ".".join(map(str, bpy.data.version[:2]))
            self.warnings.append(
                f"The file is from Blender {saved_by}. What {bpy.app.version_string} does not know is lost."
            )
        if bpy.context.mode != "OBJECT":
            self._mode = bpy.context.object.mode
            bpy.ops.object.mode_set(mode="OBJECT")

    def _write(self, place: Place, new_images: list[bpy.types.Image]) -> None:
        if place.images_chosen:
            output.unpack(new_images, place)
            for image in new_images:
                start = Path(bpy.data.filepath).parent if bpy.data.filepath else place.final.parent
                image.filepath_raw = bpy.path.relpath(image.filepath_raw, start=str(start))
        if self._mode != "OBJECT":
            bpy.ops.object.mode_set(mode=self._mode)
        run(bpy.ops.wm.save_as_mainfile, place.beside(), copy=True, relative_remap=True, **self.settings)
        place.beside().replace(place.staged)
