"""Reads a glTF or GLB file, and never changes it. Every count is checked before it is believed."""

import base64
import binascii
import json
import os
import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

import numpy as np

from skerry._paint.model import Array

from ...errors import FileError
from . import schema
from .schema import COMPONENTS, MESHOPT, WIDTHS, Json

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"

_MOST_INFLATION = 4096  # of one accessor or view, over the whole model's bytes
# A scheme of two letters or more, since one is a drive, or a path that starts with a host's name.
_REMOTE = re.compile(r"(?i)(?!file:///)[a-z][a-z0-9+.-]+:|(file:/*)?[/\\]{2}(?!/[^/\\])")


class File:
    def __init__(self, path: Path, staged: Mapping[Path, Path] = {}) -> None:
        """`staged` has the files that are not yet in their places, by those places."""
        self.path, self._staged = path, staged
        self.side_files: set[Path] = set()
        data = memoryview(staged.get(path, path).read_bytes())
        self.is_binary = data[:4] == MAGIC
        text, *self.chunks = _chunks(data) if self.is_binary else [(JSON_CHUNK, data)]
        binary = self.chunks.pop(0)[1] if self.chunks and self.chunks[0][0] == BINARY_CHUNK else None
        self.json = _parsed(bytes(text[1]).rstrip(b"\0") if self.is_binary else bytes(data))
        self.is_indented = not self.is_binary and b"\n" in bytes(data[:256])
        self.buffers = [self._buffer(number, binary) for number in range(len(self.all("buffers")))]
        self.bytes = len(data) + sum(self._staged.get(it, it).stat().st_size for it in self.side_files)
        self._views: dict[int, memoryview] = {}
        self._images: dict[int, bytes] = {}
        self.side_files |= {it for image in self.all("images") if (it := self.located(image.get("uri")))}
        self._require_within_bounds()

    def all(self, kind: str) -> list[Json]:
        found: list[Json] = self.json.get(kind, [])
        return found

    def located(self, uri: str | None) -> Path | None:
        """The file that a URI names, unless it holds its data or names another host."""
        if (
            uri is None
            or uri.startswith("data:")
            or _REMOTE.match(path := unquote(uri, errors="surrogateescape"))
        ):
            return None
        path = re.sub(r"(?i)^file://(/(?=[a-z]:))?", "", path).replace("\\", "/")
        return Path(os.path.normpath(self.path.parent / path.replace("\0", "%00")))

    def _content(self, uri: str, whose: str) -> bytes | None:
        if uri.startswith("data:"):
            try:
                return base64.b64decode(uri.partition(",")[2])
            except (binascii.Error, ValueError):
                raise FileError(f"the data in the URI of {whose} is not base64, or is truncated") from None
        file = self.located(uri)
        file = file and self._staged.get(file, file)
        return file.read_bytes() if file and os.path.isfile(file) else None  # noqa: PTH113 (it never raises)

    def _buffer(self, number: int, binary: memoryview | None) -> memoryview | None:
        """None for one that only holds the places of what meshopt compressed."""
        buffer, whose = self.all("buffers")[number], f"buffers[{number}]"
        data: bytes | memoryview | None = None
        if "uri" in buffer:
            file = self.located(buffer["uri"])
            if (data := self._content(buffer["uri"], whose)) is None:
                cause = (
                    f"{file} is missing"
                    if file
                    else f"{buffer['uri']} is on another host, and is never fetched"
                )
                raise FileError(f"its buffer {cause}")
            self.side_files |= {file} if file else set()
            whose = str(file or whose)
        elif any(schema.extension(buffer, name).get("fallback") for name in MESHOPT):
            return None
        elif number == 0:
            data = binary
        if data is None:
            return None
        if len(data) < buffer["byteLength"]:
            is_pointer = data[:23] == b"version https://git-lfs"
            cause = (
                "a Git LFS pointer"
                if is_pointer
                else f"truncated: it has {len(data):,} of {buffer['byteLength']:,} bytes"
            )
            raise FileError(f"its buffer {whose} is {cause}")
        return memoryview(data)[: buffer["byteLength"]]

    def _require_within_bounds(self) -> None:
        for number, view in enumerate(self.all("bufferViews")):
            packed = schema.compression(view)
            for span in filter(None, (view, packed)):
                if (
                    span.get("byteOffset", 0) + span["byteLength"]
                    > self.all("buffers")[span["buffer"]]["byteLength"]
                ):
                    raise FileError(f"bufferViews[{number}] reaches beyond the end of its buffer")
            if self.buffers[(packed or view)["buffer"]] is None:
                raise FileError(f"bufferViews[{number}] lies in a buffer that has no data")
            if packed and packed["count"] * packed["byteStride"] != view["byteLength"]:
                raise FileError(f"bufferViews[{number}] has another length than its meshopt data")
            self._require_credible(view["byteLength"], f"bufferViews[{number}]")
        for number, accessor in enumerate(self.all("accessors")):
            for place, count, size in stretches(accessor):
                view = self.all("bufferViews")[place["bufferView"]]
                stride = view.get("byteStride", size)
                if (
                    stride < size
                    or place.get("byteOffset", 0) + stride * (count - 1) + size > view["byteLength"]
                ):
                    raise FileError(f"accessors[{number}] does not fit in its buffer view")

    def _require_credible(self, size: int, whose: str) -> None:
        if size > _MOST_INFLATION * self.bytes:
            raise FileError(f"{whose} claims {size:,} bytes, over {_MOST_INFLATION:,} times the whole model")

    def view(self, number: int) -> memoryview:
        """With meshopt's compression undone."""
        if number not in self._views:
            view = self.all("bufferViews")[number]
            packed = schema.compression(view)
            span = packed or view
            data = self.buffers[span["buffer"]]
            assert data is not None
            data = data[span.get("byteOffset", 0) :][: span["byteLength"]]
            self._views[number] = _decoded(data, packed, number) if packed else data
        return self._views[number]

    def rows(self, number: int) -> Array:
        """An accessor's elements as they are stored. It may be a view of the file."""
        accessor = self.all("accessors")[number]
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            rows = self._rows(accessor, kind, accessor["count"], width)
        else:
            self._require_credible(accessor["count"] * width * kind.itemsize, f"accessors[{number}]")
            rows = np.zeros((accessor["count"], width), kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            where = self._rows(sparse["indices"], index_kind, sparse["count"], 1)[:, 0]
            if where.max() >= len(rows):
                raise FileError(
                    f"accessors[{number}] has the sparse index {where.max()}, but {len(rows)} elements"
                )
            rows = rows.copy()
            rows[where] = self._rows(sparse["values"], kind, sparse["count"], width)
        return rows

    def _rows(self, place: Json, kind: np.dtype[Any], count: int, width: int) -> Array:
        if not count:
            return np.zeros((0, width), kind)
        stride = self.all("bufferViews")[place["bufferView"]].get("byteStride", width * kind.itemsize)
        data, offset = self.view(place["bufferView"]), place.get("byteOffset", 0)
        return np.ndarray((count, width), kind, data, offset, (stride, kind.itemsize))

    def image(self, number: int) -> bytes:
        """Its file. It is empty if that is missing, or on another host."""
        if number not in self._images:
            image = self.all("images")[number]
            if "bufferView" in image:
                self._images[number] = bytes(self.view(image["bufferView"]))
            else:
                self._images[number] = self._content(image.get("uri", "data:,"), f"images[{number}]") or b""
        return self._images[number]

    def image_name(self, number: int) -> str:
        image = self.all("images")[number]
        file = self.located(image.get("uri"))
        return str(image.get("name") or (file.name if file else f"Image_{number}"))


def stretches(accessor: Json) -> list[tuple[Json, int, int]]:
    """Each place where an accessor has data, with the number of elements there and the bytes of one."""
    size = np.dtype(COMPONENTS[accessor["componentType"]]).itemsize * WIDTHS[accessor["type"]]
    found = [(accessor, accessor["count"], size)] if "bufferView" in accessor else []
    if sparse := accessor.get("sparse"):
        index_size = np.dtype(COMPONENTS[sparse["indices"]["componentType"]]).itemsize
        found += [(sparse["indices"], sparse["count"], index_size), (sparse["values"], sparse["count"], size)]
    return found


def as_floats(rows: Array, accessor: Json) -> Array:
    if accessor.get("normalized") and rows.dtype.kind != "f":
        return np.maximum(rows / np.float32(np.iinfo(rows.dtype).max), -1).astype(np.float32)
    return rows.astype(np.float32)


def _chunks(data: memoryview) -> list[tuple[bytes, memoryview]]:
    version, length = struct.unpack_from("<2I", data, 4) if len(data) >= 12 else (2, 12)
    if version != 2:
        raise FileError(f"it is a GLB file of version {version}, and only version 2 is read")
    if length > len(data):
        raise FileError(f"it is truncated: it has {len(data):,} of {length:,} bytes")
    chunks, at = [], 12
    while at + 8 <= length:
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > length:
            raise FileError(f"it is truncated or damaged: the chunk at byte {at:,} reaches beyond its end")
        chunks.append((kind, data[at + 8 : at + 8 + size]))
        at += 8 + size
    if not chunks or chunks[0][0] != JSON_CHUNK:
        raise FileError("it is damaged: its first chunk is not JSON")
    return chunks


def _parsed(text: bytes) -> Json:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"JSON has no {constant}")

    try:
        root: Json = json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"it is not a glTF file, or is truncated: its JSON cannot be read ({error})"
        ) from None
    schema.require_valid(root)
    return root


def _decoded(data: memoryview, packed: Json, number: int) -> memoryview:
    import meshopt

    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), packed["count"], packed["byteStride"], packed["mode"], packed.get("filter")
        )
    except (ValueError, RuntimeError) as error:
        raise FileError(f"the meshopt data of bufferViews[{number}] is damaged ({error})") from None
    return memoryview(rows.tobytes())
