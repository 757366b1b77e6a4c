"""Turns a panorama into the picture that a mirror ball shows of it."""

import math

import numpy as np

from ..core.arrays import U8
from .filtering import Filtering, resize

_LARGEST_SIDE = 256
_OVERSAMPLING = 4


def mirror_ball(panorama: U8, filtering: Filtering) -> U8:
    """Returns the ball as seen from Blender's front, for an equirectangular image."""
    side = min(2 ** math.ceil(math.log2(max(panorama.shape[0], 32))), _LARGEST_SIDE)
    fine = side * _OVERSAMPLING
    panorama = resize(panorama, 2 * fine, fine, filtering)
    steps = (np.arange(fine) + 0.5) * 2 / fine - 1
    right, up = np.meshgrid(steps, -steps)
    toward = np.sqrt((1 - right**2 - up**2).clip(0))
    x, y, z = 2 * toward * right, 1 - 2 * toward**2, 2 * toward * up
    columns = (0.5 - np.arctan2(y, x) / math.tau) * 2 * fine
    rows = (0.5 - np.arctan2(z, np.hypot(x, y)) / math.pi) * fine
    ball = panorama[rows.astype(int).clip(0, fine - 1), columns.astype(int) % (2 * fine)]
    return resize(ball, side, side, filtering)
