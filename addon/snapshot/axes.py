"""Axis conventions, each as the matrix that converts from Blender's, and helpers for matrices."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from ..core.arrays import F64

AXES: dict[str, F64] = {
    "y-up-left": np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]),
    "y-up-right": np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]),
    "blender": np.eye(4),
}
# Minecraft's axes are (x, z, -y) of Blender's.
Y_UP_FROM_Z_UP: F64 = AXES["y-up-right"]
Z_UP_FROM_Y_UP: F64 = Y_UP_FROM_Z_UP.T


def translation(offset: ArrayLike) -> F64:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factor: float) -> F64:
    return np.diag([factor, factor, factor, 1.0])


def converted(matrices: F64, axes: F64) -> F64:
    """Returns the transforms that do in the new axes what `matrices` do in Blender's."""
    return axes @ matrices @ axes.T


def inverted(matrices: F64) -> F64:
    """Returns the inverse of each 4x4 matrix, or the nearest thing to it if some are singular."""
    return np.linalg.pinv(matrices) if is_singular(matrices).any() else np.linalg.inv(matrices)


def is_singular(matrices: F64) -> "np.typing.NDArray[np.bool_]":
    """Tells for each 4x4 matrix whether it flattens space, or holds NaN, and so has no inverse."""
    stack = np.ascontiguousarray(matrices, np.float64).reshape(-1, 4, 4)
    return _native.are_singular(stack).reshape(matrices.shape[:-2])
