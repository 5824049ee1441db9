"""Wavefront OBJ."""

import codecs
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import bpy

from skerry import _messages

from ...errors import FileError
from .. import output
from ..output import Place
from ..textures import path_of
from .base import Format, point_from_stage, run, used_images

_MTLLIB = re.compile(rb'^[ \t]*mtllib[ \t]+"?([^"\r\n]*[^"\s])', re.MULTILINE)
_SPACE = "\ue000"  # stands in for the spaces in names, which the exporter would turn into underscores


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Older exporters write Windows-1252, whose accented letters Blender would drop from names."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("skerry-latin", _as_windows_text)


def _has(text: bytes, keyword: bytes) -> bool:
    return re.search(rb"^[ \t]*(?:%s)[ \t]+\S" % keyword, text, re.MULTILINE) is not None


class Obj(Format):
    name = "OBJ"
    _groups_are_objects = False

    def require_fit(self, options: dict[str, Any]) -> None:
        if options.get("target_uv_map"):
            target = _messages.named("target_uv_map", "--target-uv-map")
            sentence = "an OBJ file holds one UV map, so ", target, " needs another format for OUT"
            raise FileError(*sentence, remedies=[{"target_uv_map": ""}])

    def _read(self, file: Path) -> None:
        text, as_found = _plain_text(file)
        _require_whole(text)
        self.side_files = _libraries(text, file)
        libraries = {each: _plain_text(each) for each in sorted(self.side_files) if each.is_file()}
        materials = b"\n".join(library for library, _ in libraries.values())
        as_found &= all(same for _, same in libraries.values())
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
        with tempfile.TemporaryDirectory() as scratch:
            run(
                bpy.ops.wm.obj_import,
                file if as_found else _plain_copy(Path(scratch, file.name), text, materials),
                validate_meshes=False,  # it would drop the back of a double-sided face
                use_split_groups=self._groups_are_objects,
                import_vertex_groups=self.settings["export_vertex_groups"],
                **axes,
            )
        for image in [] if as_found else bpy.data.images:
            if path_of(image).as_posix().encode() not in materials.replace(b"\\", b"/"):  # it was relative
                image.filepath = str(next(iter(libraries)).parent / os.path.relpath(path_of(image), scratch))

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


def _plain_text(file: Path) -> tuple[bytes, bool]:
    """As Blender can read it, and whether it was so. After a byte-order mark it drops a line in silence."""
    found = file.read_bytes()
    is_utf16 = found.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = found.decode("utf-16" if is_utf16 else "utf-8-sig", "skerry-latin").encode()
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    return text, text == found


def _plain_copy(file: Path, text: bytes, materials: bytes) -> Path:
    file.with_name("plain.mtl").write_bytes(materials)
    file.write_bytes(b"mtllib plain.mtl\n" + _MTLLIB.sub(b"#", text))
    return file


def _libraries(text: bytes, file: Path) -> set[Path]:
    """The .mtl files that Blender looks for."""
    names = _MTLLIB.findall(text)
    named = {file.parent / name.decode().replace("\\", "/") for name in names}
    return {library.resolve() for library in named} | {file.with_suffix(".mtl")}


def _require_whole(text: bytes) -> None:
    """The format has no end mark, and Blender reads any bytes without complaint."""
    if not _has(text, b"v"):
        raise FileError("it is not an OBJ file, or is truncated: it has no vertices")
    if not _has(text, b"f"):
        raise FileError("it has no faces, and may be truncated")
    if re.search(rb"^[ \t]*v[tn]?[ \t][^#\n]*\d,\d", text, re.MULTILINE):
        raise FileError("its numbers have decimal commas: export it again with decimal points")
    keyword, *values = text.rpartition(b"\n")[2].split() or [b""]
    cut_face = keyword == b"f" and (
        len(values) < 3 or values[-1].endswith(b"/") or values[-1].count(b"/") != values[0].count(b"/")
    )
    if cut_face or keyword in {b"v", b"vt", b"vn"}:
        raise FileError("it is truncated: its last line is cut short")
