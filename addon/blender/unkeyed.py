"""What the user has moved or posed and not keyed yet, which playing an action would overwrite."""

from contextlib import ExitStack
from typing import Any

import numpy as np

from ..arrays import F32
from . import arrays

_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_DELTAS = ("delta_location", "delta_rotation_quaternion", "delta_rotation_euler", "delta_scale")


def keep_unkeyed_changes(stack: ExitStack, obj: Any) -> None:
    """Puts the object's transform and pose back when the stack closes."""
    placed = {name: tuple(getattr(obj, name)) for name in (*_AT_REST, *_DELTAS)}
    posed = {}
    if obj.pose:
        bones = obj.pose.bones
        posed = {n: arrays.floats(bones, n, len(rest) * len(bones)) for n, rest in _AT_REST.items()}

    def restore() -> None:
        for name, values in placed.items():
            if tuple(getattr(obj, name)) != values:
                setattr(obj, name, values)
        for name, array in posed.items():
            _set_bones(obj, name, array)
        if posed:
            obj.update_tag(refresh={"DATA"})

    stack.callback(restore)


def clear_pose(armature: Any) -> None:
    for name, values in _AT_REST.items():
        _set_bones(armature, name, np.tile(np.array(values, np.float32), len(armature.pose.bones)))


def _set_bones(armature: Any, name: str, values: F32) -> None:
    bones = armature.pose.bones
    if armature.library or armature.override_library:  # where foreach_set silently does nothing
        for bone, own in zip(bones, values.reshape(-1, len(_AT_REST[name])), strict=True):
            setattr(bone, name, own)
    else:
        bones.foreach_set(name, values)
