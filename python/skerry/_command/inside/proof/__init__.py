"""Proves an output before it replaces anything, since exporters lose data in silence.

The input and the staged output are each read into an `Inventory`, by readers that share no code with the
writers. They read the file itself where they can, so that what an importer drops is missed too.
"""

from pathlib import Path

from ...errors import FileError
from ...place import Place
from .. import formats, usd_library
from . import fbx, gltf, losses, obj, scene, usd
from .inventory import Inventory


def of_input(file: Path) -> Inventory:
    """Blender must hold the file, as it was read."""
    inventory = Inventory(file)
    if not _read_directly(inventory):
        scene.read(inventory)
    return inventory


def prove(before: Inventory, place: Place, *, rebuilt: bool, merged: bool) -> list[str]:
    """Returns a warning for each loss that the docs list, and raises for any other. The scene is spent."""
    after = Inventory(place.beside(), {final: staged for staged, final in place.moves()})
    passed_over = [] if before.reader == scene.READER else scene.passed_over()
    place.staged.replace(after.file)  # where its relative paths hold
    try:
        if not _read_directly(after):
            formats.of(after.file)().load(after.file, round_trip=False, rebuilt=True)
            scene.read(after)
    except Exception as error:  # whatever a reader trips over
        after.damage = formats.cause(error).replace(after.file.name, place.final.name)
    if after.damage:
        raise FileError(f"the output could not be read back, so it was not written: {after.damage}")
    after.file.replace(place.staged)
    return losses.judge(before, after, passed_over, rebuilt=rebuilt, merged=merged)


def _read_directly(inventory: Inventory) -> bool:
    match formats.of(inventory.file).name:
        case "glTF":
            gltf.read(inventory)
        case "OBJ":
            obj.read(inventory)
        case "FBX":
            fbx.read(inventory)
        case "USD" if usd_library.is_there():
            usd.read(inventory)
    return bool(inventory.reader)
