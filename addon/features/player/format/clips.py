"""The game's movements of a player as formulas of time, sampled into loops."""

import difflib
import math
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeAlias

import numpy as np

from ....core.arrays import F64
from ....core.report import Error, quoted
from ....snapshot.axes import translation
from .poses import read_pose
from .space import axis_rotation

TICKS_PER_SECOND = 20
MAX_LOOP_SECONDS = 45
MAX_FRAME_RATE = 240

_STRIDE_RATE = 0.6662  # radians for each unit of the game's walking distance
_STROKE = 26  # units of that distance
_SWIM_PACE = 26 / 35  # such units a tick, so that strokes, kicks and the sway meet after 14 s
_SWING_TICKS = 6
_WAVE_TICKS = 14
_SHOULDER = 5  # pixels from the body's axis
_BONES = "head", "body", "right_arm", "left_arm", "right_leg", "left_leg"
_ARMS = ("right_arm", 1), ("left_arm", -1)
_LYING = axis_rotation(0, -90) @ translation((0, -16, 4.8))

# For each bone, a row for each sample: three angles in degrees, then a move in pixels.
Motion: TypeAlias = dict[str, F64]


class Loop(NamedTuple):
    """A clip on consecutive frames. The last frame repeats the first."""

    motion: Motion
    placement: F64  # of the whole player, as a matrix in pixels


def _stride(motion: Motion, ticks: F64, pace: float) -> None:
    swing = pace * np.cos(_STRIDE_RATE * pace * ticks)
    for side, sign in (("right", 1), ("left", -1)):
        motion[f"{side}_arm"][:, 0] += 57.3 * sign * swing
        motion[f"{side}_leg"][:, 0] -= 80.2 * sign * swing


def _sway(motion: Motion, ticks: F64) -> None:
    for arm, sign in _ARMS:
        motion[arm][:, 0] -= 2.86 * sign * np.sin(0.067 * ticks)
        motion[arm][:, 2] += 2.86 * sign * (1 + np.cos(0.09 * ticks))


def _crouch(motion: Motion, _: F64) -> None:
    for bone, pose in read_pose("sneak").items():
        motion[bone] += (*pose.rotation, *pose.translation)


def _attack(motion: Motion, ticks: F64) -> None:
    done = (ticks / _SWING_TICKS).round(9) % 1
    twist = -11.46 * np.sin(2 * np.pi * np.sqrt(done))
    motion["body"][:, 1] += twist
    for arm, sign in _ARMS:
        motion[arm][:, 3] += sign * _SHOULDER * (np.cos(np.radians(twist)) - 1)
        motion[arm][:, 5] -= sign * _SHOULDER * np.sin(np.radians(twist))
    motion["left_arm"][:, :2] += twist[:, None]
    arc = np.sin(np.pi * done)
    motion["right_arm"][:, 0] += 68.75 * np.sin(np.pi * (1 - (1 - done) ** 4)) + 30.08 * arc
    motion["right_arm"][:, 1] += 3 * twist
    motion["right_arm"][:, 2] -= 22.9 * arc


def _swim(motion: Motion, ticks: F64) -> None:
    distance = _SWIM_PACE * ticks
    stroke = distance % _STROKE
    pull = np.interp(stroke, (14, 22, 26), (0, -90, 0))
    outward = 180 - 107.19 * stroke * (65 - stroke) / 714
    spread = np.where(stroke < 14, outward, np.interp(stroke, (14, 22), (72.81, 180)))
    for arm, sign in _ARMS:
        motion[arm][:, :3] = np.stack([pull, np.full_like(pull, 180), sign * spread], axis=1)
        motion[arm.replace("arm", "leg")][:, 0] = -17.2 * sign * np.cos(distance / 3)
    motion["head"][:, 0] = 45


def _wave(motion: Motion, ticks: F64) -> None:
    motion["left_arm"][:, 0] = 0
    motion["left_arm"][:, 2] = -135 + 15 * np.sin(2 * np.pi * ticks / _WAVE_TICKS)


class _Clip(NamedTuple):
    period: float  # in ticks
    pace: float = 0  # of the stride
    gesture: Callable[[Motion, F64], None] | None = None


def _on_foot(speed: float) -> _Clip:
    """Returns the stride at a speed in metres a second."""
    pace = min(4 * speed / TICKS_PER_SECOND, 1)
    return _Clip(2 * math.pi / (_STRIDE_RATE * pace), pace)


_CLIPS = {
    "idle": _Clip(3 * 2 * math.pi / 0.067),
    "walk": _on_foot(4.317),
    "run": _on_foot(5.612),
    "sneak": _on_foot(1.295)._replace(gesture=_crouch),
    "swim": _Clip(8 * _STROKE / _SWIM_PACE, gesture=_swim),
    "attack": _Clip(_SWING_TICKS, gesture=_attack),
    "wave": _Clip(_WAVE_TICKS, gesture=_wave),
}
PLAYER_CLIPS = tuple(_CLIPS)


def checked_clip(name: object) -> str:
    """Returns a clip's name, or refuses it and names the nearest."""
    if isinstance(name, str) and name in _CLIPS:
        return name
    text = str(name)[:80]
    close = difflib.get_close_matches(text.lower(), _CLIPS, n=1)
    hint = f"did you mean {close[0]}?" if close else f"use {', '.join(_CLIPS)}"
    raise Error("BAD_OPTION", f"There is no clip {quoted(text)}; {hint}")


def sample_loop(name: str, rate: float, holding: Collection[str], *, short: bool) -> Loop:
    """Samples a clip at `rate` frames a second. `holding` names the arms that hold something.

    It runs at the game's speed until all its cycles meet on a whole frame. A `short` loop is one
    cycle, stretched to whole frames.
    """
    if not 1 <= rate <= MAX_FRAME_RATE:
        raise Error(
            "OUT_OF_RANGE",
            f"The scene has {rate:g} frames a second; choose from 1 to {MAX_FRAME_RATE}",
        )
    clip, step = _CLIPS[name], TICKS_PER_SECOND / rate
    if short:
        ticks = np.linspace(0, clip.period, max(round(clip.period / step), 2) + 1)
        motion = _sample(clip, ticks, holding, sway_ticks=ticks * (name in ("idle", "swim")))
        frames = len(ticks) - 1
    else:
        ticks = np.arange(int(MAX_LOOP_SECONDS * rate)) * step
        motion = _sample(clip, ticks, holding, sway_ticks=ticks)
        frames = _loop_length(np.hstack(list(motion.values())), math.ceil(rate))
    rows = np.arange(frames + 1) % frames
    placement = _LYING if name == "swim" else np.eye(4)
    return Loop({bone: values[rows] for bone, values in motion.items()}, placement)


def _sample(clip: _Clip, ticks: F64, holding: Collection[str], sway_ticks: F64) -> Motion:
    motion = {bone: np.zeros((len(ticks), 6)) for bone in _BONES}
    _stride(motion, ticks, clip.pace)
    for arm in holding:
        motion[arm][:, 0] = motion[arm][:, 0] / 2 + 18
    if clip.gesture:
        clip.gesture(motion, ticks)
    _sway(motion, sway_ticks)
    return motion


def _loop_length(samples: F64, second: int) -> int:
    """Returns the first frame from which the next second repeats the start, or else the best.

    A value may be off by a degree, and by a tenth of its largest step between two frames.
    """
    allowed = 1 + 0.1 * np.abs(np.diff(samples, axis=0)).max(axis=0)
    count = len(samples) - second
    errors = np.zeros(count)
    for frame in range(0, second, max(second // 12, 1)):
        off = np.abs(samples[frame : frame + count] - samples[frame]) / allowed
        errors = np.maximum(errors, off.max(axis=1))
    errors[: 5 * second] = np.inf  # the sway is slow, and has only just left its start
    first = int(np.argmax(errors <= max(errors.min(), 1)))
    return first + int(errors[first : first + second].argmin())
