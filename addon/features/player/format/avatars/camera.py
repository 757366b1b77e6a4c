"""Frames, lights and projects an avatar's triangles. The camera is that of `meshport skin`."""

import math

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import F64
from ...options import AvatarOptions
from ..portrait import AMBIENT, DISTANCE, FILL_SHARE, KEY, key_angles
from ..space import axis_rotation
from .triangles import transformed


def _to_camera(azimuth: float, elevation: float) -> F64:
    """Returns the rotation into the camera's axes: X to the right, Y up, Z towards the camera."""
    return (axis_rotation(2, azimuth) @ axis_rotation(0, 90 - elevation)).T


def project(points: F64, framed: F64, options: AvatarOptions) -> F64:
    """Returns each point's x and y in pixels, its nearness and its weight, as C takes them.

    The camera zooms and shifts until the points of `framed` fill the picture.
    """
    to_camera = _to_camera(*options.angles)
    both = transformed(to_camera, np.concatenate([points.reshape(-1, 3), framed]))
    low, high = both.min(axis=0), both.max(axis=0)
    distance = DISTANCE * math.sqrt(math.fsum((high - low) * (high - low)))
    x, y, z = (both - (low + high) / 2).T
    if options.isometric or options.view == "face":
        weight, nearness = np.ones_like(z), 1 + z / distance
    else:
        weight = nearness = distance / (distance - z)
    seen = np.stack([x * weight, -y * weight], axis=1)

    count, size = len(both) - len(framed), np.array(options.pixels)
    low, high = seen[count:].min(axis=0), seen[count:].max(axis=0)
    share = 1.0 if options.view == "face" else FILL_SHARE
    zoom = share / ((high - low) / size).max()
    pixels = (seen - (low + high) / 2) * zoom + size / 2
    if options.view == "bust":  # spare height shows more of the body
        pixels[:, 1] -= pixels[count:, 1].min() - size.min() * (1 - share) / 2
    return np.column_stack([pixels, nearness, weight])[:count].reshape(-1, 3, 4)


def faces_camera(projected: F64) -> NDArray[np.bool_]:
    """Tells for each projected triangle whether its front shows."""
    a, b = (projected[:, corner, :2] - projected[:, 0, :2] for corner in (1, 2))
    is_front: NDArray[np.bool_] = a[:, 0] * b[:, 1] < a[:, 1] * b[:, 0]
    return is_front


def brightness(points: F64, is_front: NDArray[np.bool_], options: AvatarOptions) -> F64:
    """Returns the factor, up to 1, by which the light darkens each triangle's stored colours."""
    if not options.shading or options.view == "face":
        return np.ones(len(points))
    azimuth, _ = options.angles
    seen = transformed(_to_camera(*key_angles(azimuth)), points)
    x, y, z = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0]).T
    cosine = np.where(is_front, z, -z) / np.sqrt(x * x + y * y + z * z).clip(1e-30)
    factors: F64 = np.sqrt(AMBIENT + KEY * cosine.clip(0)).clip(0, 1)  # sRGB is near a root
    return factors
