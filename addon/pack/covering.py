"""Warns if packed islands now lie on texels that other faces still use."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from skerry._messages import Message, order, setting

from ..carry import coordinates
from ..mesh import targets
from ..mesh.attributes import Array
from ..mesh.textures import Size
from . import masks
from .lookups import Lookup
from .texture_users import Faces, Unmade, Users

KIND = "covers_unselected"
# The library's warnings of these kinds know no images, so the add-on gives its own instead.
REPLACED = {KIND, "covers_used_texels"}

_Hit = tuple[str, int]  # an object and its face
_Placed = tuple[str, Array, Array]  # an object, some triangles, and the face of each


def warnings(users: Users, options: dict[str, Any], size: Size) -> list[Message]:
    """At most one. What Avoid can mend comes first."""
    for cover, others in _side_by_side(users):
        triangles = np.concatenate([it.triangles for it in cover])
        placed = [(it.name, it.triangles, it.numbers) for it in others]
        if hit := _first_hit(triangles, placed, masks.tiles(triangles), size):
            return [_of_unselected(hit)]

    tried = set()
    for texture, uses in users.items():
        found = [(faces, lookup) for faces, lookup in uses if lookup]
        if all(faces.role == "packed" for faces, _ in found):
            continue
        is_udim = not isinstance(texture, Unmade) and texture.source == "TILED"
        # The images of one material are mostly read alike.
        case = is_udim, frozenset((faces, it.mapping, it.extension) for faces, it in found)
        if case not in tried and (hit := _on_image(found, is_udim, size)):
            # A carry redraws no bake target, and no image that is read through the target map.
            in_place = options["target_uv_map"] in {"", options["source_uv_map"]}
            return [_of_texture(texture, hit, in_place and all(it.uv_map is not None for _, it in found))]
        tried.add(case)
    return []


def _side_by_side(users: Users) -> Iterator[tuple[list[Faces], list[Faces]]]:
    """Packed and unselected faces that share a texel wherever their UVs overlap."""
    places: dict[object, list[Faces]] = {}
    for texture, uses in users.items():
        for faces, lookup in uses:
            places.setdefault((texture, lookup and lookup.mapping, faces.texture_set), []).append(faces)
    for place in dict.fromkeys(tuple(dict.fromkeys(it)) for it in places.values()):
        cover, others = ([it for it in place if it.role == role] for role in ("packed", "unselected"))
        if cover and others:
            yield cover, others


def _on_image(uses: list[tuple[Faces, Lookup]], is_udim: bool, size: Size) -> _Hit | None:
    """Through mappings and repeats, and across texture sets and objects."""
    packed = [(faces, lookup) for faces, lookup in uses if faces.role == "packed"]
    filled = {tile for faces, _ in packed for tile in masks.tiles(faces.triangles)}
    ways = {(lookup.mapping, faces.texture_set) for faces, lookup in packed}
    others = []
    for faces, lookup in (it for it in uses if it[0].role != "packed"):
        open_to_doubt: Array = np.ones(len(faces.numbers), np.bool_)
        # Those that lie side by side with the packed ones were avoided, or have been tried.
        if faces.role != "outside" and ways == {(lookup.mapping, faces.texture_set)}:
            if is_udim and lookup.mapping == coordinates.IDENTITY:
                continue
            if len(filled) == 1 and lookup.mapping == coordinates.IDENTITY:
                open_to_doubt = ~masks.within(faces.triangles, *filled)
        if open_to_doubt.any():
            triangles, originals = _in_image(faces.triangles[open_to_doubt], lookup, is_udim)
            others.append((faces.name, triangles, faces.numbers[open_to_doubt][originals]))
    if not others:
        return None
    cover = np.concatenate([_in_image(faces.triangles, lookup, is_udim)[0] for faces, lookup in packed])
    return _first_hit(cover, others, masks.tiles(cover) if is_udim else [0], size)


def _in_image(triangles: Array, lookup: Lookup, is_udim: bool) -> tuple[Array, Array]:
    if lookup.mapping != coordinates.IDENTITY:
        mapping = np.array(lookup.mapping, np.float32)
        triangles = triangles @ mapping[:, :2].T + mapping[:, 2]
    return masks.wrapped(triangles, ("CLIP", "CLIP") if is_udim else lookup.extension)


def _first_hit(cover: Array, others: list[_Placed], tiles: list[complex], size: Size) -> _Hit | None:
    names, triangles, faces = zip(*others, strict=True)
    everything, owners = np.concatenate(triangles), np.repeat(np.arange(len(names)), list(map(len, faces)))
    for tile in tiles:
        if (number := masks.first_under(cover, everything, tile, size)) is not None:
            return names[owners[number]], int(np.concatenate(faces)[number])
    return None


def _of_unselected(hit: _Hit) -> Message:
    return targets.warning_at(
        hit,
        KIND,
        f"Packed islands overlap unselected ones that use the same texture, as at {targets.face(*hit)}. ",
        order("avoid", "ALL", "Set Avoid to All"),
        " to pack around them.",
        remedies=[{"avoid": "ALL"}],
    )


def _of_texture(texture: bpy.types.Image | Unmade, hit: _Hit, can_carry: bool) -> Message:
    of_image = "" if isinstance(texture, Unmade) else f' of "{texture.name}"'
    carry = ", or pack with ", setting("carry_textures", True, "Carry Textures")
    return targets.warning_at(
        hit,
        "covers_used_texels",
        f"Packed islands overlap texels{of_image} that unselected or pinned faces still use, as at "
        f"{targets.face(*hit)}. Faces of another object, texture set or repeat of the image are not avoided, "
        "so pack them too",
        *(carry if can_carry else ()),
        ".",
        remedies=[{"carry_textures": True}] if can_carry else [],
    )
