"""Wavefront OBJ."""

import functools
import os
import re
import tempfile
from pathlib import Path

import bpy

from ... import obj_text
from ...obj_text import has
from ...place import Place
from .. import output
from ..textures import path_of
from .base import Format, point_from_stage, run, used_images

_SPACE = "\ue000"  # stands in for the spaces in names, which the exporter would turn into underscores


class Obj(Format):
    name = "OBJ"
    holds_many_maps = False
    _groups_are_objects = False

    def _read(self, file: Path) -> None:
        self.rebuilt = True
        text, as_found = obj_text.plain(file)
        obj_text.require_whole(text)
        named = obj_text.libraries(text, file)
        self.side_files = set(named)
        libraries = {each: obj_text.plain(each) for each in named if os.path.isfile(each)}  # noqa: PTH113 (it never raises)
        materials = b"\n".join(library for library, _ in libraries.values())
        as_found &= all(same for _, same in libraries.values())
        # Blender takes a line for one name, and drops the quotes within a path.
        lines = b"\n".join(obj_text.LIBRARIES.findall(text))
        as_found &= not re.search(rb'(?i)"|\.mtl[ \t]', lines) and b'"' not in materials
        if has(text, b"usemtl") and not materials:
            self.warnings.append("The .mtl file is missing, so the materials have only their names.")
        # Maya and 3ds Max name objects with `g`. Beside `o`, it names parts of them.
        self._groups_are_objects = has(text, b"g") and not has(text, b"o")
        self.settings = {
            "export_normals": has(text, b"vn"),
            "export_materials": has(text, b"usemtl"),
            "export_pbr_extensions": has(materials, b"(?:map_)?P[rmsc]"),
            "export_vertex_groups": has(text, b"g") and has(text, b"o"),
            "export_smooth_groups": not has(text, b"vn"),
        }
        # Left as they are, the axes cost no rounding.
        axes = {"forward_axis": "Y", "up_axis": "Z"} if self.round_trip else {}
        self.settings |= axes
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, file.name)
            texts = {path: library for path, (library, _) in libraries.items()}
            stood_for = {} if as_found else _plain_copy(copy, text, texts)
            run(
                bpy.ops.wm.obj_import,
                file if as_found else copy,
                validate_meshes=False,  # it would drop the back of a double-sided face
                use_split_groups=self._groups_are_objects,
                import_vertex_groups=self.settings["export_vertex_groups"],
                **axes,
            )
        for image in [] if as_found else list(bpy.data.images):
            _point_at(image, stood_for.get(path_of(image).name, path_of(image)))

    def _write(self, place: Place, new_images: list[bpy.types.Image]) -> None:
        for image in used_images():
            has_quote = any('"' in part for part in set(path_of(image).parts) - set(place.final.parent.parts))
            if has_quote and not image.packed_file and all(image.size):
                image.pack()  # so that a copy is made under a path that readers can follow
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


def _plain_copy(file: Path, text: bytes, libraries: dict[Path, bytes]) -> dict[str, Path]:
    """With one library, in which simple names stand for the textures. Returns the file of each name."""
    names: dict[Path, str] = {}

    def renamed(library: Path, line: re.Match[bytes]) -> bytes:
        name = names.setdefault(obj_text.texture_file(line["path"], library), f"skerry{len(names)}")
        return line[0].removesuffix(line["path"]) + name.encode()

    parts = [obj_text.TEXTURE.sub(functools.partial(renamed, path), each) for path, each in libraries.items()]
    file.with_name("plain.mtl").write_bytes(b"\n".join(parts) + b"\n")
    file.write_bytes(b"mtllib plain.mtl\n" + obj_text.LIBRARIES.sub(b"#", text))
    return {name: path for path, name in names.items()}


def _point_at(placeholder: bpy.types.Image, file: Path) -> None:
    """Blender 4.2 never loads an image that it has once found missing."""
    try:
        image = bpy.data.images.load(str(file))
    except RuntimeError:
        placeholder.name, placeholder.filepath = file.name, str(file)
        return
    if placeholder.colorspace_settings.is_data:
        image.colorspace_settings.is_data = True
    placeholder.user_remap(image)
    bpy.data.images.remove(placeholder)
