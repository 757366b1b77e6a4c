"""Samples what actions do to whole objects: their owners, and the objects that follow those."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import F64
from ...core.names import unique_names
from ...core.report import Error, Report, listed, quoted
from ...snapshot import Motion
from ...snapshot.axes import is_singular
from ...snapshot.request import CaptureRequest
from ..actions import Take, active_take, drives_object, object_takes
from .sampling_scene import SamplingScene, assign, frame_rate, frames_of

_STILL = 1e-5  # float32 noise in a matrix that did not change


class Subject(NamedTuple):
    """An object, and what its motion is relative to: the world, an object or a bone."""

    obj: Any
    parent: Any = None
    bone: str = ""


@dataclass
class _Play:
    """One action, on all the objects that use it."""

    takes: dict[Any, Take] = field(default_factory=dict)
    subjects: dict[Subject, None] = field(default_factory=dict)


def subject_of(
    obj: bpy.types.Object, exported: Collection[bpy.types.Object], needs: CaptureRequest
) -> Subject:
    parent = obj.parent
    while parent is not None and parent not in exported:
        parent = parent.parent
    on_bone = parent and parent == obj.parent and obj.parent_type == "BONE" and parent.pose
    if on_bone and needs.skeletons and obj.parent_bone in parent.pose.bones:
        return Subject(obj, parent, obj.parent_bone)
    return Subject(obj, parent)


class MotionSampler:
    def __init__(self, needs: CaptureRequest, sampling: SamplingScene, report: Report) -> None:
        self._sampling = sampling
        self._needs = needs
        self._report = report
        self._takes = cache(self._named_takes)
        self._dependencies = cache(_dependencies)

    def sample(
        self, subjects: Iterable[Subject], depsgraph: bpy.types.Depsgraph
    ) -> dict[Subject, list[Motion]]:
        """Samples each subject's motions. This invalidates data that was evaluated earlier."""
        plays = self._plan(subjects)
        moving = {subject: None for play in plays.values() for subject in play.subjects}
        to_own = self._inverse_places(moving, depsgraph)
        motions: dict[Subject, list[Motion]] = defaultdict(list)
        if not to_own:
            return motions
        involved = self._involved(to_own)
        armatures = [obj for obj in involved if obj.pose and self._needs.skeletons]
        with self._sampling.borrow(involved, at_rest=armatures):
            for (name, _), play in plays.items():
                for subject, places in self._play(play, [s for s in play.subjects if s in to_own]):
                    changes = to_own[subject] @ places
                    take = play.takes.get(subject.obj)
                    if (take and take.moves_object()) or np.abs(changes - np.eye(4)).max() > _STILL:
                        motions[subject].append(Motion(name, frame_rate(), changes))
        return motions

    def warn_of_loose_skins(self, armatures: Mapping[Any, Any]) -> None:
        """Warns of skinned meshes that are animated apart from their armatures."""
        loose = [o.name for o, rig in armatures.items() if self._movers(o) != self._movers(rig)]
        self._warn(
            loose,
            "Skinned meshes go only where their armatures go, so {} will move differently; "
            "parent each to its armature, and animate that",
        )

    def warn_of_still_instances(self, sources: Iterable[bpy.types.Object]) -> None:
        self._warn(
            [obj.name for obj in sources if self._movers(obj)],
            "The instances of {} stand still; use Object > Apply > Make Instances Real",
        )

    def _warn(self, names: list[str], text: str, code: str = "OBJECT_ANIMATION") -> None:
        if names := sorted(set(names)):
            self._report.warn(code, text.format(listed(names)), len(names))

    def _named_takes(self, obj: bpy.types.Object) -> dict[str, Take]:
        takes = object_takes(obj, self._needs.clips, with_bones=self._needs.skeletons)
        return dict(zip(unique_names([take.action.name for take in takes]), takes, strict=True))

    def _movers(self, obj: bpy.types.Object) -> set[Any]:
        return {
            o
            for o in self._dependencies(obj)
            if any(map(Take.moves_object, self._takes(o).values()))
        }

    def _involved(self, subjects: Iterable[Subject]) -> dict[Any, None]:
        return {obj: None for subject in subjects for obj in self._dependencies(subject.obj)}

    def _plan(self, subjects: Iterable[Subject]) -> dict[tuple[str, Any], _Play]:
        plays: dict[tuple[str, Any], _Play] = defaultdict(_Play)
        unplayed = []
        for subject in subjects:
            obj = subject.obj
            owners = [obj] if _moves_only_by_itself(subject) else self._dependencies(obj)
            takes = [(owner, *named) for owner in owners for named in self._takes(owner).items()]
            for owner, name, take in takes:
                plays[name, take.action].takes[owner] = take
                plays[name, take.action].subjects[subject] = None
            if _is_simulated(obj) or (not takes and drives_object(obj)):
                unplayed.append(obj.name)
        self._warn(
            unplayed,
            "Only actions become clips, so the drivers, paths or physics of {} are left out; "
            "use Object > Animation > Bake Action",
        )
        return plays

    def _inverse_places(
        self, subjects: Iterable[Subject], depsgraph: bpy.types.Depsgraph
    ) -> dict[Subject, F64]:
        inverses, flat = {}, []
        for subject in subjects:
            parent, world = _matrices(subject, depsgraph)
            if not (is_singular(parent) or is_singular(world)):
                inverses[subject] = np.linalg.solve(world, parent)
            else:
                flat.append(subject.obj.name)
        self._warn(
            flat,
            "Scaled to zero on the current frame, and so left without motion: {}; "
            "export from a frame where they have a size",
            "ZERO_SCALE",
        )
        return inverses

    def _play(self, play: _Play, subjects: list[Subject]) -> list[tuple[Subject, F64]]:
        """Plays one action alone. Returns each subject's local matrix on every frame."""
        owner, take = next(iter(play.takes.items()))
        frames = frames_of(owner, take, self._needs.max_frames)
        involved = self._involved(subjects)
        samples = np.empty((len(subjects), len(frames), 2, 4, 4))
        with ExitStack() as stack:
            for obj in involved:
                stack.callback(assign, obj, active_take(obj))
                own = (t for t in self._takes(obj).values() if t.action == take.action)
                assign(obj, play.takes.get(obj) or next(own, Take(None)))
            stack.enter_context(self._sampling.showing(involved))
            for place, frame in enumerate(frames):
                depsgraph = self._sampling.go_to(frame)
                for row, subject in zip(samples, subjects, strict=True):
                    row[place] = _matrices(subject, depsgraph)
        for row, subject in zip(samples, subjects, strict=True):
            if not np.isfinite(row).all():
                raise Error(
                    "NOT_FINITE",
                    f"{quoted(subject.obj.name)}: its transform is NaN or infinite in the action "
                    f"{quoted(take.action.name)}; check its keys, constraints and drivers",
                )
        return [(s, _relative(r[:, 0], r[:, 1])) for s, r in zip(subjects, samples, strict=True)]


def _moves_only_by_itself(subject: Subject) -> bool:
    """Tells whether only the object's own actions can move it relative to its parent."""
    obj = subject.obj
    is_held = obj.parent is None or obj.parent_type in ("OBJECT", "BONE", "ARMATURE")
    return is_held and obj.parent == subject.parent and not (obj.constraints or drives_object(obj))


def _is_simulated(obj: Any) -> bool:
    body = obj.rigid_body
    on_path = any(
        c.type == "FOLLOW_PATH" and c.target and c.target.data.animation_data
        for c in obj.constraints
    )
    return on_path or bool(body and body.type == "ACTIVE" and not body.kinematic)


def _dependencies(obj: bpy.types.Object) -> list[Any]:
    """Returns the object, and every object that its transform depends on."""
    found = [obj]
    for follower in found:
        for leader in _followed(follower):
            if hasattr(leader, "matrix_world") and leader not in found:
                found.append(leader)
    return found


def _followed(obj: bpy.types.Object) -> Iterator[Any]:
    yield obj.parent
    for constraint in obj.constraints:
        for holder in getattr(constraint, "targets", [constraint]):
            yield getattr(holder, "target", None)
    for curve in obj.animation_data.drivers if drives_object(obj) else ():
        yield from (target.id for variable in curve.driver.variables for target in variable.targets)


def _matrices(subject: Subject, depsgraph: bpy.types.Depsgraph) -> tuple[F64, F64]:
    """Returns the world matrices of the subject's parent and of the subject."""
    frame = np.eye(4)
    if subject.parent:
        parent = subject.parent.evaluated_get(depsgraph)
        frame = np.array(parent.matrix_world, np.float64)
        if subject.bone:
            frame = frame @ np.array(parent.pose.bones[subject.bone].matrix)
    return frame, np.array(subject.obj.evaluated_get(depsgraph).matrix_world, np.float64)


def _relative(parents: F64, worlds: F64) -> F64:
    """Returns local matrices. Where a parent is flat, the nearest other frame fills the gap."""
    is_regular = ~is_singular(parents)
    regular, flat = np.flatnonzero(is_regular), np.flatnonzero(~is_regular)
    places = np.tile(np.eye(4), (len(worlds), 1, 1))
    places[regular] = np.linalg.solve(parents[regular], worlds[regular])
    if len(regular):
        places[flat] = places[regular[np.searchsorted(regular, flat).clip(max=len(regular) - 1)]]
    missing = (worlds[flat] - parents[flat] @ places[flat])[:, :3]
    places[flat, :3] += np.linalg.pinv(parents[flat, :3, :3], 1e-6) @ missing
    return places
