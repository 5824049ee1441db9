"""Checks that the native module in memory is the one that this add-on shipped with."""

import tomllib
from pathlib import Path

from skerry import PackError, _native

_MANIFEST = Path(__file__).with_name("blender_manifest.toml")
VERSION: str = tomllib.loads(_MANIFEST.read_text(encoding="utf-8"))["version"]


def mismatch() -> str | None:
    # Python cannot unload a native module, so the old one outlives an upgrade.
    if _native.__version__ == VERSION:
        return None
    return (
        f"Skerry {VERSION} is installed, but version {_native.__version__} is still loaded. "
        "Restart Blender to finish the update"
    )


def require_matching_library() -> None:
    if problem := mismatch():
        raise PackError(problem)
