"""Counts what an OBJ file holds."""

import os
from pathlib import Path

import numpy as np

from ... import obj_faces, obj_text
from .inventory import (
    COLOUR_TEXTURES,
    MATERIALS,
    NORMAL_TEXTURES,
    TEXTURES,
    UNHELD,
    Inventory,
    count_triangles,
)

_KINDS = {b"map_Kd": COLOUR_TEXTURES} | dict.fromkeys((b"map_Bump", b"map_bump", b"bump"), NORMAL_TEXTURES)


def read(inventory: Inventory) -> None:
    inventory.reader = "OBJ"
    text, _ = obj_text.plain(inventory.file)
    if not text.endswith(b"\n"):
        inventory.damage = "it is cut short"
    found = obj_faces.read(text, inventory.file.stem)
    owners = np.where(found.is_face, found.objects, -1)
    order = np.argsort(owners, kind="stable")
    corners = np.argsort(owners[found.statement_of], kind="stable")
    ends = (
        np.searchsorted(it, np.arange(len(found.object_names)))
        for it in (owners[order], owners[found.statement_of][corners])
    )
    faces_of, corners_of = (np.split(it, at)[1:] for it, at in zip((order, corners), ends, strict=True))
    for name, faces, own in zip(found.object_names, faces_of, corners_of, strict=True):
        counts = count_triangles(found.sizes[faces], found.vertices[own])
        inventory.add_mesh(name, *counts, int((found.uvs[own] >= 0).any()))
    used = np.unique(found.materials[found.is_face])
    materials = {found.material_names[number] for number in used} - {b"", b"(null)"}
    for material in materials:
        inventory.add(MATERIALS, material.decode())
    if undefined := materials - _read_libraries(inventory, text, materials):
        inventory.damage = f'its material "{min(undefined).decode()}" is missing or cut short'


def _read_libraries(inventory: Inventory, text: bytes, used: set[bytes]) -> set[bytes]:
    """Returns the materials that are defined whole."""
    seen, whole = set(), set()

    def exists(path: Path) -> bool:
        return os.path.isfile(inventory.located(path))  # noqa: PTH113 (it never raises)

    for library in filter(exists, obj_text.libraries(text, inventory.file, exists)):
        for name, body in obj_text.materials(obj_text.plain(inventory.located(library))[0]):
            if name in seen or name not in used:
                continue
            seen.add(name)
            if body.endswith(b"\n") and obj_text.has(body, b"illum|d"):  # as Blender writes each
                whole.add(name)
            paths = {
                _KINDS.get(each["role"], each["role"]): each["path"]
                for each in obj_text.TEXTURE.finditer(body)
            }
            for role, path in paths.items():
                image = obj_text.texture_file(path, library)
                kind, excuse = (TEXTURES, UNHELD) if isinstance(role, bytes) else (role, "")
                inventory.add_texture(kind, image.name, inventory.has_image(image), excuse)
    return whole
