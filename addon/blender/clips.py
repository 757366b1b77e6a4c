"""Samples an armature's actions, and leaves the armature as it was."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ..arrays import F64
from ..model import Clip
from ..names import unique_names
from ..report import Error, quoted
from . import arrays
from .actions import Take
from .state import override

_MOST_FRAMES = 100_000  # nearly an hour at 30 a second
_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_ACTION_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}


def read_pose(evaluated: Any, bone_names: list[str]) -> F64:
    bones = evaluated.pose.bones
    return arrays.matrices(bones, "matrix")[_places(bones, bone_names)]


def sample_clips(armature: Any, takes: list[Take], bone_names: list[str]) -> tuple[Clip, ...]:
    if not takes:
        return ()
    render = bpy.context.scene.render
    rate = render.fps / render.fps_base
    names = unique_names([take.action.name for take in takes])
    with _borrowed(armature), _stage(armature) as stage:
        return tuple(
            Clip(
                name,
                rate,
                _sample(armature, take, stage)[:, _places(armature.pose.bones, bone_names)],
            )
            for name, take in zip(names, takes, strict=True)
        )


def _places(bones: Any, names: list[str]) -> list[int]:
    places = {name: place for place, name in enumerate(bones.keys())}
    return [places[name] for name in names]


def _sample(armature: Any, take: Take, stage: Any) -> F64:
    start, end = take.action.frame_range
    frames = range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)
    if len(frames) > _MOST_FRAMES:
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(armature.name)}: the action {quoted(take.action.name)} has {len(frames)} "
            f"frames, and the limit is {_MOST_FRAMES}; give it a shorter Manual Frame Range",
        )
    _assign(armature.animation_data, take)
    armature.update_tag()  # a fresh copy, without the last action's pose in unkeyed bones
    poses = []
    for frame in frames:
        stage.frame_set(frame)
        evaluated = armature.evaluated_get(stage.view_layers[0].depsgraph)
        poses.append(arrays.matrices(evaluated.pose.bones, "matrix"))
    return np.stack(poses)


def _assign(animation: Any, take: Take) -> None:
    animation.action = take.action
    if take.action and hasattr(animation, "action_slot"):
        animation.action_slot = take.slot


@contextmanager
def _stage(armature: Any) -> Iterator[Any]:
    """A scene in which nothing but the armature, and what it follows, is evaluated.

    Its dependency graph is not the active one, so it writes nothing back to the user's data.
    """
    stage = bpy.data.scenes.new("Meshport")
    try:
        render = bpy.context.scene.render
        stage.render.fps, stage.render.fps_base = render.fps, render.fps_base
        stage.collection.objects.link(armature)
        yield stage
    finally:
        bpy.data.scenes.remove(stage)


@contextmanager
def _borrowed(armature: Any) -> Iterator[None]:
    """The armature at rest, and ready to play one action alone."""
    with ExitStack() as stack:
        _keep_unkeyed_changes(stack, armature)
        if armature.animation_data is None:
            armature.animation_data_create()
            stack.callback(armature.animation_data_clear)
        animation = armature.animation_data
        override(stack, animation, "use_tweak_mode", False)
        for name, value in _ACTION_ALONE.items():
            override(stack, animation, name, value)
        override(stack, armature, "hide_viewport", False)
        override(stack, armature.data, "pose_position", "POSE")
        if hasattr(animation, "last_slot_identifier"):
            stack.callback(
                setattr, animation, "last_slot_identifier", animation.last_slot_identifier
            )
        active = Take(animation.action, getattr(animation, "action_slot", None))
        stack.callback(_assign, animation, active)
        bones = armature.pose.bones
        for name, values in _AT_REST.items():
            bones.foreach_set(name, np.tile(np.array(values, np.float32), len(bones)))
        yield


def _keep_unkeyed_changes(stack: ExitStack, armature: Any) -> None:
    """Getting its action back makes Blender play it, over what the user has not keyed yet."""
    bones = armature.pose.bones
    posed = {n: arrays.floats(bones, n, len(rest) * len(bones)) for n, rest in _AT_REST.items()}
    placed = {name: tuple(getattr(armature, name)) for name in _AT_REST}

    def restore() -> None:
        bpy.context.view_layer.update()
        for name in _AT_REST:
            armature.pose.bones.foreach_set(name, posed[name])
            if tuple(getattr(armature, name)) != placed[name]:
                setattr(armature, name, placed[name])
        armature.update_tag(refresh={"DATA"})

    stack.callback(restore)
