"""Finds the actions that belong to an object, and what they move."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.utils import escape_identifier

from ..snapshot.request import ClipChoice

_TRANSFORM = ("location", "rotation_", "scale", "delta_")


class Take(NamedTuple):
    """An action, and the slot of it that one owner plays. Before Blender 4.4 there are no slots."""

    action: Any
    slot: Any = None

    def paths(self) -> set[str]:
        if not hasattr(self.action, "slots"):
            return {curve.data_path for curve in self.action.fcurves}
        strips = (strip for layer in self.action.layers for strip in layer.strips)
        bags = (strip.channelbag(self.slot) for strip in strips) if self.slot else ()
        return {curve.data_path for bag in bags if bag for curve in bag.fcurves}

    def moves_object(self) -> bool:
        return any(path.startswith(_TRANSFORM) for path in self.paths())


def active_take(owner: bpy.types.Object) -> Take:
    animation = owner.animation_data
    return Take(animation.action, getattr(animation, "action_slot", None))


def drives_object(obj: bpy.types.Object) -> bool:
    animation = obj.animation_data
    return bool(animation) and any(c.data_path.startswith(_TRANSFORM) for c in animation.drivers)


def animates(owner: bpy.types.Object, path: str) -> bool:
    """Tells whether keys or a driver animate the property."""
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    is_driven = any(curve.data_path == path for curve in drivers)
    return is_driven or any(path in take.paths() for take in assigned_takes(owner))


def assigned_takes(owner: Any) -> list[Take]:
    """Returns the owner's active action first, then those in its NLA tracks."""
    animation = owner.animation_data
    if animation is None:
        return []
    users = (user for user in (animation, *nla_strips(animation)) if user.action)
    return list(dict.fromkeys(Take(u.action, getattr(u, "action_slot", None)) for u in users))


def _chosen_takes(owner: bpy.types.Object, choice: ClipChoice) -> list[Take]:
    takes = [] if choice == "none" else assigned_takes(owner)
    if choice == "active":
        return takes[:1] if takes and owner.animation_data.action else []
    return takes


def object_takes(obj: bpy.types.Object, choice: ClipChoice, *, with_bones: bool) -> list[Take]:
    """Returns the actions that may move the object, by keys, drivers or constraints."""
    for_bones = bone_takes(obj, choice) if with_bones and obj.pose else []
    own = (
        take
        for take in _chosen_takes(obj, choice)
        if any(path.startswith((*_TRANSFORM, "constraints[", "[")) for path in take.paths())
    )
    return list(dict.fromkeys((*for_bones, *own)))


def bone_takes(armature: bpy.types.Object, choice: ClipChoice) -> list[Take]:
    takes = _chosen_takes(armature, choice)
    # Custom properties may move bones too, through drivers.
    takes = [t for t in takes if not all(path.startswith(_TRANSFORM) for path in t.paths())]
    return takes + _spare_takes(armature) if choice == "all" else takes


def _spare_takes(armature: bpy.types.Object) -> list[Take]:
    """Returns the actions that key the armature's bones, but are assigned to no object."""
    used = {take for obj in bpy.data.objects for take in assigned_takes(obj)}
    own_actions = {take.action for take in assigned_takes(armature) if take.paths()}
    bones = tuple(f'pose.bones["{escape_identifier(bone.name)}"]' for bone in armature.pose.bones)
    found = []
    for action in bpy.data.actions[:]:
        takes = [Take(action, slot) for slot in getattr(action, "slots", [None])]
        fitting = [
            take
            for take in takes
            if take not in used and any(p.startswith(bones) for p in take.paths())
        ]
        if fitting and action not in own_actions:
            named = (t for t in fitting if t.slot and t.slot.name_display == armature.name)
            found.append(next(named, fitting[0]))
    return found


def nla_strips(animation: bpy.types.AnimData) -> Iterator[Any]:
    """Yields the strips of every track, and those inside meta strips."""
    return _strips(strip for track in animation.nla_tracks for strip in track.strips)


def _strips(strips: Any) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _strips(strip.strips)
