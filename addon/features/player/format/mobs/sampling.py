"""Samples animations into tracks for pose bones."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .....core.arrays import F64
from .....core.report import Report, listed, quoted
from ..model import Joint
from ..space import PIXELS_PER_BLOCK
from . import rotations
from .keys import AT_REST, SAME_TIME, Animation, Animator, Segments, programs
from .molang import evaluate
from .tracks import BoneTrack, SampledClip

MAX_SECONDS = 600
MAX_PERIOD = 30  # seconds; of Molang in a clip that has no length
MAX_COST = 20_000_000  # of all clips; one channel at one time costs 1
_TRACK_COST = 200  # Blender's curves for one channel of one clip
_STEP_COST = 10  # a step of Molang, whatever the number of times
_TIMES_PER_COST = 20  # for which a step of Molang costs 1 more
_CLOSEST_KEYS = 0.02  # frames; Blender merges keys that are within 0.01
_SMALLEST_SCALE = 1e-5
_OLD_SIGNS = {"position": (-1, 1, 1), "rotation": (-1, -1, 1), "scale": (1, 1, 1)}
_PROPERTIES = {"position": "location", "rotation": "rotation_euler", "scale": "scale"}


def sample_clips(
    animations: Sequence[Animation], bones: Sequence[Joint], rate: float, path: Path, report: Report
) -> list[SampledClip]:
    """Samples each animation on every frame and key. Its time 0 is frame 0.

    Each clip has a track for all that any of them moves, so none keeps a pose from another.
    """
    keyed = {
        (joint, channel)
        for animation in animations
        for joint, animator in animation.animators.items()
        for channel in (*animator.channels, *["rotation"] * animator.ignores_parents_rotation)
    }
    moved = sorted(keyed) or [(0, "rotation")]
    clips, skipped, budget = [], [], float(MAX_COST)
    for animation in animations:
        length = animation.length or max((k[-1].time for k in animation.channels()), default=0)
        if length <= 0 and _reads_time(animation):
            probe = np.arange(2 * MAX_PERIOD * math.ceil(rate) + 1) / math.ceil(rate)
            cost = _cost(animation, len(probe), len(bones))
            length = _period(animation, probe) if cost <= budget else MAX_PERIOD
            budget -= cost if cost <= budget else 0
        if length > MAX_SECONDS:
            text = f"the clip {quoted(animation.name)} is cut to {MAX_SECONDS} seconds"
            report.warn("CLIP_TOO_LARGE", f"{quoted(path.name)}: {text}")
        frames = _frames(animation, min(length, MAX_SECONDS), rate)
        cost = _cost(animation, len(frames), len(bones)) + (_TRACK_COST + len(frames)) * len(moved)
        if cost > budget:
            skipped.append(animation.name)
            continue
        budget -= cost
        sampler = _Sampler(animation, bones, frames / rate)
        tracks = [sampler.track(joint, channel) for joint, channel in moved]
        clips.append(SampledClip(animation.name, frames, tracks, animation.loops))
    if skipped:
        report.warn(
            "CLIP_TOO_LARGE",
            f"{quoted(path.name)}: the clips {listed(skipped)} are left out, because a model's "
            f"clips may have {MAX_COST:,} samples in all; shorten them, or split the file",
            len(skipped),
        )
    return clips


def _reads_time(animation: Animation) -> bool:
    return any(None in program for keys in animation.channels() for program in programs(keys))


def _cost(animation: Animation, times: int, bones: int) -> float:
    steps = len(animation.weight) if isinstance(animation.weight, list) else 0
    cost = steps * (_STEP_COST + times / _TIMES_PER_COST)
    for keys in animation.channels():
        lengths = [len(program) for program in programs(keys)]
        cost += times + _STEP_COST * sum(lengths)
        cost += 3 * max(lengths, default=0) * times / _TIMES_PER_COST
    is_global = any(each.ignores_parents_rotation for each in animation.animators.values())
    return cost + is_global * bones * (times + _STEP_COST)


def _period(animation: Animation, times: F64) -> float:
    """Returns the shortest of the even `times` after which all channels repeat, or MAX_PERIOD."""
    half = len(times) // 2
    shifts = np.arange(1, half + 1)
    # Some irregular samples stand for all of them.
    checked = np.unique((np.arange(48) * 0.6180339887 % 1 * half).astype(int))
    for keys in animation.channels():
        values = Segments(keys, times).values(wraps=False)
        gaps = values[shifts[:, None] + checked] - values[checked]
        shifts = shifts[np.abs(gaps).max(axis=(1, 2), initial=0) < 1e-4]
    return float(times[shifts[0]]) if len(shifts) else MAX_PERIOD


def _frames(animation: Animation, length: float, rate: float) -> F64:
    """Returns the whole frames of a clip, its end, and the keys that lie between frames."""
    closest = max(_CLOSEST_KEYS, SAME_TIME * rate)
    end = length * rate
    end = max(round(end) if abs(end - round(end)) < closest else end, 1)
    keys = np.unique([key.time * rate for keys in animation.channels() for key in keys])
    keys = keys[(keys > 0) & (keys < end - closest) & (np.abs(keys - keys.round()) >= closest)]
    keys = keys[np.diff(keys, prepend=0) >= closest]
    frames: F64 = np.unique(np.concatenate([np.arange(math.ceil(end)), keys, [end]]))
    return frames


class _Sampler:
    def __init__(self, animation: Animation, bones: Sequence[Joint], times: F64) -> None:
        self._animation, self._bones, self._times = animation, bones, times
        weight = animation.weight
        self._weight = np.maximum(
            evaluate(weight if isinstance(weight, list) else [weight], times), 0
        )[:, None]
        self._world_turns: dict[int | None, F64] = {None: np.eye(3)[None]}

    def track(self, joint: int, channel: str) -> BoneTrack:
        animator, rest = self._animator(joint), self._rest(joint)
        segments = self._segments(joint, channel)
        from_rest = rotations.matrices(rest)[0].T
        is_plain = not (
            rest.any() or animator.ignores_parents_rotation or animator.blends_quaternions
        )
        if channel == "position":
            values = self._values(segments, channel) @ from_rest.T / PIXELS_PER_BLOCK
        elif channel == "scale":
            values = self._values(segments, channel)
            values[values == 0] = _SMALLEST_SCALE
        elif is_plain:  # keeps the angles as they were given, whole turns too
            values = np.radians(self._values(segments, channel))
        else:
            values = rotations.smooth_angles(from_rest @ self._turns(joint, segments))
        holds = segments.holds if segments else None
        return BoneTrack(self._bones[joint].name, _PROPERTIES[channel], values, holds)

    def _animator(self, joint: int) -> Animator:
        return self._animation.animators.get(joint) or Animator()

    def _rest(self, joint: int) -> F64:
        return np.radians(np.array([self._bones[joint].rest_angles], np.float64))

    def _segments(self, joint: int, channel: str) -> Segments | None:
        keys = self._animator(joint).channels.get(channel)
        return Segments(keys, self._times) if keys else None

    def _values(self, segments: Segments | None, channel: str) -> F64:
        if segments is None:
            return np.full((1, 3), AT_REST[channel])
        return self._weighted(segments.values(self._animation.wraps), channel)

    def _weighted(self, values: F64, channel: str) -> F64:
        signs = _OLD_SIGNS[channel] if self._animation.old_signs else 1
        change: F64 = (values - AT_REST[channel]) * self._weight * signs
        return AT_REST[channel] + change

    def _turns(self, joint: int, segments: Segments | None) -> F64:
        """Returns the joint's rotation in its parent's axes, with its rest angles."""
        animator, rest = self._animator(joint), self._rest(joint)
        if segments and animator.blends_quaternions:
            start, end = (self._weighted(v, "rotation") for v in (segments.start, segments.end))
            turns = rotations.blended(
                rest + np.radians(start), rest + np.radians(end), segments.fractions
            )
        else:
            turns = rotations.matrices(rest + np.radians(self._values(segments, "rotation")))
        if animator.ignores_parents_rotation:
            return self._world(self._bones[joint].parent).transpose(0, 2, 1) @ turns
        return turns

    def _world(self, joint: int | None) -> F64:
        if joint is not None and joint not in self._world_turns:
            own = self._turns(joint, self._segments(joint, "rotation"))
            self._world_turns[joint] = self._world(self._bones[joint].parent) @ own
        return self._world_turns[joint]
