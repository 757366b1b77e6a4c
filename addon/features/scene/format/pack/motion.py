"""Splits matrices into the parts that a pack's nodes have, and finds those of bones."""

from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import F64
from .....snapshot import Skeleton
from .builder import PACK

FIELDS = "translation", "rotation", "scale", "shear"
_NOISE = 1e-4  # of poses, which Blender computes in float32
_MUCH_DISTORTION = 4.0


class Frames(NamedTuple):
    """Matrices at rest, followed by those of each clip that moves them."""

    matrices: F64
    spans: dict[int, slice]  # by clip


class Motion(NamedTuple):
    """A local transform, split into FIELDS. Each has a row for rest, followed by its clips'."""

    fields: dict[str, F64]
    spans: dict[int, slice]

    @property
    def shear(self) -> float:
        return float(np.abs(self.fields["shear"]).max())

    @property
    def distortion(self) -> float:
        """How far it gets from a rotation and a translation."""
        return self.shear + float(np.abs(self.fields["scale"] - 1).max())


def split(frames: Frames) -> Motion:
    parts = _native.split_matrices(np.ascontiguousarray(frames.matrices))
    return Motion(vars(parts), frames.spans)


def bone_motions(skeleton: Skeleton, poses: Frames) -> list[tuple[Motion, int]]:
    """Returns each bone's motion and flags.

    A bone inherits its parent's scale, unless that flattens it or it must undo that scale. Where
    one must still undo much, from further up, no bone inherits.
    """

    def worst(motions: list[tuple[Motion, int]]) -> float:
        return max((motion.distortion for motion, _ in motions), default=0)

    usual = _motions(skeleton, poses, may_inherit=True)
    if worst(usual) < _MUCH_DISTORTION:
        return usual
    return min(usual, _motions(skeleton, poses, may_inherit=False), key=worst)


def _motions(skeleton: Skeleton, poses: Frames, *, may_inherit: bool) -> list[tuple[Motion, int]]:
    result: list[tuple[Motion, int]] = []
    spaces: list[F64] = []  # that each bone's motion leads to
    for index, bone in enumerate(skeleton.bones):
        pose, parent, flags = poses.matrices[:, index], bone.parent, PACK["BONE"]
        space = (
            np.broadcast_to(np.eye(4), pose.shape) if parent is None else poses.matrices[:, parent]
        )
        motion = split(Frames(_relative(space, pose), poses.spans))
        is_apart = not may_inherit or _would_flatten(space, poses.matrices, skeleton, index)
        if parent is not None and (is_apart or motion.distortion > _NOISE):
            unscaled = spaces[parent] @ _without_scale(result[parent][0])
            other = split(Frames(_relative(unscaled, pose), poses.spans))
            if is_apart or other.distortion < motion.distortion - _NOISE:
                space, motion, flags = unscaled, other, flags | PACK["NO_PARENT_SCALE"]
        result.append((motion, flags))
        spaces.append(space)
    return result


def _thin_frames(space: F64) -> "np.typing.NDArray[np.bool_]":
    """Tells on which frames a space is flat, or nearly so."""
    axes = space[:, :3, :3]
    return np.asarray(
        np.abs(np.linalg.det(axes)) <= _NOISE * np.linalg.norm(axes, axis=(1, 2)) ** 3
    )


def _pseudo_inverse(space: F64) -> F64:
    result = np.tile(np.eye(4), (len(space), 1, 1))
    result[:, :3, :3] = np.linalg.pinv(space[:, :3, :3], _NOISE / 10)
    result[:, :3, 3:] = -result[:, :3, :3] @ space[:, :3, 3:]
    return result


def _relative(space: F64, pose: F64) -> F64:
    """Returns the poses in that space. What a flat space hides is taken from a frame nearby."""
    thin = _thin_frames(space)
    local = np.tile(np.eye(4), (len(pose), 1, 1))
    local[~thin] = np.linalg.solve(space[~thin], pose[~thin])
    if thin.any():
        whole = np.flatnonzero(~thin)
        near = (
            local[whole[(whole.searchsorted(np.flatnonzero(thin)) - 1).clip(0)]]
            if len(whole)
            else local
        )
        inverse = _pseudo_inverse(space[thin])
        local[thin] = near + inverse @ (pose[thin] - space[thin] @ near)
    return local


def _would_flatten(space: F64, poses: F64, skeleton: Skeleton, index: int) -> bool:
    """Tells whether a bone, or one below it, ever leaves a space that is flat."""
    thin = _thin_frames(space)
    if not thin.any():
        return False
    family = {index}
    for other, bone in enumerate(skeleton.bones):
        if bone.parent in family:
            family.add(other)
    wanted = poses[thin][:, sorted(family)]
    reached = (space[thin] @ _pseudo_inverse(space[thin]))[:, None] @ wanted
    return bool(np.abs(reached - wanted).max() > _NOISE / 10 * np.abs(wanted).max())


def _without_scale(motion: Motion) -> F64:
    """Returns the matrices of a motion's rotations and translations."""
    quaternions = motion.fields["rotation"]
    vector, w = quaternions[:, None, :3], quaternions[:, None, 3:]
    twice = 2 * np.cross(vector, np.eye(3))
    result = np.tile(np.eye(4), (len(quaternions), 1, 1))
    result[:, :3, :3] += (w * twice + np.cross(vector, twice)).transpose(0, 2, 1)
    result[:, :3, 3] = motion.fields["translation"]
    return result
