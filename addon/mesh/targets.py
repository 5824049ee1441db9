"""Finds the meshes to pack, and what the artist should know about their objects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from skerry import PackError, _native
from skerry._messages import Message, Part, warning
from skerry._messages import listed as listed

from . import access, modifiers


@dataclass
class Target:
    """A mesh to pack, and the chosen objects that use it."""

    mesh: bpy.types.Mesh
    objects: list[bpy.types.Object]
    uv_map: str  # the one to read

    @property
    def name(self) -> str:
        return str(self.objects[0].name)

    def require_free_of_vertex_group(self, attribute: str) -> None:
        """The two kinds share their names, and Blender would rename or drop one."""
        if attribute in self.objects[0].vertex_groups:
            raise PackError(f'"{attribute}" cannot be added to "{self.name}": a vertex group has that name.')


def chosen(context: bpy.types.Context) -> Sequence[bpy.types.Object]:
    if context.mode != "EDIT_MESH":
        return list(context.selected_objects)
    # Of several selected linked duplicates, only one enters Edit Mode.
    meshes = {obj.data for obj in context.objects_in_mode}
    twins = [obj for obj in context.selected_objects if obj.data in meshes]
    return list(dict.fromkeys([*context.objects_in_mode, *twins]))


def of_objects(objects: Iterable[bpy.types.Object], uv_map: str = "") -> list[Target]:
    """Each mesh that has faces, once. An empty `uv_map` takes the active one, if there is any."""
    by_mesh: dict[bpy.types.Mesh, Target] = {}
    # By name, so that the layout does not depend on which object is active.
    for obj in sorted(objects, key=lambda obj: obj.name_full):
        if obj.type == "MESH" and access.face_count(obj.data):
            name = uv_map or access.active_map(obj.data)
            by_mesh.setdefault(obj.data, Target(obj.data, [], name)).objects.append(obj)
    return list(by_mesh.values())


def find(
    context: bpy.types.Context, warnings: list[Message], uv_map: str = "", verb: str = "pack"
) -> list[Target]:
    """The targets. Adds a warning for each chosen mesh that cannot be one."""
    targets, skipped = [], []
    for target in of_objects(chosen(context), uv_map):
        if reason := why_not_packable(target):
            sentence = f'"{target.name}" was not {verb}ed: {reason}.'
            skipped.append(warning("skipped", sentence, objects=[target.name]))
        else:
            targets.append(target)
    if not targets:
        reasons = " ".join(each["text"] for each in skipped)
        raise PackError(reasons or f"Nothing to {verb}: select a mesh that has faces.")
    warnings += skipped
    require_within_limit(targets)
    return targets


def why_not_packable(target: Target) -> str | None:
    mesh = target.mesh
    # Blender accepts a write to either kind of mesh, and drops it on saving.
    if not mesh.is_editable or mesh.override_library:
        return "its mesh is linked from a library, so make it local first"
    if not mesh.uv_layers:
        return "it has no UV map, so unwrap it first"
    if target.uv_map not in mesh.uv_layers:
        return f'it has no UV map named "{target.uv_map}"'
    return None


def require_within_limit(targets: list[Target]) -> None:
    """Refuses before anything is copied. The library makes the exact count, of triangles."""
    limit = _native.limits()["triangles"]
    faces = sum(access.face_count(target.mesh) for target in targets)
    if faces > limit:
        raise PackError(
            f"{listed([target.name for target in targets])}: {faces:,} faces are more than "
            f"the {limit:,} triangles that Skerry packs at once."
        )


def shared_meshes(targets: list[Target], consequence: str) -> list[Message]:
    """A warning for each mesh that several objects use, chosen or not."""
    users: dict[bpy.types.Mesh, list[str]] = {target.mesh: [] for target in targets}
    if any(mesh.users > 1 for mesh in users):
        for obj in bpy.data.objects:
            if obj.data in users:
                users[obj.data].append(obj.name)
    return [
        warning("shared_mesh", f"{listed(names)} share one mesh, {consequence}.", objects=names)
        for names in users.values()
        if len(names) > 1
    ]


def warnings(targets: list[Target], tiles: Sequence[int], box: Sequence[float]) -> list[Message]:
    """What will still overlap once these targets are packed into this box of these UDIM tiles."""
    return shared_meshes(targets, "which was packed once, so they share their UVs too") + [
        warning(
            "modifier_overlaps",
            f'The modifier "{modifier.name}" on "{obj.name}" makes copies whose UVs overlap. Before '
            "baking, give it a UV offset that reaches unused tiles, or apply it and pack again: with "
            "stacks kept and offset, the copies still share their texels.",
            objects=[obj.name],
        )
        for target in targets
        for obj in target.objects
        for modifier in modifiers.overlapping(obj, tiles, box)
    ]


def face(name: str, number: int) -> str:
    return f'face {number} of "{name}"'


def warning_at(place: tuple[str, int], kind: str, *sentence: str | Part, **data: Any) -> Message:
    """One that names a face of an object."""
    return warning(kind, *sentence, **data) | {"places": [{"object": place[0], "face": place[1]}]}
