"""Gives corners new UVs. A `vt` line whose corners then disagree is followed by one for each other value."""

import re

import numpy as np

from skerry._paint.model import Array

from ...obj_faces import Statements

_VT = re.compile(rb"(\s*vt\s+)[^\s#]+(?:[ \t]+[^\s#\\]+)?")
_CORNER = re.compile(rb"(?<=\s)([-+]?\d+/)([-+]?\d+)")


def patched(read: Statements, new_uv: Array, has_moved: Array) -> list[bytes]:
    """The file's lines. The arrays have a row for each corner."""
    lines, corners = list(read.lines), np.flatnonzero(read.uvs >= 0)
    bits = np.where(has_moved[:, None], new_uv.view(np.uint32), 0)
    keys = np.column_stack([read.uvs, has_moved, bits])[corners]
    entries, of_corner = np.unique(keys, axis=0, return_inverse=True)
    counts = np.bincount(entries[:, 0], minlength=len(read.places[b"vt"])).clip(1)
    starts = np.concatenate([[0], counts.cumsum()])
    ranks = np.arange(len(entries)) - np.searchsorted(entries[:, 0], entries[:, 0])

    texts = entries[:, 2:].astype(np.uint32).view(np.float32)
    for (old, is_new), rank, (u, v) in zip(entries[:, :2].tolist(), ranks.tolist(), texts, strict=True):
        place = read.places[b"vt"][old]
        if is_new:
            numbers = b" ".join(np.format_float_positional(it, trim="0").encode() for it in (u, v))
            line = _VT.sub(
                rb"\g<1>" + numbers, read.lines[place].replace(b"\\\r\n", b" ").replace(b"\\\n", b" "), 1
            )
            lines[place] = lines[place].rstrip(b"\n") + b"\n" + line if rank else line
    if (counts == 1).all():
        return lines

    indices = np.zeros(len(read.uvs), np.int64)
    indices[corners] = (starts[entries[:, 0]] + ranks)[of_corner.ravel()]
    waiting = iter(indices[corners].tolist())
    has_uvs = np.bincount(read.statement_of[corners], minlength=len(read.statements)) > 0
    for place, known in np.column_stack([read.statements, starts[read.uvs_by_then]])[has_uvs].tolist():

        def renumbered(corner: re.Match[bytes], known: int = known) -> bytes:
            index = next(waiting)
            return b"%s%d" % (corner[1], index - known if corner[2].startswith(b"-") else index + 1)

        statement, mark, comment = lines[place].partition(b"#")
        lines[place] = _CORNER.sub(renumbered, statement) + mark + comment
    return lines
