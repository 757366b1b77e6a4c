"""Samples what an armature's actions do to its bones."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import F64
from ...core.names import unique_names
from ...snapshot.rig import Clip
from .. import arrays
from ..actions import Take
from .sampling_scene import SamplingScene, assign, frame_rate, frames_of


def read_pose(evaluated: bpy.types.Object, bone_names: list[str]) -> F64:
    bones = evaluated.pose.bones
    return arrays.matrices(bones, "matrix")[_places(bones, bone_names)]


def sample_clips(
    armature: bpy.types.Object,
    takes: list[Take],
    bone_names: list[str],
    sampling: SamplingScene,
    max_frames: int,
) -> tuple[Clip, ...]:
    if not takes:
        return ()
    names = unique_names([take.action.name for take in takes])
    places = _places(armature.pose.bones, bone_names)
    with sampling.borrow([armature], at_rest=[armature]), sampling.showing([armature]):
        return tuple(
            Clip(name, frame_rate(), _sample(armature, take, sampling, max_frames)[:, places])
            for name, take in zip(names, takes, strict=True)
        )


def _places(bones: Any, names: list[str]) -> list[int]:
    places = {name: place for place, name in enumerate(bones.keys())}
    return [places[name] for name in names]


def _sample(
    armature: bpy.types.Object, take: Take, sampling: SamplingScene, max_frames: int
) -> F64:
    frames = frames_of(armature, take, max_frames)
    assign(armature, take)
    armature.update_tag()  # a fresh copy, without the last action's pose in unkeyed bones
    poses = []
    for frame in frames:
        evaluated = armature.evaluated_get(sampling.go_to(frame))
        poses.append(arrays.matrices(evaluated.pose.bones, "matrix"))
    return np.stack(poses)
