"""Writes .arm and .anim files."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64
from ....core.names import unique_names
from ....core.report import Report, quoted
from ....snapshot import Scene, Skeleton
from ....snapshot.axes import AXES, converted
from ..options import SceneOptions
from . import text
from .layout import Layout
from .variants import with_unweighted_vertices

_STILL_RATE = 24.0


class _Poses(NamedTuple):
    name: str
    rate: float
    poses: F64
    clip: int | None = None  # of the scene, unless the rig stands still


class RigFiles:
    def __init__(self, scene: Scene, options: SceneOptions, layout: Layout, report: Report) -> None:
        self._skeletons, self._clips = scene.skeletons, scene.clips
        self._poses: dict[int, list[_Poses]] = defaultdict(list)  # by skeleton
        for number, clip in enumerate(scene.clips):
            for track in clip.tracks:
                if track.property == "poses":
                    self._poses[track.item].append(
                        _Poses(clip.name, clip.rate, track.values, number)
                    )
        self._for_engine = options.for_engine
        self._entries: dict[int | None, list[dict[str, object]]] = defaultdict(list)  # by clip
        self._axes = AXES[options.axes]
        self._layout = layout
        self._report = report
        self._fields: dict[int, dict[str, object]] = {}
        # The engine needs exactly one root, and a bone for every vertex.
        self.with_added_root = with_unweighted_vertices(scene, report) | {
            index
            for index, skeleton in enumerate(scene.skeletons)
            if sum(bone.parent is None for bone in skeleton.bones) != 1
        }

    def node_fields(self, index: int) -> dict[str, object]:
        """Returns a node's references to a skeleton's files, which the first call writes."""
        if index not in self._fields:
            self._fields[index] = self._write(index)
        return self._fields[index]

    def clip_entries(self, clip: int) -> list[dict[str, object]]:
        """Returns a .clip file's tracks for the skeletons that have been written."""
        return self._entries[clip]

    def _write(self, index: int) -> dict[str, object]:
        skeleton, adds_root = self._skeletons[index], index in self.with_added_root
        names = [bone.name for bone in skeleton.bones]
        parents = [-1 if bone.parent is None else bone.parent for bone in skeleton.bones]
        if adds_root:
            names = [unique_names([*names, "Root"])[-1], *names]
            parents = [-1, *(parent + 1 for parent in parents)]

        def in_file(matrices: F64) -> F64:
            if adds_root:
                root = np.broadcast_to(np.eye(4), (*matrices.shape[:-3], 1, 4, 4))
                matrices = np.concatenate([root, matrices], axis=-3)
            return converted(matrices, self._axes)

        offsets = np.linalg.inv(in_file(skeleton.rest))
        armature = self._layout.add(skeleton.name, ".arm", _bone_tree(names, parents, offsets))
        own = sorted(self._poses[index], key=lambda each: each.clip != skeleton.first_clip)
        clips = {}
        for clip in own if skeleton.first_clip is not None else [*_still_clips(skeleton), *own]:
            is_timeline = clip.clip is not None and self._clips[clip.clip].is_timeline
            if is_timeline and self._for_engine:
                continue
            path = self._write_clip(skeleton.name, clip, in_file(clip.poses), names, parents)
            self._entries[clip.clip].append({"Armature": armature, "Animation": path})
            if not is_timeline:
                clips[clip.name] = path
        self._report.count("bones", len(names))
        self._report.count("clips", len(clips))
        return {"Armature": armature, "Animation": next(iter(clips.values())), "Animations": clips}

    def _write_clip(
        self, owner: str, clip: _Poses, poses: F64, names: list[str], parents: list[int]
    ) -> str:
        if len(poses) == 1:  # the engine divides by the duration
            poses = np.repeat(poses, 2, axis=0)
        frames = _native.scene_frames_text(
            np.ascontiguousarray(poses).reshape(len(poses), -1, 16),
            np.array(parents, np.int32),
            tuple(map(text.value, names)),
        )
        user = f"{quoted(owner)}, clip {quoted(clip.name)}"
        if frames.scaled:
            self._report.warn(
                "BONE_SCALE", f"{user}: bones are scaled, which needs a loader that reads ScaleVec"
            )
        if frames.sheared:
            self._report.warn(
                "BONE_SHEAR",
                f"{user}: shear is left out; scale parent bones evenly, or set their children's "
                "Inherit Scale to Aligned",
            )
        fields = {
            "FrameRate": text.number(clip.rate),
            "Duration": len(poses) - 1,
            "Frames": frames.text.tobytes(),
        }
        return self._layout.add(f"{owner}_{clip.name}", ".anim", text.document(fields))


def _still_clips(skeleton: Skeleton) -> list[_Poses]:
    rest = _Poses("Rest", _STILL_RATE, skeleton.rest[None])
    if np.allclose(skeleton.pose, skeleton.rest, rtol=1e-5, atol=1e-5):
        return [rest]
    return [_Poses("Pose", _STILL_RATE, skeleton.pose[None]), rest]


def _bone_tree(names: list[str], parents: list[int], offsets: F64) -> bytes:
    """Returns an .arm file. It does not recurse, as a chain of bones may have any length."""
    lines = []
    open_bones: list[int] = []
    for bone, offset in enumerate(text.matrices(offsets)):
        ending = b""
        while open_bones and open_bones[-1] != parents[bone]:
            open_bones.pop()
            ending += b"]}"
        start = text.value({"Name": names[bone], "ID": bone, "Offset": offset})[:-1]
        indent = b"  " * min(len(open_bones) + 2, 16)
        lines.append(b'%s\n%s%s, "Children": [' % (ending and ending + b",", indent, start))
        open_bones.append(bone)
    return text.document({"Armature": b"[%s%s\n  ]" % (b"".join(lines), b"]}" * len(open_bones))})
