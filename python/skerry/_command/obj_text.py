"""The text of OBJ and .mtl files, and the files that it names."""

import codecs
import os
import re
from collections.abc import Callable
from pathlib import Path

from .errors import FileError

LIBRARIES = re.compile(rb"^[ \t]*mtllib[ \t]+([^\r\n]*\S)", re.MULTILINE)
# A keyword, its options such as `-s 2 2 1`, and then a path that may hold spaces.
TEXTURE = re.compile(
    rb"^[ \t]*(?P<role>map_\w+|bump|refl|disp|decal|norm)"
    rb"(?:[ \t]+(?:-(?:type|imfchan|clamp|cc|blend[uv])[ \t]+\w+|-[a-z]+(?:[ \t]+[-+.\deE]+(?=[ \t]))+))*"
    rb"[ \t]+(?P<path>[^\r\n]*\S)",
    re.MULTILINE,
)


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Older exporters write Windows-1252, whose accented letters Blender would drop from names."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("skerry-latin", _as_windows_text)


def plain(file: Path) -> tuple[bytes, bool]:
    """As Blender can read it, and whether it was so. After a byte-order mark it drops a line in silence."""
    found = file.read_bytes()
    is_utf16 = found.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = found.decode("utf-16" if is_utf16 else "utf-8-sig", "skerry-latin").encode()
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    return text, text == found


def has(text: bytes, keyword: bytes) -> bool:
    return re.search(rb"^[ \t]*(?:%s)[ \t]+\S" % keyword, text, re.MULTILINE) is not None


def libraries(text: bytes, file: Path, exists: Callable[[Path], bool] = os.path.isfile) -> list[Path]:
    """The .mtl files that it names, and last the one of its own name, which Blender reads too."""
    names = []
    for line in LIBRARIES.findall(text):
        whole = line.decode().replace("\\", "/")
        # A space parts two names, but many programs leave one within a name.
        several = re.split(r'(?i)(?<=\.mtl)"?\s+', whole)
        names += [whole] if exists(file.parent / whole) else [name.strip('"') for name in several]
    paths = [*(file.parent / name for name in names), file.with_suffix(".mtl")]
    return list(dict.fromkeys(Path(os.path.normpath(path)) for path in paths))


def with_library(text: bytes, name: bytes) -> bytes:
    """With this in place of all the libraries that it names."""
    names = iter([b"mtllib " + name])
    if not LIBRARIES.search(text):
        return next(names) + (b"\r\n" if b"\r\n" in text else b"\n") + text
    return re.sub(
        LIBRARIES.pattern + rb"([ \t\r]*\n?)",
        lambda line: (it := next(names, b"")) and it + line[2],
        text,
        flags=re.MULTILINE,
    )


def materials(library: bytes) -> list[tuple[bytes, bytes]]:
    """Each one's name, and its lines."""
    _, *parts = re.split(rb"(?m)^[ \t]*newmtl[ \t]+([^\r\n]*\S)", library)
    return list(zip(parts[::2], parts[1::2], strict=True))


def texture_file(stated: bytes, library: Path) -> Path:
    """Looks where Blender does, but first for the path as it stands, whose quotes Blender would drop."""
    path = stated.decode().replace("\\", "/")
    bare = path.replace('"', "")
    tried = [library.parent / each for each in (path, bare, bare.replace("_", " "), bare.rpartition("/")[2])]
    return Path(os.path.normpath(next(filter(os.path.isfile, tried), library.parent / path.strip('"'))))


def require_whole(text: bytes) -> None:
    """The format has no end mark, and Blender reads any bytes without complaint."""
    if not has(text, b"v"):
        raise FileError("it is not an OBJ file, or is truncated: it has no vertices")
    if not has(text, b"f"):
        raise FileError("it has no faces, and may be truncated")
    if re.search(rb"^[ \t]*v[tn]?[ \t][^#\n]*\d,\d", text, re.MULTILINE):
        raise FileError("its numbers have decimal commas: export it again with decimal points")
    keyword, *values = text.rpartition(b"\n")[2].split() or [b""]
    cut_face = keyword == b"f" and (
        len(values) < 3 or values[-1].endswith(b"/") or values[-1].count(b"/") != values[0].count(b"/")
    )
    if cut_face or keyword in {b"v", b"vt", b"vn"}:
        raise FileError("it is truncated: its last line is cut short")
