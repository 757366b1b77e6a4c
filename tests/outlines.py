"""What Blender's evaluated meshes cover of a picture, to compare with what an engine drew."""

import numpy as np


def outline(triangles, width, height):
    """`triangles` is (count, 3, 2) in pixels from the top left. A pixel counts by its centre."""
    covered = np.zeros((height, width), bool)
    for corners in triangles:
        (left, top), (right, bottom) = (
            np.clip(edge, 0, (width, height)).astype(int)
            for edge in (np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0)))
        )
        y, x = np.mgrid[top:bottom, left:right] + 0.5
        ends = zip(corners, np.roll(corners, 1, axis=0), strict=True)
        sides = np.array([(b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]) for a, b in ends])
        covered[top:bottom, left:right] |= (sides > 0).all(axis=0) | (sides < 0).all(axis=0)
    return covered


def overlap(a, b):
    """Intersection over union."""
    return (a & b).sum() / (a | b).sum()
