"""Plays actions apart from the user's scene, and leaves their owners as they were."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..report import Error, quoted
from .actions import Take, active_take
from .state import override
from .unkeyed import clear_pose, keep_unkeyed_changes

_ACTION_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}


def frame_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def frames_of(owner: Any, take: Take, most: int) -> range:
    """Of the whole action, so that all its slots keep time with each other."""
    start, end = take.action.frame_range
    frames = range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)
    if len(frames) > most:
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(owner.name)}: the action {quoted(take.action.name)} has {len(frames)} "
            f"frames, and the limit is {most}; give it a shorter Manual Frame Range",
        )
    return frames


def assign(owner: Any, take: Take) -> None:
    animation = owner.animation_data
    animation.action = take.action
    if take.action and hasattr(animation, "action_slot"):
        animation.action_slot = take.slot


@contextmanager
def staged(objects: Iterable[Any]) -> Iterator[Any]:
    """A scene in which nothing but the objects, and what they follow, is evaluated.

    Its dependency graph is not the active one, so it writes nothing back to the user's data.
    """
    stage = bpy.data.scenes.new("Meshport")
    try:
        render = bpy.context.scene.render
        stage.render.fps, stage.render.fps_base = render.fps, render.fps_base
        for obj in objects:
            stage.collection.objects.link(obj)
        yield stage
    finally:
        bpy.data.scenes.remove(stage)


@contextmanager
def borrowed(objects: Collection[Any], at_rest: Iterable[Any]) -> Iterator[None]:
    """Each object ready to play one action alone. `at_rest` are armatures among them."""
    with ExitStack() as stack:
        keep_unkeyed_changes(stack, objects)
        stack.callback(bpy.context.view_layer.update)
        for obj in objects:
            _borrow(stack, obj)
        for armature in at_rest:
            override(stack, armature.data, "pose_position", "POSE")
            clear_pose(armature)
        yield


def _borrow(stack: ExitStack, obj: Any) -> None:
    if obj.animation_data is None:
        obj.animation_data_create()
        stack.callback(obj.animation_data_clear)
    animation = obj.animation_data
    override(stack, animation, "use_tweak_mode", False)
    for name, value in _ACTION_ALONE.items():
        override(stack, animation, name, value)
    override(stack, obj, "hide_viewport", False)
    if hasattr(animation, "last_slot_identifier"):
        stack.callback(setattr, animation, "last_slot_identifier", animation.last_slot_identifier)
    stack.callback(assign, obj, active_take(obj))
