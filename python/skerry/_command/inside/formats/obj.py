"""Wavefront OBJ."""

import re
from pathlib import Path
from typing import Any

import bpy

from ...errors import FileError
from .. import output
from ..output import Place
from .base import Format, point_from_stage, run, used_images

_SPACE = "\ue000"  # stands in for the spaces in names, which the exporter would turn into underscores


def _has(text: bytes, keyword: bytes) -> bool:
    return re.search(rb"^[ \t]*(?:%s)[ \t]+\S" % keyword, text, re.MULTILINE) is not None


class Obj(Format):
    name = "OBJ"
    _groups_are_objects = False

    def require_fit(self, options: dict[str, Any]) -> None:
        if options.get("target_uv_map"):
            raise FileError("an OBJ file holds one UV map, so --target-uv-map needs another format for OUT")

    def _read(self, file: Path) -> None:
        text = file.read_bytes()
        _require_whole(text)
        self.side_files = _libraries(text, file)
        materials = b"\n".join(library.read_bytes() for library in self.side_files if library.is_file())
        if _has(text, b"usemtl") and not materials:
            self.warnings.append("The .mtl file is missing, so the materials have only their names.")
        # Maya and 3ds Max name objects with `g`. Beside `o`, it names parts of them.
        self._groups_are_objects = _has(text, b"g") and not _has(text, b"o")
        self.settings = {
            "export_normals": _has(text, b"vn"),
            "export_materials": _has(text, b"usemtl"),
            "export_pbr_extensions": _has(materials, b"(?:map_)?P[rmsc]"),
            "export_vertex_groups": _has(text, b"g") and _has(text, b"o"),
            "export_smooth_groups": not _has(text, b"vn"),
        }
        # Left as they are, the axes cost no rounding.
        axes = {"forward_axis": "Y", "up_axis": "Z"} if self.round_trip else {}
        self.settings |= axes
        run(
            bpy.ops.wm.obj_import,
            file,
            use_split_groups=self._groups_are_objects,
            import_vertex_groups=self.settings["export_vertex_groups"],
            **axes,
        )

    def _write(self, place: Place, new_images: list[bpy.types.Image]) -> None:
        output.unpack(used_images(), place)
        point_from_stage(used_images(), place)
        for named in [*bpy.data.objects, *bpy.data.materials]:
            if named.is_editable:
                named.name = named.name.replace(" ", _SPACE)
        has_colours = any(mesh.color_attributes for mesh in bpy.data.meshes)
        run(
            bpy.ops.wm.obj_export,
            place.staged,
            path_mode="RELATIVE",
            export_colors=has_colours,
            **self.settings,
        )
        for file in place.here.glob("*.*"):
            if file.is_file():
                text = file.read_bytes().replace(_SPACE.encode(), b" ")
                file.write_bytes(text.replace(b"\no ", b"\ng ") if self._groups_are_objects else text)


def _libraries(text: bytes, file: Path) -> set[Path]:
    """The .mtl files that Blender looks for."""
    names = re.findall(rb'^[ \t]*mtllib[ \t]+"?([^"\r\n]*[^"\s])', text, re.MULTILINE)
    named = {file.parent / name.decode(errors="surrogateescape").replace("\\", "/") for name in names}
    return {library.resolve() for library in named} | {file.with_suffix(".mtl")}


def _require_whole(text: bytes) -> None:
    """The format has no end mark, and Blender reads any bytes without complaint."""
    if not _has(text, b"v"):
        raise FileError("it is not an OBJ file, or is truncated: it has no vertices")
    if not _has(text, b"f"):
        raise FileError("it has no faces, and may be truncated")
    keyword, *values = text.rpartition(b"\n")[2].split() or [b""]
    cut_face = keyword == b"f" and (
        len(values) < 3 or values[-1].endswith(b"/") or values[-1].count(b"/") != values[0].count(b"/")
    )
    if cut_face or keyword in {b"v", b"vt", b"vn"}:
        raise FileError("it is truncated: its last line is cut short")
