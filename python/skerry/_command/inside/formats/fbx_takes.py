"""Keeps an FBX file's takes whole, and under their own names.

Blender imports a take as an action for each object, and exports each action as a take of its own,
named "Rig|Rig|Walk". No setting joins them again, so both steps are run here one take at a time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from unittest.mock import patch

import bpy

_ANIMATED = ("objects", "shape_keys", "cameras", "materials")


class _Part(NamedTuple):
    owner: bpy.types.ID
    action: bpy.types.Action
    slot: Any  # None before Blender 4.4


def _owners() -> list[bpy.types.ID]:
    return [owner for kind in _ANIMATED for owner in getattr(bpy.data, kind)]


def _detach() -> list[_Part]:
    """An action that stayed would play, and overwrite the transforms that the file has at rest."""
    parts = []
    for owner in _owners():
        if (animation := owner.animation_data) and animation.action:
            parts.append(_Part(owner, animation.action, getattr(animation, "action_slot", None)))
            animation.action = None
    return parts


class Takes:
    def __init__(self) -> None:
        self._takes: dict[str, list[_Part]] = {}

    @contextmanager
    def collected(self, wanted: bool) -> Iterator[None]:
        """Goes around the importer that is written in Python."""
        from io_scene_fbx import import_fbx

        read_all = import_fbx.blen_read_animations

        def read_each(stack_template: Any, layer_template: Any, stacks: dict[int, Any], *rest: Any) -> None:
            for key, stack in stacks.items():
                read_all(stack_template, layer_template, {key: stack}, *rest)
                (element, _), _layers = stack
                self._takes[import_fbx.elem_name_ensure_class(element, b"AnimStack")] = _detach()

        with patch.object(import_fbx, "blen_read_animations", read_each if wanted else read_all):
            yield

    def collect_slotted(self) -> None:
        """Follows the built-in importer, which makes an action of each take, with a slot for each owner."""
        _detach()
        owners = {(owner.id_type, owner.name): owner for owner in _owners()}
        for action in bpy.data.actions:
            slots = {(slot.target_id_type, slot.name_display): slot for slot in action.slots}
            self._takes[action.name] = [
                _Part(owners[key], action, slots[key]) for key in slots if key in owners
            ]

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Goes around the exporter."""
        from io_scene_fbx import export_fbx_bin

        bake = self._bake if self._takes else export_fbx_bin.fbx_animations
        with patch.object(export_fbx_bin, "fbx_animations", bake):
            yield

    def _bake(self, scene_data: Any) -> tuple[list[Any], set[Any], float, float]:
        """The stacks, the (element, property) pairs that they animate, and their first and last frame."""
        baked = (_bake_take(scene_data, name, parts) for name, parts in self._takes.items() if parts)
        stacks = [stack for stack in baked if stack]
        animated = {(key, name) for stack in stacks for key, (_, nodes) in stack[1].items() for name in nodes}
        first = min((stack[4] for stack in stacks), default=0.0)
        return stacks, animated, first, max((stack[5] for stack in stacks), default=first)


def _bake_take(scene_data: Any, name: str, parts: list[_Part]) -> Any:
    from io_scene_fbx import export_fbx_bin

    owners = {part.owner for part in parts}
    moved = {obj for obj in scene_data.objects if obj.is_object and obj.bdata in owners}
    ranges = [part.action.frame_range for part in parts]
    start, end = min(each[0] for each in ranges), max(each[1] for each in ranges)
    with _rest_kept(owners):
        for owner, action, slot in parts:
            owner.animation_data_create().action = action
            if slot:
                owner.animation_data.action_slot = slot
        stack = export_fbx_bin.fbx_animations_do(scene_data, parts[0].action, start, end, False, moved, True)
        _detach()
    return stack and (*stack[:3], name.encode(), *stack[4:])


@contextmanager
def _rest_kept(owners: set[bpy.types.ID]) -> Iterator[None]:
    fields: list[tuple[Any, str]] = []
    for owner in owners:
        if isinstance(owner, bpy.types.Object):
            fields += [(each, "matrix_basis") for each in (owner, *(owner.pose.bones if owner.pose else ()))]
        elif isinstance(owner, bpy.types.Key):
            fields += [(block, "value") for block in owner.key_blocks]
        elif isinstance(owner, bpy.types.Camera):
            fields += [(owner, "lens"), (owner.dof, "focus_distance")]
    values = [getattr(*field) for field in fields]
    values = [value if isinstance(value, float) else value.copy() for value in values]
    yield
    for field, value in zip(fields, values, strict=True):
        setattr(*field, value)
    bpy.context.view_layer.update()
