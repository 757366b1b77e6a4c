"""Preserves what the user has changed but not yet keyed, which playing would overwrite."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.utils import unescape_identifier

from ...core.arrays import F32
from .. import arrays
from ..actions import assigned_takes

_AT_REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
_DELTAS = ("delta_location", "delta_rotation_quaternion", "delta_rotation_euler", "delta_scale")
PLACEMENT = *_AT_REST, *_DELTAS  # all that makes an object's own transform
# An F-curve's path: the way to the holder, then a property's name or a custom property's key.
_PATH = re.compile(r'(.*?)\.?(?:(\w+)|\["((?:[^"\\]|\\.)*)"\])')


def animated_data() -> list[Any]:
    """Returns all data that has animation, including node trees inside materials and lights."""
    kinds: Any = bpy.data.bl_rna.properties
    owners = [
        owner
        for kind in kinds
        if kind.type == "COLLECTION" and "animation_data" in kind.fixed_type.properties
        for owner in getattr(bpy.data, kind.identifier)[:]
    ]
    owners += [tree for owner in owners if (tree := getattr(owner, "node_tree", None))]
    return [owner for owner in owners if owner.animation_data]


def keep_unkeyed_changes(stack: ExitStack, owners: Iterable[Any]) -> None:
    """Restores the owners' transforms, poses and keyed properties when the stack closes."""
    for owner in owners:
        if isinstance(owner, bpy.types.Object):
            keep_transforms(stack, owner)
        for path in {path for take in assigned_takes(owner) for path in take.paths()}:
            _keep_property(stack, owner, path)


def _keep_property(stack: ExitStack, owner: Any, path: str) -> None:
    if not (parts := _PATH.fullmatch(path)):
        return
    way, name, key = parts.groups()
    try:
        earlier = _value(owner, path)
    except ValueError:  # the curve has outlived what it moved
        return

    def restore() -> None:
        if _value(owner, path) == earlier:
            return
        holder = owner.path_resolve(way) if way else owner
        if isinstance(earlier, tuple):
            owner.path_resolve(path)[:] = earlier
        elif name:
            setattr(holder, name, earlier)
        else:
            holder[unescape_identifier(key)] = earlier
        owner.update_tag()

    stack.callback(restore)


def _value(owner: bpy.types.Object, path: str) -> Any:
    value = owner.path_resolve(path)
    is_array = hasattr(value, "__len__") and not isinstance(value, str | set)
    return tuple(value) if is_array else value


def keep_transforms(stack: ExitStack, obj: bpy.types.Object) -> None:
    """Restores the transform and pose, keyed or not, as sampling clears the pose first."""
    placed = {name: tuple(getattr(obj, name)) for name in PLACEMENT}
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


def clear_pose(armature: bpy.types.Object) -> None:
    for name, values in _AT_REST.items():
        _set_bones(armature, name, np.tile(np.array(values, np.float32), len(armature.pose.bones)))


def _set_bones(armature: bpy.types.Object, name: str, values: F32) -> None:
    bones = armature.pose.bones
    if armature.library or armature.override_library:  # where foreach_set silently does nothing
        for bone, own in zip(bones, values.reshape(-1, len(_AT_REST[name])), strict=True):
            setattr(bone, name, own)
    else:
        bones.foreach_set(name, values)
