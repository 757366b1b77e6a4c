"""The space that skins and items are described in: pixels, Y up, the player facing -Z."""

import math
from collections.abc import Sequence

import numpy as np

from ....core.arrays import F64
from ....snapshot.axes import translation

PIXELS_PER_BLOCK = 16
TO_BLENDER_AXES = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
TO_BLENDER = TO_BLENDER_AXES @ np.diag([1 / PIXELS_PER_BLOCK] * 3 + [1])
FROM_BLENDER = np.linalg.inv(TO_BLENDER)


def axis_rotation(axis: int, degrees: float) -> F64:
    """Returns a right-handed rotation about X (0), Y (1) or Z (2)."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(4)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cosine, -sine, sine, cosine
    return matrix


def rotation(degrees: Sequence[float]) -> F64:
    """Returns the rotation about X first, then Y, then Z."""
    return (
        axis_rotation(2, degrees[2]) @ axis_rotation(1, degrees[1]) @ axis_rotation(0, degrees[0])
    )


def about(pivot: Sequence[float], matrix: F64) -> F64:
    return translation(pivot) @ matrix @ translation([-value for value in pivot])
