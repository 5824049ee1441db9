"""The kinds of file that the command takes."""

from pathlib import Path

FORMATS = {
    ".blend": "blend",
    ".glb": "glTF",
    ".gltf": "glTF",
    ".vrm": "glTF",
    ".fbx": "FBX",
    ".obj": "OBJ",
    ".usd": "USD",
    ".usda": "USD",
    ".usdc": "USD",
    ".usdz": "USD",
}
*_others, _last = FORMATS
LISTED = f"{', '.join(_others)} or {_last}"


def format_of(file: Path | str) -> str | None:
    return FORMATS.get(Path(file).suffix.lower())
