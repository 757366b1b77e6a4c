"""Meshes that are hard to lay flat."""

import numpy as np

from meshport.snapshot import Mesh
from tests.snapshots import mesh_of


def sheet(points):
    """Quads over a grid of points, given as (rows, columns, 3)."""
    index = np.arange(points.size // 3, dtype=np.int32).reshape(points.shape[:2])
    corners = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).ravel()
    starts = np.arange(0, len(corners) + 1, 4, dtype=np.uint32)
    return Mesh("Sheet", np.float32(points.reshape(-1, 3)), corners, starts)


def terrain(side, height=0.05, length=1):
    y, x = np.mgrid[0 : 1 : (side + 1) * 1j, 0 : length : (side + 1) * 1j]
    return sheet(np.dstack([x, y, height * np.sin(9 * x) * np.cos(7 * y)]))


def spiral(steps):
    """A gentle ramp of three turns, each exactly above the last."""
    angle, radius = np.mgrid[0 : 6 * np.pi : (steps + 1) * 1j, 1:2:2j]
    return sheet(np.dstack([radius * np.cos(angle), radius * np.sin(angle), angle / 50]))


def crumpled(side, seed=0):
    y, x = np.mgrid[: side + 1, : side + 1]
    noise = np.random.default_rng(seed).normal(0, 0.5, (*x.shape, 3))
    return sheet(np.dstack([x, y, 0 * x]) + noise)


def tangle(count, seed=0):
    """Faces of 3 to 7 corners among so few vertices that many share each edge."""
    random = np.random.default_rng(seed)
    faces = [random.permutation(12)[: random.integers(3, 8)] for _ in range(count)]
    return mesh_of(random.random((12, 3)), faces)


def confetti(count):
    """Loose triangles whose sizes and widths span several powers of ten."""
    random = np.random.default_rng(0)
    points = random.random((count, 3, 3)) * 10 ** random.uniform(-3, 0, (count, 1, 3))
    return mesh_of(points, np.arange(3 * count).reshape(-1, 3))


def two_sided(mesh):
    faces = mesh.corner_vertices.reshape(-1, 4)
    return mesh_of(mesh.positions, [*faces, *faces[:, ::-1], *faces])


def split(mesh):
    """The same faces, with a vertex for each corner."""
    corners = np.arange(len(mesh.corner_vertices), dtype=np.int32)
    return Mesh("Split", mesh.positions[mesh.corner_vertices], corners, mesh.face_starts)
