"""Leaves the user's mode for a while, and returns to it with the same objects."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Object

from .simulations import sparing_caches
from .temporary_settings import override


@contextmanager
def object_mode(*, ends_posing: bool = False) -> Iterator[None]:
    """Enters object mode for the block, because edits reach the mesh only when their mode ends."""
    objects: Any = bpy.context.view_layer.objects
    active = objects.active
    # With Lock Object Modes off, an object stays in its mode when another becomes active.
    others = [obj for obj in objects[:] if obj.mode in ("EDIT", "SCULPT") and obj.visible_get()]
    with ExitStack() as stack:
        for obj in [active, *others] if active else others:
            if obj.mode != "OBJECT" and (ends_posing or obj.mode != "POSE"):
                members = {other for other in objects[:] if other.mode == obj.mode}
                earlier = obj.mode, obj.use_dynamic_topology_sculpting
                with sparing_caches(stack):
                    leave_mode(obj)
                    left = {member for member in members if member.mode == "OBJECT"}
                    stack.callback(_resume, obj, left, *earlier)
        yield


def leave_mode(obj: Object) -> None:
    if obj.mode != "OBJECT":
        with _as_active(obj):
            _set_mode("OBJECT")


def _resume(obj: Object, members: set[Object], mode: str, has_dyntopo: bool) -> None:
    members = members.intersection(bpy.context.view_layer.objects)
    if obj not in members:
        return
    with _as_active(obj), ExitStack() as stack:
        if mode in ("EDIT", "POSE"):  # which take in whatever is selected
            for member in members:
                _make_selectable(stack, member)
            stack.enter_context(selected(members))
        _set_mode(mode)
        if has_dyntopo and obj.mode == "SCULPT" and not obj.use_dynamic_topology_sculpting:
            bpy.ops.sculpt.dynamic_topology_toggle()


def _set_mode(mode: str) -> None:
    operator: Any = bpy.ops.object.mode_set
    if operator.poll():
        operator(mode=mode)


@contextmanager
def _as_active(obj: Any) -> Iterator[None]:
    with ExitStack() as stack:
        _make_selectable(stack, obj)
        override(stack, bpy.context.view_layer.objects, "active", obj)
        yield


def _make_selectable(stack: ExitStack, obj: Object) -> None:
    override(stack, obj, "hide_viewport", False)
    override(stack, obj, "hide_select", False)
    if obj.hide_get():
        obj.hide_set(False)
        stack.callback(obj.hide_set, True)


@contextmanager
def selected(objects: Collection[Object] | None) -> Iterator[None]:
    """Selects exactly these objects for the block. None leaves the selection alone."""
    with ExitStack() as stack:
        if objects is not None:
            earlier = set(bpy.context.view_layer.objects.selected)
            for obj in earlier.symmetric_difference(objects):
                obj.select_set(obj not in earlier)
                stack.callback(obj.select_set, obj in earlier)
        yield
