"""Has the loader draw a VMD file into a FIFO log, which Dolphin replays.

All is in the file's space: Y is up, and a camera looks down its own -Z.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ... import _native
from ...arrays import F32, F64, U8, Int3, Vec3
from ...options import option, validate
from ...report import faults_of

WIDTH, HEIGHT = 640, 480

_LIGHT_COUNT = 8
_VIEW_ANGLE = math.radians(30)
_ELEVATION = math.radians(20)
_FIRST_HEADING = math.radians(35)
_MARGIN = 1.08


@dataclass(frozen=True)
class PreviewOptions:
    frames: int = option(
        240, "Frames", "Frames in one turn; Dolphin shows 60 a second", min=1, max=3600
    )

    def __post_init__(self) -> None:
        validate(self)


class Sun(NamedTuple):
    toward: Vec3  # the way to the light, in the camera's space
    color: Int3 = (255, 255, 255)


class Transform(NamedTuple):
    """A node's place in its parent. What is left out stays at rest."""

    translation: Sequence[float] = (math.nan,) * 3
    rotation: Sequence[float] = (math.nan,) * 4  # x y z w
    scale: Sequence[float] = (math.nan,) * 3


@dataclass(frozen=True)
class Frame:
    projection: F64
    view: F64  # 3x4 or 4x4, from the model's space to the camera's
    background: Int3 = (58, 64, 76)
    # GX's lights from 0 on. A material says which of them it takes, and has the ambient colour.
    lights: Sequence[Sun] = (Sun((-0.2, 0.5, 0.85), (200, 200, 200)),)
    pose: Mapping[str, Transform] = field(default_factory=dict)


def orthographic(height: float, near: float, far: float) -> F64:
    """Shows `height` units from the bottom of the screen to its top, in square pixels."""
    matrix = np.diag([2 / height * HEIGHT / WIDTH, 2 / height, -1 / (far - near), 1])
    matrix[2, 3] = -far / (far - near)
    return matrix


def perspective(vertical_angle: float, near: float, far: float) -> F64:
    zoom = 1 / math.tan(vertical_angle / 2)
    matrix = np.diag([zoom * HEIGHT / WIDTH, zoom, -near / (far - near), 0])
    matrix[2, 3], matrix[3, 2] = -far * near / (far - near), -1
    return matrix


def look_at(eye: Vec3 | F64, target: Vec3 | F64, up: Vec3 = (0, 1, 0)) -> F64:
    back = np.subtract(eye, target, dtype=np.float64)
    right = np.cross(up, back)
    axes = np.array([right, np.cross(back, right), back])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return np.column_stack([axes, -axes @ eye])


def record(file: bytes, frames: Sequence[Frame], name: object = "model") -> U8:
    """The log has the first frame twice, as the screen is cleared only at the end of a frame."""
    with faults_of(name):
        return _native.record_vmd(file, tuple(map(_arrays, [*frames[:1], *frames])))


def turntable(file: bytes, count: int, name: object = "model") -> list[Frame]:
    """One turn around the model, from as near as keeps its bounds on the screen throughout."""
    with faults_of(name):
        contents = _native.describe_vmd(file)
    low, high = np.array(contents["min"]), np.array(contents["max"])
    middle, half = (low + high) / 2, np.abs(high - low) / 2
    if not half.any():
        half += 1
    distance = _distance_to_fit(math.hypot(half[0], half[2]), half[1])
    reach = _MARGIN * math.hypot(*half)
    projection = perspective(_VIEW_ANGLE, max(distance - reach, distance / 100), distance + reach)
    level, rise = math.cos(_ELEVATION), math.sin(_ELEVATION)
    headings = _FIRST_HEADING - np.linspace(0, math.tau, count, endpoint=False)
    ways = (np.array([level * math.sin(h), rise, level * math.cos(h)]) for h in headings)
    return [Frame(projection, look_at(middle + distance * way, middle)) for way in ways]


def _distance_to_fit(radius: float, half_height: float) -> float:
    """For the cylinder that the bounds sweep. Its two rims decide."""
    angles = np.linspace(0, math.tau, 64)
    level, rise = math.cos(_ELEVATION), math.sin(_ELEVATION)
    x, z = radius * np.cos(angles), radius * np.sin(angles)
    y = np.array([[-half_height], [half_height]])
    off_centre = np.maximum(np.abs(x) * HEIGHT / WIDTH, np.abs(y * level - z * rise))
    return float(np.max(y * rise + z * level + _MARGIN * off_centre / math.tan(_VIEW_ANGLE / 2)))


def _arrays(frame: Frame) -> tuple[F32, F32, U8, F32, bytes, F32]:
    suns = np.zeros((_LIGHT_COUNT, 6), np.float32)
    suns[:, 2] = 1
    for index, sun in enumerate(frame.lights):
        suns[index] = (*sun.toward, *sun.color)
    transforms = [(*t.translation, *t.rotation, *t.scale) for t in frame.pose.values()]
    with np.errstate(over="ignore"):  # Bounds near a float's limit make an empty picture.
        return (
            np.ascontiguousarray(frame.projection, np.float32),
            np.ascontiguousarray(np.asarray(frame.view)[:3], np.float32),
            np.array(frame.background, np.uint8),
            suns,
            b"".join(name.encode() + b"\0" for name in frame.pose),
            np.array(transforms, np.float32).reshape(-1, 10),
        )
