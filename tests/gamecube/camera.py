"""Places the camera of a GameCube frame."""

import numpy as np


def look_at(eye, target, up=(0, 1, 0)):
    back = np.subtract(eye, target, dtype=np.float64)
    right = np.cross(up, back)
    axes = np.array([right, np.cross(back, right), back])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return np.column_stack([axes, -axes @ eye])
