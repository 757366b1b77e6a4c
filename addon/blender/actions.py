"""Finds the actions that belong to an object, and what they move."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import bpy
from bpy.utils import escape_identifier

from ..snapshot.request import ClipChoice

_TRANSFORM = ("location", "rotation_", "scale", "delta_")
_OF_OBJECT = *_TRANSFORM, "hide_"
_BONE = re.compile(r'pose\.bones\["(?:[^"\\]|\\.)*"\]')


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


def chosen_takes(owner: Any, choice: ClipChoice) -> list[Take]:
    takes = [] if choice == "none" else assigned_takes(owner)
    if choice == "active":
        return takes[:1] if takes and owner.animation_data.action else []
    return takes


def object_takes(obj: bpy.types.Object, choice: ClipChoice, for_bones: list[Take]) -> list[Take]:
    """Returns the actions that may move the object, by keys, drivers or constraints."""
    own = (
        take
        for take in chosen_takes(obj, choice)
        if any(path.startswith((*_TRANSFORM, "constraints[", "[")) for path in take.paths())
    )
    return list(dict.fromkeys((*for_bones, *own)))


def bone_takes(armature: bpy.types.Object, choice: ClipChoice, spare: "SpareTakes") -> list[Take]:
    takes = chosen_takes(armature, choice)
    # Custom properties may move bones too, through drivers.
    takes = [t for t in takes if not all(p.startswith(_OF_OBJECT) for p in t.paths())]
    return takes + spare.fitting(armature) if choice == "all" else takes


class SpareTakes:
    """The actions that key bones, but are assigned to no object. They are searched for once."""

    @cached_property
    def _by_bone(self) -> dict[str, list[tuple[int, Take]]]:
        used = {take for obj in bpy.data.objects for take in assigned_takes(obj)}
        takes = (Take(a, slot) for a in bpy.data.actions[:] for slot in getattr(a, "slots", [None]))
        found = defaultdict(list)
        for place, take in enumerate(take for take in takes if take not in used):
            for bone in {match[0] for path in take.paths() if (match := _BONE.match(path))}:
                found[bone].append((place, take))
        return found

    def fitting(self, armature: bpy.types.Object) -> list[Take]:
        """Returns one take of each such action that keys the armature's bones."""
        own_actions = {take.action for take in assigned_takes(armature) if take.paths()}
        bones = (f'pose.bones["{escape_identifier(bone.name)}"]' for bone in armature.pose.bones)
        takes = dict(each for bone in bones for each in self._by_bone.get(bone, ()))
        found: dict[Any, Take] = {}
        for _, take in sorted(takes.items()):
            is_named = take.slot and take.slot.name_display == armature.name
            if take.action not in own_actions and (is_named or take.action not in found):
                found[take.action] = take
        return list(found.values())


def nla_strips(animation: bpy.types.AnimData) -> Iterator[Any]:
    """Yields the strips of every track, and those inside meta strips."""
    return _strips(strip for track in animation.nla_tracks for strip in track.strips)


def _strips(strips: Any) -> Iterator[Any]:
    for strip in strips:
        yield strip
        yield from _strips(strip.strips)
