"""Compares two inventories.

A loss is a total that fell. Names only say what was lost, since Blender cuts and numbers them.
"""

import re
from collections import Counter

from skerry._messages import listed

from ...errors import FileError
from .. import formats
from .inventory import (
    CHANNELS,
    COLOUR_TEXTURES,
    DOUBLED,
    MATERIALS,
    MESHES,
    NORMAL_TEXTURES,
    TEXTURES,
    TRIANGLES,
    UNHELD,
    UV_MAPS,
    Inventory,
    Item,
    Kind,
)

_ALL_TEXTURES = {COLOUR_TEXTURES, NORMAL_TEXTURES, TEXTURES}


def judge(
    before: Inventory, after: Inventory, passed_over: list[Item], *, rebuilt: bool, merged: bool
) -> list[str]:
    """`passed_over` is what the scene held, but an exporter of another format may leave out."""
    if len(after.unreadable) > len(before.unreadable):
        broken = listed(sorted(after.unreadable - before.unreadable))
        raise FileError(f"the output's images {broken} would be missing or cut short, so it was not written")
    old, new = before.items, after.items
    excused = [item for item in old if item.excuse and rebuilt]
    if (before.reader, formats.of(before.file)) != (after.reader, formats.of(after.file)):
        old, new = _in_any_format(old), _in_any_format(new)
        excused = [item for item in old if item.excuse] + passed_over

    excused += _of_dropped_faces(old, new, excused)

    warnings = []
    for kind in dict.fromkeys(item.kind for item in old):
        had, has, may_go = ([item for item in items if item.kind == kind] for items in (old, new, excused))
        if merged and (kind == MATERIALS or kind in _ALL_TEXTURES) and has:
            continue
        if (lost := _total(had) - _total(has)) <= 0:
            continue
        if lost > _total(may_go):
            what = f"{lost:,} {_noun(kind, lost)}{kind.before_names} {_names(_lacking(had, had, has) or had)}"
            raise FileError(f"the output would lack {what}, so it was not written")
        if kind == TEXTURES and not _lacking(had, had, has):
            continue  # they were joined into one image
        gone = _lacking(may_go, had, has) or may_go
        excuse = gone[0].excuse if len({item.excuse for item in gone}) == 1 else "{}"
        what = excuse.format(_noun(kind, lost))
        warnings.append(f"Blender dropped {lost:,} {what}{kind.before_names} {_names(gone)}.")
    return warnings


def _of_dropped_faces(old: list[Item], new: list[Item], excused: list[Item]) -> list[Item]:
    """The materials and textures that may have gone with doubled faces, one material for each at most."""

    def lost(kind: Kind) -> int:
        had, has = ([item for item in items if item.kind == kind] for items in (old, new))
        return _total(had) - _total(has)

    if not (any(item.excuse == DOUBLED for item in excused) and 0 < lost(MATERIALS) <= lost(TRIANGLES)):
        return []
    sure = [item for item in old if item.kind in {MATERIALS, *_ALL_TEXTURES} and not item.excuse]
    return [item._replace(excuse="{} of doubled or degenerate faces") for item in sure]


def _in_any_format(items: list[Item]) -> list[Item]:
    """Every format holds faces and one UV map. Of the rest, each holds what it can."""
    plain, images = [], set()
    for item in items:
        if item.kind in {MESHES, TRIANGLES}:
            plain.append(item)
        elif item.kind == UV_MAPS:
            plain += [item._replace(amount=1), item._replace(amount=item.amount - 1, excuse=UNHELD)]
        elif item.kind in _ALL_TEXTURES:
            images.add(item.name)
        elif item.kind != CHANNELS:
            plain.append(item._replace(excuse=UNHELD))
    textures = [Item(TEXTURES, name, 1, UNHELD) for name in sorted(images)]
    return [item for item in plain if item.amount] + textures


def _lacking(suspects: list[Item], had: list[Item], has: list[Item]) -> list[Item]:
    """Those whose name has less to it than before. An image's name may live on within another's."""
    balance: Counter[str] = Counter()
    for sign, items in ((1, had), (-1, has)):
        for item in items:
            balance[_plain(item.name)] += sign * item.amount
    kept = " ".join(name for name, amount in balance.items() if amount < 0)
    lacking = [item for item in suspects if balance[_plain(item.name)] > 0]
    return [item for item in lacking if item.kind not in _ALL_TEXTURES or _plain(item.name) not in kept]


def _plain(name: str) -> str:
    """Without a file's suffix or Blender's number, and the signs that some formats replace."""
    return re.sub(r"(\.[a-z]{3,4})?(\.\d{3})?$|[\W_]", "", name.casefold())


def _total(items: list[Item]) -> int:
    return sum(item.amount for item in items)


def _noun(kind: Kind, number: int) -> str:
    return kind.one if number == 1 else kind.many


def _names(items: list[Item]) -> str:
    return listed(sorted({item.name for item in items}))
