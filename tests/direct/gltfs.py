"""Builds glTF files, and reads them as a viewer would."""

import base64
import io
import json
import struct
from pathlib import Path
from urllib.parse import unquote

import DracoPy
import meshopt
import numpy as np
from PIL import Image

KINDS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
DRACO, MESHOPT, TRANSFORM = "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_transform"
SIDE = 128
# Two upright boxes and two that lie down, so that a pack turns some.
BOXES = [(0.05, 0.05, 0.1, 0.5), (0.3, 0.1, 0.5, 0.12), (0.3, 0.4, 0.12, 0.45), (0.55, 0.7, 0.4, 0.15)]


def quads(boxes=BOXES):
    """Flat faces, each of the shape of its UVs."""
    uv = np.float32(
        [(u + a * w, v + b * h) for u, v, w, h in boxes for a, b in ((0, 1), (1, 1), (1, 0), (0, 0))]
    )
    positions = np.float32(np.c_[uv[:, 0], -uv[:, 1], np.arange(len(uv)) // 4])
    indices = (4 * np.arange(len(boxes))[:, None] + [0, 1, 2, 0, 2, 3]).astype(np.uint16).reshape(-1, 1)
    return {"POSITION": positions, "NORMAL": np.float32([(0, 0, 1)] * len(uv)), "TEXCOORD_0": uv}, indices


def waves(seed=0, side=SIDE, channels=3):
    """Smooth, and different everywhere."""
    random, places = np.random.default_rng(seed), np.dstack(np.mgrid[:side, :side]) / side
    return np.uint8(
        128 + 70 * np.sin(places @ random.uniform(-9, 9, (2, channels)) + random.random(channels))
    )


def bumps():
    tilts = (waves(7)[..., :2] - 128.0) / 140
    return np.uint8(np.dstack([tilts, np.sqrt(1 - (tilts**2).sum(axis=2))]) * 127.5 + 128)


def encoded(pixels, kind="PNG", **settings):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **settings)
    return file.getvalue()


class Builder:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        self.data += bytes(-len(self.data) % 4) + data
        return self.add(
            "bufferViews",
            {"buffer": 0, "byteOffset": len(self.data) - len(data), "byteLength": len(data)} | more,
        )

    def described(self, rows, **more):
        code = next(code for code, kind in KINDS.items() if rows.dtype == kind)
        return self.add(
            "accessors", {"componentType": code, "count": len(rows), "type": TYPES[rows.shape[1]]} | more
        )

    def accessor(self, rows, **more):
        return self.described(rows, bufferView=self.view(rows.tobytes()), **more)

    def texture(self, image, **more):
        """A texture info."""
        data = image if isinstance(image, bytes) else encoded(image)
        kind = "image/jpeg" if data[:2] == b"\xff\xd8" else "image/png"
        source = self.add("images", {"bufferView": self.view(data), "mimeType": kind})
        return {"index": self.add("textures", {"source": source})} | more

    def painted(self, image, name="Paint", **more):
        return self.add(
            "materials",
            {"name": name, "pbrMetallicRoughness": {"baseColorTexture": self.texture(image)}} | more,
        )

    def primitive(self, attributes=None, indices=None, **more):
        if attributes is None:
            attributes, indices = quads()
        found = {"attributes": {name: self.accessor(rows) for name, rows in attributes.items()}}
        return found | ({} if indices is None else {"indices": self.accessor(indices)}) | more

    def draco_primitive(self, attributes, indices, **more):
        others = {name: rows for name, rows in attributes.items() if name != "POSITION"}
        generic = dict(enumerate(others.values()))
        data = DracoPy.encode(
            attributes["POSITION"], indices.reshape(-1, 3), 0, preserve_order=True, generic_attributes=generic
        )
        ids = {name: number for number, name in enumerate([*others, "POSITION"])}
        ids["POSITION"] = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
        self.json["extensionsUsed"], self.json["extensionsRequired"] = [DRACO], [DRACO]
        return more | {
            "attributes": {name: self.described(rows) for name, rows in attributes.items()},
            "indices": self.described(indices),
            "extensions": {DRACO: {"bufferView": self.view(data), "attributes": ids}},
        }

    def mesh(self, *primitives, name="Thing"):
        return self.add("nodes", {"name": name, "mesh": self.add("meshes", {"primitives": list(primitives)})})

    def compress_with_meshopt(self):
        plain, self.data = self.data, b""
        for accessor in self.json["accessors"]:
            view = self.json["bufferViews"][accessor["bufferView"]]
            rows = np.frombuffer(plain, np.uint8, view["byteLength"], view["byteOffset"]).reshape(
                accessor["count"], -1
            )
            mode = "INDICES" if accessor["type"] == "SCALAR" else "ATTRIBUTES"
            data = meshopt.encode_gltf_buffer(rows.view("u2") if mode == "INDICES" else rows, mode)
            span = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
            view |= {
                "buffer": 1,
                "extensions": {
                    MESHOPT: span | {"byteStride": rows.shape[1], "count": len(rows), "mode": mode}
                },
            }
            self.data += data + bytes(-len(data) % 4)
        self.json["buffers"] = [{}, {"byteLength": len(plain), "extensions": {MESHOPT: {"fallback": True}}}]
        self.json["extensionsUsed"], self.json["extensionsRequired"] = [MESHOPT], [MESHOPT]

    def save(self, file, chunk=b""):
        file = Path(file)
        file.parent.mkdir(parents=True, exist_ok=True)
        self.json.setdefault("buffers", [{}])[0] = {"byteLength": len(self.data)}
        if file.suffix == ".gltf":
            self.json["buffers"][0]["uri"] = f"{file.stem}.bin"
            file.with_suffix(".bin").write_bytes(self.data)
            file.write_text(json.dumps(self.json, indent=2))
        else:
            file.write_bytes(glb(self.json, self.data, chunk))
        return file


def glb(root, data, chunk=b""):
    text = json.dumps(root).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", data + bytes(-len(data) % 4))]
    body = b"".join(
        struct.pack("<I", len(it)) + kind + it for kind, it in chunks + [(b"MINE", chunk)] * bool(chunk)
    )
    return b"glTF" + struct.pack("<2I", 2, 12 + len(body)) + body


class Viewer:
    def __init__(self, file):
        self.file, text, binary = Path(file), Path(file).read_bytes(), None
        if text[:4] == b"glTF":
            end = 20 + struct.unpack_from("<I", text, 12)[0]
            text, binary = text[20:end], text[end + 8 :]
        self.json = json.loads(text)
        self.buffers = [self._at(it["uri"]) if "uri" in it else binary for it in self.json["buffers"]]
        self.primitives = [primitive for mesh in self.json["meshes"] for primitive in mesh["primitives"]]

    def _at(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.file.parent / unquote(uri)).read_bytes()

    def view(self, number):
        view = self.json["bufferViews"][number]
        span = view.get("extensions", {}).get(MESHOPT, view)
        data = self.buffers[span["buffer"]][span.get("byteOffset", 0) :][: span["byteLength"]]
        return (
            data
            if span is view
            else meshopt.decode_gltf_buffer(data, span["count"], span["byteStride"], span["mode"]).tobytes()
        )

    def rows(self, number):
        accessor = self.json["accessors"][number]
        kind, width = (
            np.dtype(KINDS[accessor["componentType"]]),
            [*TYPES.values()].index(accessor["type"]) + 1,
        )
        rows = np.zeros((accessor["count"], width), kind)
        if "bufferView" in accessor:
            stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
            data, offset = self.view(accessor["bufferView"]), accessor.get("byteOffset", 0)
            rows[:] = np.ndarray(rows.shape, kind, data, offset, (stride, kind.itemsize))
        if sparse := accessor.get("sparse"):
            where = np.frombuffer(self.view(sparse["indices"]["bufferView"]), "u2")
            rows[where] = np.frombuffer(self.view(sparse["values"]["bufferView"]), kind).reshape(-1, width)
        return rows / np.iinfo(kind).max if accessor.get("normalized") else rows

    def corners(self, primitive, name, target=None):
        """An attribute at the three corners of each triangle."""
        draco = primitive.get("extensions", {}).get(DRACO, {"attributes": {}})
        decoded = DracoPy.decode(self.view(draco["bufferView"])) if "bufferView" in draco else None
        if target is None and name in draco["attributes"]:
            rows = decoded.get_attribute_by_unique_id(draco["attributes"][name])["data"]
        else:
            rows = self.rows(
                (primitive["attributes"] if target is None else primitive["targets"][target])[name]
            )
        if decoded:
            return rows[decoded.faces]
        order = self.rows(primitive["indices"]).ravel() if "indices" in primitive else np.arange(len(rows))
        triples = {
            4: lambda: order.reshape(-1, 3),
            5: lambda: [order[[n, n + 1 + n % 2, n + 2 - n % 2]] for n in range(len(order) - 2)],
            6: lambda: [order[[n + 1, n + 2, 0]] for n in range(len(order) - 2)],
        }[primitive.get("mode", 4)]()
        return rows[np.array([triple for triple in triples if len(set(triple)) == 3])]

    def image_file(self, number):
        image = self.json["images"][number]
        return self.view(image["bufferView"]) if "bufferView" in image else self._at(image["uri"])

    def image(self, info):
        texture = self.json["textures"][info["index"]]
        return Image.open(
            io.BytesIO(
                self.image_file(texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"])
            )
        )

    def texels(self):
        images = (Image.open(io.BytesIO(self.image_file(it))) for it in range(len(self.json["images"])))
        return sum(image.width * image.height for image in images)

    def material(self, primitive):
        return self.json["materials"][primitive["material"]]

    def base_colour(self, primitive):
        return self.material(primitive)["pbrMetallicRoughness"]["baseColorTexture"]

    def uv(self, primitive, info):
        """As a texture sees them."""
        transform = info.get("extensions", {}).get(TRANSFORM, {})
        uv = self.corners(primitive, f"TEXCOORD_{transform.get('texCoord', info.get('texCoord', 0))}")
        cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
        return uv * np.array(transform.get("scale", 1.0)) @ [[cos, -sin], [sin, cos]] + transform.get(
            "offset", 0
        )

    def shown(self, primitive, info):
        """A texture's values, from 0 to 1, at some points of each triangle."""
        pixels = np.asarray(self.image(info).convert("RGBA")) / 255
        at = inside(self.uv(primitive, info)) * pixels.shape[1::-1] - 0.5
        low, total = np.floor(at).astype(int), 0
        for step in (0, 0), (0, 1), (1, 0), (1, 1):
            x, y = ((low + step) % pixels.shape[1::-1]).T
            total += pixels[y, x] * (1 - abs(at - low - step)).prod(axis=1, keepdims=True)
        return total

    def frame(self, primitive, info):
        """The tangent and the bitangent at those points, of faces that look along Z."""
        if "TANGENT" in primitive["attributes"]:
            tangents = inside(self.corners(primitive, "TANGENT"))
            return tangents[:, :3], np.cross((0, 0, 1), tangents[:, :3]) * tangents[:, 3:]
        return self.frame_of_uvs(primitive, info)

    def frame_of_uvs(self, primitive, info):
        uv, points = self.uv(primitive, info) * (1, -1), self.corners(primitive, "POSITION")
        axes = np.linalg.solve(uv[:, 1:] - uv[:, :1], points[:, 1:] - points[:, :1])
        axes /= np.linalg.norm(axes, axis=2, keepdims=True)
        return [inside(axes[:, [axis] * 3]) for axis in (0, 1)]

    def normals(self, primitive):
        info = self.material(primitive)["normalTexture"]
        (along, across), bump = self.frame(primitive, info), 2 * self.shown(primitive, info) - 1
        return along * bump[:, :1] + across * bump[:, 1:2] + (0, 0, 1) * bump[:, 2:3]


def inside(corners):
    weights = 0.1 + 0.7 * np.random.default_rng(0).dirichlet([1, 1, 1], 20)
    return (weights @ corners).reshape(-1, corners.shape[2])
