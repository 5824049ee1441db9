"""Which group each face is in: that of its object, material or collection, or the one it was given."""

from typing import Any

import bpy
import numpy as np

from skerry._messages import Message, warning
from skerry._paint.model import are_texture_sets as are_texture_sets

from ..mesh import reading, targets, textures, tile_lists
from ..mesh.attributes import Array
from ..mesh.reading import Source
from . import storage

# The library finds the other kinds of group itself.
KINDS = {"OBJECT", "MATERIAL", "COLLECTION", "ATTRIBUTE"}

# A mesh's groups by name, and for each face an index of them.
_Grouping = tuple[list[str], Array]


def add(
    scene: bpy.types.Scene,
    sources: list[Source],
    meshes: list[dict[str, Any]],
    options: dict[str, Any],
    warnings: list[Message],
) -> None:
    """Gives each mesh its `groups` and `group_table`."""
    kind, tiles = options["group_by"], {}
    if kind == "ATTRIBUTE":
        tables = [storage.groups(source) for source in sources]
        groupings = list(map(_by_marks, sources, tables))
        tiles = _given_tiles(sources, tables, warnings)
        if not any(tables):
            sentence = "No island has been given a group, so all were packed as one. Use Set Group."
            warnings.append(warning("no_groups", sentence, remedies=[{"group_by": "NONE"}]))
    elif kind == "MATERIAL":
        groupings = [_by_material(source, warnings) for source in sources]
    else:
        names = _collections(scene, sources, warnings) if kind == "COLLECTION" else _objects(sources)
        groupings = [([name], np.zeros_like(s.slots)) for name, s in zip(names, sources, strict=True)]

    sized = are_texture_sets(options) and not all(options["texture_size"])
    sizes = _image_sizes(sources, groupings, warnings) if sized else {}
    for mesh, (names, of_face) in zip(meshes, groupings, strict=True):
        mesh["groups"] = of_face[mesh["faces"]].astype(np.uint32)
        mesh["group_table"] = [
            {"name": name, "tiles": tiles.get(name), "texture_size": sizes.get(name)} for name in names
        ]


def _objects(sources: list[Source]) -> list[str]:
    return [source.target.objects[0].name_full for source in sources]


def _by_material(source: Source, warnings: list[Message]) -> _Grouping:
    objects = source.target.objects
    if any(reading.slot_materials(obj) != source.slot_materials for obj in objects[1:]):
        names = [obj.name for obj in objects]
        sentence = (
            f"{targets.listed(names)} share one mesh but not their materials. "
            f'It was grouped by those of "{source.target.name}".'
        )
        warnings.append(warning("shared_mesh_materials", sentence, objects=names))
    return [each.name_full if each else "(no material)" for each in source.slot_materials], source.slots


def _collections(scene: bpy.types.Scene, sources: list[Source], warnings: list[Message]) -> list[str]:
    # One pass, since each `users_collection` would search the whole file.
    homes: dict[bpy.types.Object, list[bpy.types.Collection]] = {}
    for collection in bpy.data.collections:
        for obj in collection.objects:
            homes.setdefault(obj, []).append(collection)
    in_scene = set(scene.collection.children_recursive)

    names = []
    for target in (source.target for source in sources):
        found = {collection for obj in target.objects for collection in homes.get(obj, [])}
        # Rigid bodies and the like use collections that the Outliner does not show.
        if found & in_scene or target.objects[0].name in scene.collection.objects:
            found &= in_scene
        choices = sorted(collection.name_full for collection in found) or ["Scene Collection"]
        if len(choices) > 1:
            sentence = (
                f'The mesh of "{target.name}" is in the collections {targets.listed(choices)}. '
                "It was grouped with the first."
            )
            warnings.append(warning("in_several_collections", sentence, objects=[target.name]))
        names.append(choices[0])
    return names


def _by_marks(source: Source, table: dict[str, storage.Group]) -> _Grouping:
    of_face: Array = np.full(len(source.slots), len(table))
    for number, group in reversed(list(enumerate(table.values()))):
        of_face[group.faces] = number
    unmarked = of_face == len(table)
    if table and unmarked.any():
        # Faces that were added to an island since it was marked belong with it.
        (islands,) = reading.islands_of_faces([source], [np.ones_like(unmarked)])
        of_island = np.full(islands.max() + 1, len(table))
        np.minimum.at(of_island, islands, of_face)
        of_face = np.where(unmarked, of_island[islands], of_face)
    return [*table, "(no group)"], of_face


def _given_tiles(
    sources: list[Source], tables: list[dict[str, storage.Group]], warnings: list[Message]
) -> dict[str, list[int]]:
    given: dict[str, dict[str, set[int]]] = {}
    for source, table in zip(sources, tables, strict=True):
        for name, group in table.items():
            if group.tiles:
                given.setdefault(name, {})[source.target.name] = group.tiles
    tiles = {name: sorted(set().union(*by_object.values())) for name, by_object in given.items()}
    warnings += [
        warning(
            "group_tiles_differ",
            f'The group "{name}" has different tiles in {targets.listed(list(by_object))}, so it was given '
            f"all of {tile_lists.written(tiles[name])}.",
            objects=by_object,
        )
        for name, by_object in given.items()
        if any(len(own) < len(tiles[name]) for own in by_object.values())
    ]
    return tiles


def _image_sizes(
    sources: list[Source], groupings: list[_Grouping], warnings: list[Message]
) -> dict[str, textures.Size]:
    """For each group that has one, the size of the first image in its selected faces' materials."""
    materials: dict[str, list[bpy.types.Material | None]] = {}
    for source, (names, of_face) in zip(sources, groupings, strict=True):
        slots = len(source.slot_materials)
        for pair in np.flatnonzero(np.bincount((of_face * slots + source.slots)[source.selected])):
            materials.setdefault(names[pair // slots], []).append(source.slot_materials[pair % slots])
    notes: list[Message] = []
    found = {
        name: textures.resolve_size((0, 0), textures.active_images(dict.fromkeys(used)), notes)
        for name, used in materials.items()
    }
    warnings += {note["text"]: note for note in notes}.values()
    return {name: size for name, (size, image) in found.items() if image}
