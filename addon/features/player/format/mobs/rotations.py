"""Rotations of many samples at once. Angles are radians, about X first, then Y, then Z."""

import numpy as np

from .....core.arrays import F64


def matrices(angles: F64) -> F64:
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles).T, np.cos(angles).T
    rows = [
        [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
        [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
        [-sy, sx * cy, cx * cy],
    ]
    return np.array(rows).transpose(2, 0, 1)


def smooth_angles(turns: F64) -> F64:
    """Returns the matrices' angles, choosing for each sample those nearest to the one before."""
    level = np.hypot(turns[:, 2, 1], turns[:, 2, 2])
    x = np.where(level > 1e-9, np.arctan2(turns[:, 2, 1], turns[:, 2, 2]), 0)
    sine, cosine = np.sin(x), np.cos(x)
    y = np.arctan2(-turns[:, 2, 0], level)
    z = np.arctan2(
        sine * turns[:, 0, 2] - cosine * turns[:, 0, 1],
        cosine * turns[:, 1, 1] - sine * turns[:, 1, 2],
    )
    usual = np.stack([x, y, z], axis=1)
    other = usual * (1, -1, 1) + np.pi  # the same rotations
    stay, swap = (np.cos(each[1:] - usual[:-1]).sum(axis=1) for each in (usual, other))
    is_other = np.cumsum(np.append(False, swap > stay)) % 2 == 1
    return np.unwrap(np.where(is_other[:, None], other, usual), axis=0)


def blended(start: F64, end: F64, fractions: F64) -> F64:
    """Returns the matrices on the shortest way between two sets of angles."""
    a, b = _quaternions(start), _quaternions(end)
    cosines = (a * b).sum(axis=1, keepdims=True)
    arc, u = np.arccos(np.abs(cosines).clip(0, 1)) / np.pi, fractions[:, None]
    mixed = a * (1 - u) * np.sinc((1 - u) * arc) + b * np.copysign(u, cosines) * np.sinc(u * arc)
    w, x, y, z = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).T
    rows = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    return np.multiply(rows, 2.0).transpose(2, 0, 1)


def _quaternions(angles: F64) -> F64:
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles / 2).T, np.cos(angles / 2).T
    w, x = cx * cy * cz + sx * sy * sz, sx * cy * cz - cx * sy * sz
    y, z = cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz
    return np.stack([w, x, y, z], axis=1)
