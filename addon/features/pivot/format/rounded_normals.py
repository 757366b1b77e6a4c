"""Finds the materials whose cards have normals that an artist has bent round a crown."""

import math

import numpy as np

from ....snapshot import Domain, Mesh

_ALIKE = math.cos(math.radians(30))
_LEAST_SHARE = 0.25


def rounded_slots(mesh: Mesh) -> set[int]:
    """Returns the slots where many normals are neither their face's nor a mean of those around."""
    if not (mesh.normals and mesh.normals.domain == Domain.CORNER and mesh.face_count):
        return set()
    starts, vertices = mesh.face_starts[:-1].astype(np.intp), mesh.corner_vertices
    sizes = np.diff(mesh.face_starts)
    # The diagonals of a quad, or two sides of a triangle.
    a, b, c, d = (mesh.positions[vertices[starts + i]] for i in (0, 1, 2, sizes - 1))
    flat = np.cross(c - a, d - b)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True).clip(1e-30)
    flat = np.repeat(flat, sizes, axis=0)
    is_bent = np.einsum("ij,ij->i", flat, mesh.normals.values) < _ALIKE
    if not is_bent.any():
        return set()
    smooth = np.stack([np.bincount(vertices, axis) for axis in flat.T], axis=1)[vertices]
    least = _ALIKE * np.linalg.norm(smooth, axis=1)
    is_bent &= np.einsum("ij,ij->i", smooth, mesh.normals.values) < least
    own = np.zeros(mesh.face_count, np.int32) if mesh.face_slots is None else mesh.face_slots
    slots = np.repeat(own, sizes)
    is_rounded = np.bincount(slots, is_bent) > _LEAST_SHARE * np.bincount(slots)
    return set(np.flatnonzero(is_rounded).tolist())
