"""Measures a UV layout with a rasteriser that shares nothing with the C code."""

import numpy as np

from meshport import _native
from tests.snapshots import fan_triangles


class Layout:
    """The automatic layout of a mesh. `flat` holds its triangles in texels."""

    def __init__(self, mesh, side, matrix=None):
        matrix = np.eye(4) if matrix is None else matrix
        self.mesh, self.side = mesh, side
        self.uvs = _native.unwrap(mesh.handle, matrix, side)
        self.triangles = fan_triangles(mesh) if mesh.triangles is None else mesh.triangles
        self.flat = np.float64(self.uvs)[self.triangles] * side
        a, b, c = (mesh.positions[mesh.corner_vertices] @ matrix[:3, :3].T)[self.triangles.T]
        self.areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        self.flat_areas = _turn(*self.flat.transpose(1, 0, 2)) / 2
        self.fill = self.flat_areas.sum() / side**2

    def charts(self):
        """For each triangle, the lowest triangle that it reaches through shared UVs."""
        points = np.unique(self.flat.reshape(-1, 2), axis=0, return_inverse=True)[1].reshape(-1, 3)
        labels = np.arange(len(points))
        while True:
            lowest = np.full(points.max() + 1, len(points))
            np.minimum.at(lowest, points, labels[:, None])
            merged = labels[lowest[points].min(axis=1)]
            if (merged == labels).all():
                return labels
            labels = merged

    def raster(self, zoom=1):
        """For each texel, how many triangles hold its centre, and the last of them or -1."""
        counts = np.zeros((self.side * zoom,) * 2, int)
        owners = counts - 1
        for index in np.flatnonzero(self.flat_areas):
            a, b, c = corners = self.flat[index] * zoom
            (left, low), (right, high) = np.int_([corners.min(0), np.ceil(corners.max(0))])
            box = np.s_[low:high, left:right]
            centres = np.dstack(np.mgrid[box][::-1]) + np.array([0.50003, 0.50007])  # off diagonals
            inside = np.minimum.reduce([_turn(p, q, centres) for p, q in ((a, b), (b, c), (c, a))])
            counts[box] += inside > 0
            owners[box][inside > 0] = index
        return counts, owners

    def stretch(self):
        """The densities of texels, over their mean, between which 90% of the surface lies."""
        real = self.areas > 0
        density = np.sqrt(abs(self.flat_areas[real]) / self.areas[real])
        order = np.argsort(density)
        shares = np.cumsum(self.areas[real][order]) / self.areas.sum()
        mean = np.sqrt(self.flat_areas.sum() / self.areas.sum())
        return density[order][np.searchsorted(shares, [0.05, 0.95])] / mean

    def check(self, gutter):
        """Asserts what holds for every layout."""
        assert self.uvs.min() >= 0
        assert self.uvs.max() <= 1
        assert self.flat_areas.min() > -1e-3, "a triangle is mirrored"
        counts, owners = self.raster()
        assert counts.max() == 1, "faces overlap"
        charts = self.charts()
        picture = np.where(owners < 0, -1, charts[owners])
        assert set(charts[self.flat_areas > 0]) <= set(picture.ravel()), "a chart has no texel"
        for y in range(gutter + 1):
            for x in range(-gutter, gutter + 1):
                moved = np.roll(picture, (y, x), (0, 1))
                assert not ((moved != picture) & (moved >= 0) & (picture >= 0)).any(), "too close"


def _turn(a, b, c):
    u, v = b - a, c - a
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
