"""The kinds of file that the command takes."""

FORMATS = {
    ".blend": "blend",
    ".glb": "glTF",
    ".gltf": "glTF",
    ".fbx": "FBX",
    ".obj": "OBJ",
    ".usd": "USD",
    ".usda": "USD",
    ".usdc": "USD",
    ".usdz": "USD",
}
*_others, _last = FORMATS
LISTED = f"{', '.join(_others)} or {_last}"
