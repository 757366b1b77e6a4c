"""Finds what makes objects and their data change: keys, drivers, constraints, paths and physics."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

import bpy

from ....core.names import unique_names
from ....snapshot.request import CaptureRequest
from ...actions import (
    SpareTakes,
    Take,
    assigned_takes,
    bone_takes,
    chosen_takes,
    drives_object,
    object_takes,
)
from ...context.preserve_unkeyed_pose import animated_data
from ..drivers import needs_python

_FRAME = re.compile(r"\bframe")
_SIMULATIONS = frozenset({"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "EXPLODE"})
_TIMED_MODIFIERS = _SIMULATIONS | {"WAVE", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_TIMED_NODES = "GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"


def has_animation() -> bool:
    """Tells quickly whether anything in the file might change over time."""
    data = bpy.data
    if data.actions or data.particles or bpy.context.scene.rigidbody_world or animated_data():
        return True
    if any(image.source == "SEQUENCE" for image in data.images):
        return True
    return any(
        node.bl_idname in _TIMED_NODES for tree in data.node_groups for node in tree.nodes
    ) or any(
        m.type in _TIMED_MODIFIERS
        for obj in data.objects[:]
        if len(obj.modifiers)
        for m in obj.modifiers
    )


class Influences:
    """Answers each question once. An owner is an object, or any other data that can be animated."""

    def __init__(self, needs: CaptureRequest) -> None:
        self._needs = needs
        self.bone_takes = cache(partial(bone_takes, choice=needs.clips, spare=SpareTakes()))
        self.takes = cache(self._named_takes)
        self.of_transform = cache(self._of_transform)
        self.is_timed = cache(self._is_timed)
        self.reshapes = cache(self._reshapes)

    def of_values(self, owners: Iterable[Any], prefix: str = "") -> list[Any]:
        """Returns all that the owners' drivers depend on, for paths that start with `prefix`."""
        found: dict[Any, None] = {}
        waiting = [target for owner in owners for target in _driver_targets(owner, (prefix,))]
        for owner in waiting:
            if owner not in found and not isinstance(owner, bpy.types.Scene):
                found[owner] = None
                waiting += _driver_targets(owner, ("",))
                waiting += _leaders(owner) if isinstance(owner, bpy.types.Object) else ()
        return list(found)

    def of_pose(self, armature: Any) -> list[Any]:
        """Returns the armature, and all else that its bones follow."""
        targets = {t: None for bone in armature.pose.bones for t in _targets(bone.constraints)}
        followed = (
            o for target in targets if target != armature for o in self.of_transform(target)
        )
        driving = (o for o in _driver_targets(armature, ("pose.", "[")) if o != armature)
        driving = (o for o in driving if not isinstance(o, bpy.types.Scene))
        return list(dict.fromkeys((armature, *followed, *driving)))

    def movers(self, obj: Any) -> set[Any]:
        """Returns the objects whose own transform keys move this one."""
        leaders = self.of_transform(obj)
        return {o for o in leaders if any(map(Take.moves_object, self.takes(o).values()))}

    def moves(self, obj: Any) -> bool:
        return any(self.takes(o) or self.is_timed(o) for o in self.of_transform(obj))

    def _named_takes(self, owner: Any) -> dict[str, Take]:
        """Returns the owner's actions that become clips. For an object they may move something."""
        if isinstance(owner, bpy.types.Object):
            for_bones = self.bone_takes(owner) if self._needs.skeletons and owner.pose else []
            return named(object_takes(owner, self._needs.clips, for_bones))
        return named([take for take in chosen_takes(owner, self._needs.clips) if take.paths()])

    def _of_transform(self, obj: Any) -> list[Any]:
        """Returns the object, and every object that its transform depends on."""
        found, seen = [obj], {obj}
        for follower in found:
            for leader in _leaders(follower):
                if leader not in seen:
                    found.append(leader)
                    seen.add(leader)
        return found

    def _is_timed(self, owner: Any) -> bool:
        """Tells whether the owner changes on the timeline in a way that no action alone gives."""
        if isinstance(owner, bpy.types.Object) and (is_simulated(owner) or is_on_path(owner)):
            return True
        animation = owner.animation_data
        if animation is None:
            return False
        tracks = animation.nla_tracks if animation.use_nla and self._needs.clips != "active" else ()
        strips = (strip for track in tracks if not track.mute for strip in track.strips)
        return any(not strip.mute for strip in strips) or any(map(_reads_time, animation.drivers))

    def _reshapes(self, obj: Any) -> bool:
        """Tells whether the object's modifiers or its data may change its geometry over time."""
        if obj.type in ("CURVE", "SURFACE", "FONT", "META", "LATTICE"):
            paths = animated_paths(obj.data) - {"eval_time"}
            if paths or is_animated(getattr(obj.data, "shape_keys", None)):
                return True
        modifiers = [modifier for modifier in obj.modifiers if modifier.show_viewport]
        if modifiers and any(path.startswith("modifiers[") for path in animated_paths(obj)):
            return True
        return any(self._modifier_changes(obj, modifier) for modifier in modifiers)

    def _modifier_changes(self, obj: Any, modifier: Any) -> bool:
        if modifier.type == "NODES":
            trees = node_trees(modifier.node_group)
            if any(n.bl_idname in _TIMED_NODES for tree in trees for n in tree.nodes):
                return True
            sockets = (s for tree in trees for n in tree.nodes for s in n.inputs)
            others = [socket.default_value for socket in sockets if socket.type == "OBJECT"]
            return any(map(is_animated, trees)) or any(self.moves(o) for o in others if o)
        if modifier.type == "ARMATURE" and not self._needs.skeletons:
            return False  # the user asked for it as it stands
        other = getattr(modifier, "object", None)
        if other and (self.movers(other) != self.movers(obj) or is_animated(other.data)):
            return True
        return modifier.type in _TIMED_MODIFIERS or bool(other and other.pose and self.moves(other))


def named(takes: list[Take]) -> dict[str, Take]:
    return dict(zip(unique_names([take.action.name for take in takes]), takes, strict=True))


def animated_paths(owner: Any) -> set[str]:
    """Returns the paths of the owner's properties that have keys or drivers."""
    if getattr(owner, "animation_data", None) is None:
        return set()
    keyed = {path for take in assigned_takes(owner) for path in take.paths()}
    return keyed | {curve.data_path for curve in owner.animation_data.drivers if not curve.mute}


def is_animated(owner: Any) -> bool:
    return bool(animated_paths(owner))


def node_trees(tree: Any) -> list[Any]:
    """Returns the tree, if there is one, and the groups inside it."""
    trees = [tree] if tree else []
    for each in trees:
        groups = {node.node_tree: None for node in each.nodes if node.type == "GROUP"}
        trees += [group for group in groups if group and group not in trees]
    return trees


def is_simulated(obj: Any) -> bool:
    body = obj.rigid_body
    if not (body and body.type == "ACTIVE"):
        return False
    return not body.kinematic or "rigid_body.kinematic" in animated_paths(obj)


def is_on_path(obj: Any) -> bool:
    curves = [c.target for c in obj.constraints if c.type == "FOLLOW_PATH" and c.target]
    if obj.parent and obj.parent.type == "CURVE" and obj.parent.data.use_path:
        curves.append(obj.parent)
    return any(curve.data.animation_data for curve in curves)


def _reads_time(curve: Any) -> bool:
    if curve.mute:
        return False
    driver = curve.driver
    if driver.type == "SCRIPTED" and (_FRAME.search(driver.expression) or needs_python(curve)):
        return True
    return any(
        variable.type == "CONTEXT_PROP" or isinstance(variable.targets[0].id, bpy.types.Scene)
        for variable in driver.variables
    )


def _leaders(obj: Any) -> Iterator[Any]:
    """Yields the objects that this one's transform follows directly."""
    driving = (
        _driver_targets(obj, ("",)) if drives_object(obj) else _driver_targets(obj, ("constr",))
    )
    leaders = obj.parent, *_targets(obj.constraints), *driving
    return (leader for leader in leaders if isinstance(leader, bpy.types.Object))


def _targets(constraints: Any) -> Iterator[Any]:
    for constraint in constraints:
        for holder in getattr(constraint, "targets", [constraint]):
            yield from filter(None, (getattr(holder, n, None) for n in ("target", "pole_target")))


def _driver_targets(owner: Any, prefixes: tuple[str, ...]) -> Iterator[Any]:
    for curve in owner.animation_data.drivers if owner.animation_data else ():
        if curve.data_path.startswith(prefixes):
            targets = (t.id for variable in curve.driver.variables for t in variable.targets)
            yield from (target for target in targets if hasattr(target, "animation_data"))
