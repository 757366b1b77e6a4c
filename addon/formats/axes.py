"""Axis conventions, each as the matrix that leads there from Blender's."""

import numpy as np

from ..arrays import F64

AXES: dict[str, F64] = {
    "y-up-left": np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]),
    "y-up-right": np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]),
    "blender": np.eye(4),
}


def converted(matrices: F64, axes: F64) -> F64:
    """Transforms that do in the new axes what these do in Blender's."""
    return axes @ matrices @ axes.T


def is_singular(matrices: F64) -> "np.typing.NDArray[np.bool_]":
    """For each matrix, whether it flattens space so far that float32 could not undo it."""
    linear = matrices[..., :3, :3]
    box = np.linalg.norm(linear, axis=-2).prod(axis=-1)
    flat: np.typing.NDArray[np.bool_] = np.abs(np.linalg.det(linear)) <= 1e-7 * box + 1e-36
    return flat
