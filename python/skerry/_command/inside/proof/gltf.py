"""Reads a glTF file's JSON."""

import base64
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import numpy as np

from .inventory import (
    ANIMATIONS,
    CHANNELS,
    COLOUR_TEXTURES,
    MATERIALS,
    NORMAL_TEXTURES,
    TEXTURES,
    UNHELD,
    UNSHOWN,
    Inventory,
    count_triangles,
    is_whole_image,
)

Json = dict[str, Any]

_TRIANGLES, _STRIP = 4, 5  # the modes below these are points and lines, and the one above is a fan
_INDEX_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4"}
_KINDS = {"baseColorTexture": COLOUR_TEXTURES, "normalTexture": NORMAL_TEXTURES}
_ALWAYS_KEPT = {*_KINDS, "metallicRoughnessTexture", "occlusionTexture", "emissiveTexture"}


def read(inventory: Inventory) -> None:
    inventory.reader = "glTF"
    file = _File(inventory)
    shown = set(file.below([node for scene in file.all("scenes") for node in scene.get("nodes", [])]))
    meshes = [file.measure(mesh) for mesh in file.all("meshes")]
    placed: set[int] = set()
    for number, node in enumerate(file.all("nodes")):
        if "mesh" not in node:
            continue
        excuse = "" if number in shown or not file.all("scenes") else UNSHOWN
        placed |= set() if excuse else {node["mesh"]}
        copies = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
        for _ in range(min((file.all("accessors")[each]["count"] for each in copies.values()), default=1)):
            inventory.add_mesh(file.name("meshes", node["mesh"]), *meshes[node["mesh"]], excuse)

    primitives = (each for mesh in placed for each in file.all("meshes")[mesh]["primitives"])
    of_faces: dict[int, bool] = {}
    for primitive in primitives:
        variants = primitive.get("extensions", {}).get("KHR_materials_variants", {}).get("mappings", [])
        for user in (primitive, *variants):
            if "material" in user:
                is_sure = user is primitive and primitive.get("mode", _TRIANGLES) >= _TRIANGLES
                of_faces[user["material"]] = of_faces.get(user["material"], False) or is_sure
    for number, is_sure in of_faces.items():
        _add_material(inventory, file, number, "" if is_sure else UNHELD)
    for number in range(len(file.all("animations"))):
        _add_animation(inventory, file, number, shown)


def _add_material(inventory: Inventory, file: "_File", number: int, excuse: str) -> None:
    inventory.add(MATERIALS, file.name("materials", number), 1, excuse)
    material = file.all("materials")[number]
    extensions = material.get("extensions", {})
    for role, reference in _references(material):
        texture = file.all("textures")[reference["index"]]
        sources = [
            each["source"] for each in (*texture.get("extensions", {}).values(), texture) if "source" in each
        ]
        if not sources:
            continue
        is_kept = role in _ALWAYS_KEPT and "KHR_materials_pbrSpecularGlossiness" not in extensions
        if "KHR_materials_unlit" in extensions:
            is_kept = role == "baseColorTexture"
        if role == "emissiveTexture" and not any(material.get("emissiveFactor", [])):
            is_kept = False
        kind = _KINDS.get("baseColorTexture" if role == "diffuseTexture" else role, TEXTURES)
        inventory.add_texture(kind, *file.image(sources[0]), excuse or ("" if is_kept else UNHELD))


def _references(part: Json) -> Iterator[tuple[str, Json]]:
    for key, value in part.items():
        if isinstance(value, dict) and key != "extras":
            yield from [(key, value)] if key.endswith("Texture") and "index" in value else _references(value)


def _add_animation(inventory: Inventory, file: "_File", number: int, shown: set[int]) -> None:
    name = file.name("animations", number)
    targets = [channel["target"] for channel in file.all("animations")[number]["channels"]]
    moved = len({(target["node"], target["path"]) for target in targets if target.get("node") in shown})
    inventory.add(ANIMATIONS, name, 1, "" if moved else UNHELD)
    inventory.add(CHANNELS, name, moved)


class _File:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        text, binary = inventory.file.read_bytes(), b""
        if text.startswith(b"glTF"):
            if int.from_bytes(text[8:12], "little") != len(text):
                inventory.damage = "it is cut short"
            end = 20 + int.from_bytes(text[12:16], "little")
            text, binary = text[20:end], text[end + 8 :]
        self._json: Json = json.loads(text)
        self._buffers = [
            self._content(each["uri"]) if "uri" in each else binary for each in self.all("buffers")
        ]
        if any(
            len(data) < each["byteLength"]
            for data, each in zip(self._buffers, self.all("buffers"), strict=True)
        ):
            inventory.damage = "a buffer is cut short"

    def all(self, kind: str) -> list[Json]:
        return self._json.get(kind) or []

    def name(self, kind: str, number: int) -> str:
        return self.all(kind)[number].get("name") or f"{kind}[{number}]"

    def below(self, roots: list[int]) -> Iterator[int]:
        while roots:
            yield (node := roots.pop())
            roots += self.all("nodes")[node].get("children", [])

    def image(self, number: int) -> tuple[str, bool]:
        """Its name, and whether it is whole."""
        image = self.all("images")[number]
        if (uri := image.get("uri")) and not uri.startswith("data:"):
            return unquote(uri), self._inventory.has_image(unquote(uri))
        data = (
            self._content(uri) if uri else self._view(image["bufferView"]) if "bufferView" in image else b""
        )
        return image.get("name") or f"Image_{number}", is_whole_image(data)

    def measure(self, mesh: Json) -> tuple[int, int, int]:
        """Its triangles, those that are doubled, and its UV maps."""
        solid = [
            each
            for each in mesh["primitives"]
            if each.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in each["attributes"]
        ]
        counts = [self._triangles(each) for each in solid]
        maps = {name for each in solid for name in each["attributes"] if name.startswith("TEXCOORD_")}
        return sum(each[0] for each in counts), sum(each[1] for each in counts), len(maps)

    def _triangles(self, primitive: Json) -> tuple[int, int]:
        accessor = self.all("accessors")[primitive.get("indices", primitive["attributes"]["POSITION"])]
        mode, corners = primitive.get("mode", _TRIANGLES), accessor["count"]
        count = corners // 3 if mode == _TRIANGLES else max(corners - 2, 0)
        if "indices" not in primitive:
            return count, 0
        view = accessor.get("bufferView")
        if view is None or "sparse" in accessor or self.all("bufferViews")[view].get("extensions"):
            return count, max(count - 1, 0)  # compressed, so any but the first may be doubled
        kind = _INDEX_TYPES[accessor["componentType"]]
        indices = np.frombuffer(self._view(view), kind, corners, accessor.get("byteOffset", 0))
        if mode != _TRIANGLES:
            first = indices[:-2] if mode == _STRIP else indices[:1].repeat(count)
            indices = np.column_stack([first, indices[1:-1], indices[2:]]).ravel()
        return count_triangles(np.full(count, 3), indices[: 3 * count].astype(np.int64))

    def _view(self, number: int) -> bytes:
        view = self.all("bufferViews")[number]
        start = view.get("byteOffset", 0)
        return self._buffers[view["buffer"]][start : start + view["byteLength"]]

    def _content(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        file = self._inventory.located(unquote(uri))
        return file.read_bytes() if file.is_file() else b""
