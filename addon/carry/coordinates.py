"""Finds which UV map an image node reads, and how that is moved on the way."""

from dataclasses import dataclass

from mathutils import Euler, Matrix, Vector

from skerry._paint.model import IDENTITY, Affine

from . import formulas
from .graph import Node, Socket, UnsupportedError

__all__ = ["IDENTITY", "Coordinates", "Mapping", "of_image", "uv_map_of"]

Mapping = Affine


@dataclass
class Coordinates:
    uv_map: str  # empty for the one that is active for rendering
    mapping: Mapping
    extension: tuple[str, str]


def uv_map_of(socket: Socket) -> str | None:
    """The name of the UV map that this output may be."""
    node = socket.node.data
    if socket.maker in {"TEX_COORD", "UVMAP"} and socket.data.name == "UV" and not node.from_instancer:
        return str(getattr(node, "uv_map", ""))
    if socket.maker == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" and node.attribute_name:
        return str(node.attribute_name)
    return None


def of_image(node: Node) -> Coordinates | None:
    """None unless they are a UV map that is only shifted, turned, scaled or wrapped."""
    socket, extension = node.input("Vector"), (node.data.extension,) * 2
    if node.data.extension == "EXTEND" and (wrapped := _wrapped(socket)):
        socket, extension = wrapped
    own = node.data.texture_mapping
    matrix = _mapping(own.vector_type, own.translation, own.rotation, own.scale)
    uv_map = "" if socket.maker is None and socket.node == node else uv_map_of(socket)
    while uv_map is None:
        try:
            step = _step(socket)
        except UnsupportedError:
            return None
        if step is None:
            return None
        socket, matrix = step[0], matrix @ step[1]
        uv_map = uv_map_of(socket)
    return Coordinates(uv_map, tuple((row[0], row[1], row[3]) for row in matrix[:2]), extension)


def _mapping(kind: str, location: Vector, rotation: Vector, scale: Vector) -> Matrix:
    matrix = Matrix.LocRotScale(None if kind == "VECTOR" else location, Euler(rotation), scale)
    return matrix.inverted_safe() if kind == "TEXTURE" else matrix


def _step(socket: Socket) -> tuple[Socket, Matrix] | None:
    """The vector that a node takes, and what it does to it."""
    node = socket.node
    if socket.maker == "MAPPING" and node.data.vector_type != "NORMAL":
        vector, *rest = node.inputs()
        *location, rotation, scale = map(formulas.fixed, rest)
        return vector, _mapping(node.data.vector_type, location[0] if location else None, rotation, scale)
    if socket.maker == "VECT_MATH" and node.data.operation in {"ADD", "SUBTRACT", "MULTIPLY", "SCALE"}:
        vector, other = node.inputs()
        amount = Vector(formulas.fixed(other))
        if node.data.operation in {"MULTIPLY", "SCALE"}:
            return vector, Matrix.Diagonal(amount).to_4x4()
        return vector, Matrix.Translation(amount if node.data.operation == "ADD" else -amount)
    return None


def _wrapped(socket: Socket) -> tuple[Socket, tuple[str, str]] | None:
    """The glTF importer takes a vector apart where U and V wrap in different ways."""
    if socket.maker != "COMBXYZ":
        return None
    vectors, extensions = set(), []
    for axis, part in zip("XY", socket.node.inputs(), strict=False):
        extension = "EXTEND"
        if part.maker == "MATH":
            operation, (part, *limits) = part.node.data.operation, part.node.inputs()
            values = sorted(limit.data.default_value for limit in limits if limit.maker is None)
            known = {("WRAP", 0, 1): "REPEAT", ("PINGPONG", 1): "MIRROR"}
            extension = known.get((operation, *values), "")
        if not extension or part.maker != "SEPXYZ" or part.data.name != axis:
            return None
        vectors.add(part.node.inputs()[0])
        extensions.append(extension)
    return (vectors.pop(), (extensions[0], extensions[1])) if len(vectors) == 1 else None
