"""Skerry packs UV islands into a texture by shape, with margins that are exact in pixels."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skerry import _native, _refusal, _types
from skerry._carry import carry_texture
from skerry._native import PackError, SpritePacker, __version__
from skerry._strip import StripPacking, pack_strip

__all__ = [
    "PackError",
    "Packed",
    "SpritePacker",
    "StripPacking",
    "__version__",
    "carry_texture",
    "pack",
    "pack_strip",
]


@dataclass(frozen=True, eq=False)
class Packed:
    """The result of `pack`."""

    uv: NDArray[np.float32]
    """The new UVs, in the shape of the old. Corners that a cut has split follow the others."""
    islands: NDArray[np.int32]
    """The island of each triangle, as an index of `transforms`, or -1 if it is not selected."""
    transforms: NDArray[np.float64]
    """For each island, the 2 x 3 matrix that takes an old (u, v, 1) to the new UV."""
    report: _types.Report
    """Figures and warnings, ready for JSON."""
    triangles: NDArray[np.uint32] = field(default_factory=lambda: np.empty((0, 3), np.uint32))
    """The same triangles, as indices of the corners in `uv`. Only a cut changes any."""
    source: NDArray[np.uint32] = field(default_factory=lambda: np.empty(0, np.uint32))
    """For each corner in `uv`, the input's corner that it came from."""


def pack(
    uv: ArrayLike,
    triangles: ArrayLike,
    *,
    positions: ArrayLike | None = None,
    pinned: ArrayLike | None = None,
    selected: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    locked: ArrayLike | None = None,
    **options: Unpack[_types.Options],
) -> Packed:
    """Pack a mesh's islands into a texture. The arguments are left unchanged.

    Args:
        uv: Two numbers for each corner, flat or in rows.
        triangles: Three indices of `uv` for each triangle. Triangles that share one are one island.
        positions: Three numbers for each corner. With them, an island stays whole where its corners
            are split, as at the hard edges of a glTF file. Texel density takes them as metres.
        pinned: A bool for each corner, for `keep_pinned`.
        selected: A bool for each triangle. Only islands with a selected triangle move.
        groups: A name or a number for each triangle. With them, `group_by` is "ATTRIBUTE" by default.
        weights: For each triangle, the texel density of its island over that of the others.
        locked: A bool for each triangle. An island with a locked triangle is not turned or mirrored.
        **options: `texture_size`, `margin_px`, `border_px`, `rotation`, `effort` and the rest.

    Raises:
        PackError: The mesh or an option's value is refused. The text says why, and `details` holds
            the same as data, with the settings that would mend it.
        TypeError: An option is unknown, or an argument has the wrong type.
    """
    indices = _indices(triangles)
    old_uv = _floats("uv", uv)
    mesh: dict[str, Any] = {
        "uv": old_uv,
        "triangles": indices,
        "positions": None if positions is None else _floats("positions", positions),
        "weights": None if weights is None else _floats("weights", weights),
    }
    for name, flags in (("pinned", pinned), ("selected", selected), ("locked", locked)):
        mesh[name] = None if flags is None else _array(name, flags, "b", "bools").astype(np.bool_)
    settings: dict[str, Any] = dict(options)
    if groups is not None:
        mesh["groups"], mesh["group_table"] = _groups(groups)
        settings.setdefault("group_by", "ATTRIBUTE")
    packed = _native.pack_meshes([mesh], settings)
    if split := packed["splits"][0]:
        new_triangles, source = (np.frombuffer(array, np.uint32) for array in split)
    else:
        new_triangles, source = indices.copy(), np.arange(old_uv.size // 2, dtype=np.uint32)
    return Packed(
        uv=np.frombuffer(packed["uv"][0], np.float32).reshape(-1, *old_uv.shape[1:]),
        islands=np.frombuffer(packed["islands"][0], np.int32),
        transforms=np.frombuffer(packed["transforms"], np.float64).reshape(-1, 2, 3),
        report=packed["report"],
        triangles=new_triangles.reshape(indices.shape),
        source=source,
    )


def _array(name: str, values: ArrayLike, kinds: str, wanted: str) -> NDArray[np.generic]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise _refusal.refusal("invalid_mesh", f"{name} must be flat, or have rows of one length") from error
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return np.atleast_1d(array)


def _floats(name: str, values: ArrayLike) -> NDArray[np.float32]:
    array = _array(name, values, "fiu", "numbers")
    with np.errstate(over="ignore"):  # the library refuses the infinity, and names its face
        return np.require(array, np.float32, "A")


def _groups(labels: ArrayLike) -> tuple[NDArray[np.uint32], list[dict[str, str]]]:
    array = _array("groups", labels, "iuU", "names or whole numbers")
    distinct, indices = np.unique(array, return_inverse=True)
    # Groups go in order of name, so 10 must not come before 2.
    width = 0 if array.dtype.kind == "U" else max((len(str(label)) for label in distinct), default=0)
    return indices.astype(np.uint32), [{"name": str(label).zfill(width)} for label in distinct]


def _indices(values: ArrayLike) -> NDArray[np.uint32]:
    array = _array("triangles", values, "iu", "whole numbers")
    count, limit = array.size // 3, _native.limits()["triangles"]
    if count > limit:  # here as well as in the library, because the conversion below copies
        sentence = f"Too many triangles: {count}, and the limit is {limit}"
        raise _refusal.refusal("too_many", sentence, figures={"count": count, "limit": limit})
    if array.dtype == np.int32:
        array = array.view(np.uint32)
    elif array.itemsize > 4 and array.size:
        # A cast alone could wrap an index that is out of range into range.
        largest = np.iinfo(np.uint32).max
        array = np.where((array < 0) | (array > largest), largest, array)  # type: ignore[operator]
    return np.require(array, np.uint32, "A")
