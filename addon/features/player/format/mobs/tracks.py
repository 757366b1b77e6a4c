"""Sampled motion in the terms of Blender's pose bones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import F64


class BoneTrack(NamedTuple):
    bone: str
    property: str  # of a pose bone: "location", "rotation_euler", "scale", ...
    values: F64  # (samples, components); a single row lasts throughout
    holds: NDArray[np.bool_] | None = None  # true where a sample lasts until the next one


class SampledClip(NamedTuple):
    name: str
    frames: F64  # of the samples
    tracks: list[BoneTrack]
    loops: bool
