"""Previews a VMD file for Dolphin: inside the viewer, or drawn by the loader into a FIFO log.

Everything is in the file's space: Y is up, and a camera looks down its own -Z.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F32, F64, U8, Int3, Vec3
from ....core.options import option, validate
from ....core.report import Error, faults_of, listed, quoted

WIDTH, HEIGHT = _native.SCREEN_WIDTH, _native.SCREEN_HEIGHT
FRAME_RATE = 60
MAX_FRAMES = 3600

_TURN_FRAMES = 240
_MAX_LISTED = 200
_TURN_BYTES = 8 << 20  # for the frames of a turn of the usual length


@dataclass(frozen=True)
class PreviewOptions:
    frames: int | None = option(
        None,
        "Frames",
        "Frames in one turn; Dolphin shows 60 a second. By default 240, or in a .dff the nearest "
        "whole number of loops of the clip",
        min=1,
        max=MAX_FRAMES,
    )
    clip: str | None = option(None, "Clip", "Play the clip of this name, in a loop")

    def __post_init__(self) -> None:
        validate(self)


class Sun(NamedTuple):
    toward: Vec3  # the way to the light, in the camera's space
    color: Int3 = (255, 255, 255)


class Playing(NamedTuple):
    """A moment of a clip, and how far the pose moves towards it."""

    clip: str
    seconds: float
    loop: bool = False
    weight: float = 1


@dataclass(frozen=True)
class Frame:
    projection: F64
    view: F64  # 3x4 or 4x4, from the model's space to the camera's
    background: Int3 = (58, 64, 76)
    # GX's lights from 0 on. A material says which of them it takes, and has the ambient colour.
    lights: Sequence[Sun] = (Sun((-0.2, 0.5, 0.85), (200, 200, 200)),)
    clips: Sequence[Playing] = ()


def record(
    file: bytes, frames: Sequence[Frame], name: object = "model", *, small: bool = False
) -> U8:
    """Draws the frames, and returns the FIFO log.

    The log has the first frame twice, because the screen is cleared only at the end of a frame.
    With `small`, a heavy frame stays on the screen in place of the next few.
    """
    model = _Model(file, name)
    arrays = [_frame_arrays(frame, model) for frame in frames]
    budget = _TURN_BYTES * max(len(frames), _TURN_FRAMES) // _TURN_FRAMES if small else 0
    with faults_of(name):
        return _native.record_vmd(file, (*arrays[:1], *arrays), budget)


def pack(viewer: bytes, file: bytes, clip: str | None, frames: int | None, name: object) -> U8:
    """Returns a .dol file: the viewer's program with the model inside."""
    first = -1 if clip is None else _Model(file, name).find(clip)
    with faults_of(name):
        return _native.pack_viewer(viewer, file, first, frames or _TURN_FRAMES)


def loop_length(file: bytes, clip: str | None, name: object = "model") -> int:
    """Returns the frame count of a turn of about the usual length that ends with the clip."""
    model = _Model(file, name)
    once = 0 if clip is None else model.contents.clips[model.find(clip)].seconds * FRAME_RATE
    return round(max(1, round(_TURN_FRAMES / once)) * once) if once else _TURN_FRAMES


def turntable(
    file: bytes, count: int, name: object = "model", clip: str | None = None
) -> list[Frame]:
    """Returns the frames of one turn around the model, as near as keeps all of it in view."""
    model = _Model(file, name)
    box = np.array([model.contents.min, model.contents.max], np.float32)
    moments = []
    if clip is not None:
        moments = [Playing(clip, frame / FRAME_RATE, loop=True) for frame in range(count)]
        moving = _native.measure_vmd(file, model.rows(moments))
        if np.isfinite(moving).all() and (moving[0] <= moving[1]).all():
            box = moving
    cameras = (_native.orbit_camera(box, i / count).astype(np.float64) for i in range(count))
    return [Frame(rows[:4], rows[4:], clips=moments[i : i + 1]) for i, rows in enumerate(cameras)]


class _Model:
    def __init__(self, file: bytes, name: object) -> None:
        self.name = name
        with faults_of(name):
            self.contents = _native.describe_vmd(file)
        self.clip_names = [clip.name for clip in self.contents.clips]

    def find(self, clip: str) -> int:
        if clip in self.clip_names:
            return self.clip_names.index(clip)
        cure = "it has no clips; export it with some"
        if self.clip_names:
            cure = f"its clips are {listed(self.clip_names, _MAX_LISTED)}"
        raise Error("NOT_FOUND", f"{quoted(self.name)} has no clip named {quoted(clip)}; {cure}")

    def rows(self, clips: Sequence[Playing]) -> F32:
        rows = [(self.find(p.clip), p.seconds, p.loop, p.weight) for p in clips]
        return np.array(rows, np.float32).reshape(-1, 4)


def _frame_arrays(frame: Frame, model: _Model) -> tuple[F32, F32, U8, F32, F32]:
    suns = np.zeros((_native.LIGHT_COUNT, 6), np.float32)
    suns[:, 2] = 1
    for index, sun in enumerate(frame.lights):
        suns[index] = (*sun.toward, *sun.color)
    with np.errstate(over="ignore"):  # Bounds near a float's limit make an empty picture.
        return (
            np.ascontiguousarray(frame.projection, np.float32),
            np.ascontiguousarray(np.asarray(frame.view)[:3], np.float32),
            np.array(frame.background, np.uint8),
            suns,
            model.rows(frame.clips),
        )
