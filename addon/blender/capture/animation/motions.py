"""Channels for what moves: bones, objects and instances."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from ....core.arrays import F64
from ....core.report import Report, quoted
from ....snapshot import Scene, Skeleton, Track
from ....snapshot.axes import is_singular
from ....snapshot.clip import Target
from ... import arrays
from ...actions import Take, drives_object
from .channel import Channel, Cue, differs
from .influences import Influences, is_on_path, named
from .sampling_scene import SamplingScene


class Pose(Channel):
    def __init__(
        self, armature: Any, index: int, skeleton: Skeleton, takes: list[Take], owners: list[Any]
    ) -> None:
        self.name, self.shown, self.owners = armature.name, [armature], owners
        self._index, self._skeleton, self._takes = index, skeleton, takes

    def cues(self, influences: Influences) -> Iterator[Cue]:
        return (Cue(self.shown[0], *each) for each in named(self._takes).items())

    def silenced(self) -> Sequence[Any]:
        return self.shown  # its IK targets keep moving

    def read(self, depsgraph: Any) -> F64:
        return arrays.matrices(self.shown[0].evaluated_get(depsgraph).pose.bones, "matrix")

    def tracks(self, readings: list[F64], take: Take | None) -> Iterator[Track]:
        places = {name: place for place, name in enumerate(self.shown[0].pose.bones.keys())}
        poses = np.stack(readings)[:, [places[bone.name] for bone in self._skeleton.bones]]
        if self._takes or differs(poses, self._skeleton.pose):
            yield Track("skeleton", self._index, "poses", poses)


class Follower(NamedTuple):
    """A node, or an armature without one, that takes an object's motion."""

    target: Target
    item: int
    present: F64 | None  # its transform in the scene; None if a parent of no size hides that
    offset: F64 | None = None  # for an instance: from the object's world to the node's parent


class Placement(Channel):
    """An object's transform relative to the world, to another object, or to a bone of that."""

    def __init__(
        self, obj: Any, parent: Any, bone: str, followers: list[Follower], influences: Influences
    ) -> None:
        self.name, self._obj, self._parent, self._bone = obj.name, obj, parent, bone
        self._followers = followers
        is_held = obj.parent is None or obj.parent_type in ("OBJECT", "BONE", "ARMATURE")
        is_free = not (obj.constraints or drives_object(obj) or obj.rigid_body or is_on_path(obj))
        is_own = is_held and is_free and obj.parent == parent
        if obj.parent and obj.parent_type == "BONE" and not bone:
            is_own = False  # a bone that is not exported moves it
        is_hidden = any(follower.present is None for follower in followers)
        self.shown = [obj]
        self.owners = [obj] if is_own and not is_hidden else influences.of_transform(obj)
        self._parent_inverse = None  # if that and its own keys alone give its transform
        if is_own and not bone and not (parent and parent.type == "CURVE" and parent.data.use_path):
            self._parent_inverse = np.array(obj.matrix_parent_inverse) if parent else np.eye(4)

    def for_action(self, take: Take | None, sampling: SamplingScene) -> Channel:
        """Plays its keys on a stand-in where it can, which spares Blender all of its parents."""
        if self._parent_inverse is None or take is None:
            return self
        alone = copy(self)
        alone._obj, alone.shown, alone.owners = sampling.stand_in(self._obj, take), [], []
        return alone

    def silenced(self) -> Sequence[Any]:
        return [*self.owners, *self._holders()] if self.shown else []

    def _holders(self) -> list[Any]:
        return [self._parent] if self._bone else []

    def read(self, depsgraph: Any) -> tuple[Any, Any]:
        """Returns the matrices of the parent's space and of the object, in one space."""
        evaluated, space = self._obj.evaluated_get(depsgraph), np.eye(4)
        if self._parent_inverse is not None:
            return space, self._parent_inverse @ np.array(evaluated.matrix_basis, np.float64)
        if self._parent:
            parent = self._parent.evaluated_get(depsgraph)
            space = np.array(parent.matrix_world, np.float64)
            if self._bone:
                space = space @ np.array(parent.pose.bones[self._bone].matrix)
        return space, np.array(evaluated.matrix_world, np.float64)

    def tracks(self, readings: list[Any], take: Take | None) -> Iterator[Track]:
        matrices = np.array(readings)
        places = matrices[:, 0] * np.nan
        if np.isfinite(matrices).all():
            places = _relative(matrices[:, 0], matrices[:, 1])
        is_keyed = take and take.moves_object()
        for target, item, present, offset in self._followers:
            own = places if offset is None else offset @ places
            if is_keyed or present is None or differs(own, present):
                yield Track(target, item, "transform", own)


class Scatter(Channel):
    """The instances of one object, wherever its nodes, particles or nested collections put them."""

    is_timed = True

    def __init__(
        self, instancer: Any, nodes: dict[tuple[int, ...], int], scene: Scene, report: Report
    ) -> None:
        """`nodes` has the node for each instance's `persistent_id`."""
        self.name, self.shown, self.owners = instancer.name, [instancer], []
        self.is_simulated = instancer.instance_type != "COLLECTION"
        self._nodes, self._scene, self._report = nodes, scene, report
        self._has_node = scene.nodes[next(iter(nodes.values()))].parent is not None

    def read(self, depsgraph: Any) -> tuple[F64, dict[tuple[int, ...], Any]]:
        instancer = self.shown[0]
        found = {
            item.persistent_id[:]: np.array(item.matrix_world, np.float32)
            for item in depsgraph.object_instances
            if item.is_instance and item.parent.original == instancer
        }
        world = instancer.evaluated_get(depsgraph).matrix_world if self._has_node else np.eye(4)
        return np.array(world, np.float64), found

    def tracks(self, readings: list[Any], take: Take | None) -> Iterator[Track]:
        spaces = np.array([space for space, _ in readings])
        if any(found.keys() - self._nodes.keys() for _, found in readings):
            self._report.warn(
                "OBJECT_ANIMATION",
                f"{quoted(self.name)}: its instances that are not there on the current frame are "
                "left out; export from a frame that shows them all",
            )
        for key, index in self._nodes.items():
            is_there = np.array([key in found for _, found in readings])
            if not is_there.all():
                yield Track("node", index, "visible", is_there.astype(np.float64))
            if len(there := np.flatnonzero(is_there)):
                worlds = np.array([readings[frame][1][key] for frame in there], np.float64)
                nearest = np.searchsorted(there, range(len(readings))).clip(max=len(there) - 1)
                places = _relative(spaces[there], worlds)[nearest]
                if differs(places, self._scene.local_matrix(index)):
                    yield Track("node", index, "transform", places)


def _relative(parents: F64, worlds: F64) -> F64:
    """Returns local matrices. Where a parent is flat, the nearest other frame fills the gap."""
    is_regular = ~is_singular(parents)
    regular, flat = np.flatnonzero(is_regular), np.flatnonzero(~is_regular)
    places = np.tile(np.eye(4), (len(worlds), 1, 1))
    places[regular] = np.linalg.solve(parents[regular], worlds[regular])
    if not len(flat):
        return places
    if len(regular):
        places[flat] = places[regular[np.searchsorted(regular, flat).clip(max=len(regular) - 1)]]
    missing = (worlds[flat] - parents[flat] @ places[flat])[:, :3]
    places[flat, :3] += np.linalg.pinv(parents[flat, :3, :3], 1e-6) @ missing
    return places
