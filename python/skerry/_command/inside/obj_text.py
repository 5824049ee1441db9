"""The text of OBJ and .mtl files, and the files that it names."""

import codecs
import os
import re
from collections.abc import Callable
from pathlib import Path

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


def texture_file(stated: bytes, library: Path) -> Path:
    """Looks where Blender does, but first for the path as it stands, whose quotes Blender would drop."""
    path = stated.decode().replace("\\", "/")
    bare = path.replace('"', "")
    tried = [library.parent / each for each in (path, bare, bare.replace("_", " "), bare.rpartition("/")[2])]
    return Path(os.path.normpath(next(filter(os.path.isfile, tried), library.parent / path.strip('"'))))
