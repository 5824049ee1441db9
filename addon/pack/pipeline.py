"""One pack from start to end: read the chosen meshes, call the library, write the UVs.

`pack` does all three at once. A search in the background takes `prepare` and `commit`, between
which the artist may do anything, so `commit` reads the meshes again and compares.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from skerry import PackError, _density, _native
from skerry._messages import Message, followed_by, of_error, report_keys
from skerry._refusal import of_message

from .. import carry
from ..marks import groups
from ..mesh import reading, targets, textures, uv_maps
from ..mesh.reading import Source
from ..version import require_matching_library
from . import covering, inputs, paintwork, recollection, seams, staleness, texture_users, udim
from .reports import Report


@dataclass
class Prepared:
    """`meshes` and `options` are the library's arguments. Nothing here refers to Blender's data."""

    meshes: list[dict[str, Any]]
    options: dict[str, Any]
    asked: dict[str, Any]  # the operator's options
    bookmarks: list[staleness.Bookmark]
    first_material: int | None  # the session_uid of the material whose image comes first
    image_name: str | None  # where the texture size came from
    started: float

    def explained(self, error: PackError) -> PackError:
        """The library's refusal, with what only the scene knows of its cause."""
        recollection.remember(self.bookmarks, self.meshes, self.asked)
        message = of_error(error)
        if self.image_name and _blames_size(message):
            note = f'. The texture size is that of the image "{self.image_name}".'
            return of_message(followed_by(message, note))
        return error


def _blames_size(message: Message) -> bool:
    if message["kind"] == "invalid_option":
        return any(part["option"] == "texture_size" for part in message["parts"])
    return message["kind"] == "no_room" or "texel_density" in message["figures"]


def pack(context: bpy.types.Context, options: dict[str, Any], warnings: list[Message]) -> Report:
    """Raises `PackError` before any UV has changed, or else writes them all.

    Adds to `warnings` as it goes, so that the caller has them after a refusal too.
    """
    started = time.perf_counter()
    with reading.opened(context, _targets(context, options, warnings)) as sources:
        prepared, carrying = _read(
            context.scene, sources, options, _active_material(context), started, warnings
        )
        try:
            result = _native.pack_meshes(prepared.meshes, prepared.options)
        except PackError as error:
            raise prepared.explained(error) from None
        report = _write(sources, prepared, carrying, result, warnings)
    return report | {"seconds": time.perf_counter() - started}


def prepare(context: bpy.types.Context, options: dict[str, Any], warnings: list[Message]) -> Prepared:
    """Reads the selection, and changes nothing."""
    started = time.perf_counter()
    with reading.opened(context, _targets(context, options, warnings)) as sources:
        return _read(context.scene, sources, options, _active_material(context), started, warnings)[0]


def commit(
    context: bpy.types.Context, prepared: Prepared, result: Mapping[str, Any], warnings: list[Message]
) -> Report:
    """Writes the library's result, or raises `PackError` and writes nothing if it is stale."""
    with reading.opened(context, staleness.find_again(prepared.bookmarks)) as sources:
        staleness.restore_selection(sources, prepared.bookmarks, prepared.asked["target_uv_map"])
        now, carrying = _read(
            context.scene, sources, prepared.asked, prepared.first_material, prepared.started, []
        )
        staleness.require_same(prepared.meshes, now.meshes, inputs.measures_world(prepared.asked))
        if prepared.asked["orient"] == "WORLD":
            staleness.require_unturned(prepared.meshes, now.meshes)
        if now.options != prepared.options:
            raise staleness.stale("The texture size changed")
        report = _write(sources, prepared, carrying, result, warnings)
    return report | {"seconds": time.perf_counter() - prepared.started}


def _targets(
    context: bpy.types.Context, options: dict[str, Any], warnings: list[Message]
) -> list[targets.Target]:
    require_matching_library()
    recollection.remember([], [], options)
    return targets.find(context, warnings, options["source_uv_map"])


def _active_material(context: bpy.types.Context) -> int | None:
    material = context.active_object and context.active_object.active_material
    return material.session_uid if material else None


def _read(
    scene: bpy.types.Scene,
    sources: list[Source],
    options: dict[str, Any],
    first_material: int | None,
    started: float,
    warnings: list[Message],
) -> tuple[Prepared, carry.MeshesToCarry | None]:
    bookmarks = [staleness.bookmark(source, options["target_uv_map"]) for source in sources]
    is_whole = options["keep_layout"] and (
        options["avoid"] == "NONE" or not any(it.selected.any() for it in sources)
    )
    if is_whole:  # the selection only says which islands are the first to move
        for source in sources:
            source.selected = np.ones_like(source.selected)
    if not any(source.selected.any() for source in sources):
        raise PackError("Nothing to pack: select at least one face of each island in the UV editor.")
    for source in sources:
        if source.selected.any():
            uv_maps.require_writable(source, options["target_uv_map"])
    options = carry.settled(options)
    carrying = carry.find(sources, options)
    meshes = inputs.library_meshes(scene, sources, options, warnings)
    meshes = uv_maps.as_in_target(sources, meshes, options["target_uv_map"])
    if is_whole and not all(mark.selected.all() for mark in bookmarks):
        for mark, mesh in zip(bookmarks, meshes, strict=False):
            mesh["selected"] = mark.selected[mesh["faces"]]
    carried_size = carry.measure(carrying, meshes, options) if carrying else None
    if options["keep_layout"] and carried_size and not all(carried_size[0]):
        carried_size = None  # a layout that is kept has a size already
    size, image_name = carried_size or (options["texture_size"], None)
    if not (carried_size or groups.are_texture_sets(options)):
        images = textures.active_images(reading.selected_materials(sources, first_material))
        size, image_name = textures.resolve_size(size, images, warnings)
    known = {row["name"] for row in _native.options() if row["library"]}
    resolved = {"texture_size": size} | inputs.library_stacks(sources, options)
    return Prepared(
        meshes=meshes,
        options={name: value for name, value in options.items() if name in known} | resolved,
        asked=dict(options),
        bookmarks=bookmarks,
        first_material=first_material,
        image_name=image_name,
        started=started,
    ), carrying


def _write(
    sources: list[Source],
    prepared: Prepared,
    carrying: carry.MeshesToCarry | None,
    result: Mapping[str, Any],
    warnings: list[Message],
) -> Report:
    report, options = result["report"], prepared.asked
    in_place = all(uv_maps.written(it, options["target_uv_map"]) == it.target.uv_map for it in sources)
    if options["keep_layout"] and report["kept_input"] and in_place and not options["merge_materials"]:
        carrying = None
    packed = [source.target for source in sources if source.selected.any()]
    warnings += [] if carrying else udim.warnings(sources, prepared.meshes, result, options)
    warnings += targets.warnings(packed, report["tiles"], options["target_box"])
    warnings += [message for message in report["messages"] if message["kind"] not in covering.REPLACED]
    users = texture_users.find(sources, prepared.meshes, result, options)
    warnings += covering.warnings(users, options, report["texture_size"])
    if carrying is None:
        warnings += paintwork.warnings(sources, prepared.meshes, result, options["target_uv_map"])
        warnings += _density.warnings(report, options["keep_layout"]) if in_place else []

    channels: dict[str, int] = {}
    with carry.carried(carrying, prepared.meshes, result, options, warnings) as carried:
        # Meshes that are only obstacles may follow the sources' own.
        for source, uv, moved in zip(sources, result["uv"], result["moved"], strict=False):
            if source.selected.any():
                arrays = np.frombuffer(uv, np.float32), np.frombuffer(moved, np.bool_)
                index = uv_maps.write(source, options["target_uv_map"], *arrays)
                channels |= {obj.name: index for obj in source.target.objects}
    recollection.remember(prepared.bookmarks, prepared.meshes, options, result, was_carried=bool(carrying))
    if report["cut_islands"]:
        _mark_new_seams(sources, prepared, result)
    named = options["target_uv_map"] or options["source_uv_map"] or None
    return {**report, **carried, "uv_channels": channels, "uv_map": named, **report_keys(warnings)}


def _mark_new_seams(sources: list[Source], prepared: Prepared, result: Mapping[str, Any]) -> None:
    for source, mesh, islands in zip(sources, prepared.meshes, result["islands"], strict=False):
        # A mesh has one set of seams, which is that of the map that was read.
        is_in_place = uv_maps.written(source, prepared.asked["target_uv_map"]) == source.target.uv_map
        if is_in_place and len(edges := seams.to_mark(source, mesh, np.frombuffer(islands, np.int32))):
            source.access.mark_seams(edges)
