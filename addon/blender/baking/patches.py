"""The faces that one material covers on one object, and their measures."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import F32, F64, U32
from ...snapshot import Mesh, UvTransform


@dataclass(eq=False)
class Patch:
    """Nothing is measured until it is asked for, since a tiled image needs none of it."""

    mesh: Mesh
    faces: U32
    matrix: F64
    unit: float  # metres in one of the scene's units

    @cached_property
    def corners(self) -> U32:
        starts = self.mesh.face_starts.astype(np.int64)
        sizes = starts[self.faces + 1] - starts[self.faces]
        firsts = starts[self.faces] - (sizes.cumsum() - sizes)
        return (np.repeat(firsts, sizes) + np.arange(sizes.sum())).astype(np.uint32)

    @cached_property
    def uvs(self) -> F32:
        """The exported UV of each corner of the whole mesh."""
        if self.mesh.uv_sets:
            return self.mesh.per_corner(self.mesh.uv_sets[0])
        return np.zeros((len(self.mesh.corner_vertices), 2), np.float32)

    @cached_property
    def _fans(self) -> U32:
        """The corners of triangles that fan out from each face's first corner."""
        starts = self.mesh.face_starts
        firsts = np.repeat(starts[self.faces], starts[self.faces + 1] - starts[self.faces])
        is_third = self.corners >= firsts + 2
        return np.stack([firsts[is_third], self.corners[is_third] - 1, self.corners[is_third]], 1)

    @cached_property
    def _sides(self) -> F64:
        """Two sides of each triangle in the world, as (triangles, 2, 3)."""
        points = self.mesh.positions[self.mesh.corner_vertices[self._fans]].astype(np.float64)
        return (points[:, 1:] - points[:, :1]) @ self.matrix[:3, :3].T

    @cached_property
    def _areas(self) -> F64:
        return np.linalg.norm(np.cross(self._sides[:, 0], self._sides[:, 1]), axis=1) / 2

    @property
    def square_metres(self) -> float:
        return float(self._areas.sum()) * self.unit**2

    @property
    def scale_along_normals(self) -> float:
        """By how much the object's scale lifts what is displaced, on average."""
        unscaled = Patch(self.mesh, self.faces, np.eye(4), self.unit).square_metres
        return _rounded(np.linalg.det(self.matrix) * unscaled / max(self.square_metres, 1e-30))

    def uv_area(self, uvs: F32 | None = None) -> float:
        """Returns the area that the faces take in a UV map, counting overlaps each time."""
        return float(np.abs(np.linalg.det(self._uv_sides(uvs))).sum() / 2)

    def uv_bounds(self, transform: UvTransform) -> F64:
        """Returns the lowest and the highest transformed UV, as (2, 2)."""
        mapped = transformed(self.uvs[self.corners], transform)
        return np.array([mapped.min(axis=0), mapped.max(axis=0)], np.float64)

    def uv_lengths(self, transform: UvTransform) -> tuple[tuple[float, float], bool]:
        """Returns the usual world lengths of one unit of U and of V, and whether they are even."""
        uv_sides = self._uv_sides(None) @ np.reshape(transform, (2, 3))[:, :2].T
        is_laid_out = (np.abs(np.linalg.det(uv_sides)) > 1e-14) & (self._areas > 0)
        if not is_laid_out.any():
            return (1.0, 1.0), False
        axes = np.linalg.solve(uv_sides[is_laid_out], self._sides[is_laid_out])
        areas, lengths = self._areas[is_laid_out], np.linalg.norm(axes, axis=2)
        u, v = (_weighted_median(column, areas) for column in lengths.T)
        is_square = np.abs((axes[:, 0] * axes[:, 1]).sum(axis=1)) < 0.15 * lengths.prod(axis=1)
        is_usual = is_square & (np.abs(np.log(lengths / (u, v))) < 0.12).all(axis=1)
        return (_rounded(u), _rounded(v)), bool(areas[is_usual].sum() > 0.95 * self._areas.sum())

    def _uv_sides(self, uvs: F32 | None) -> F64:
        points = (self.uvs if uvs is None else uvs)[self._fans].astype(np.float64)
        return points[:, 1:] - points[:, :1]


def scale_of(matrix: F64) -> F64:
    """Returns a matrix with only the scale of this one, rounded."""
    return np.diag([*map(_rounded, np.linalg.norm(matrix[:3, :3], axis=0).tolist()), 1.0])


def transformed(uvs: F32, transform: UvTransform) -> F32:
    matrix = np.reshape(transform, (2, 3))
    return (uvs @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32, order="C")


def _weighted_median(values: F64, weights: F64) -> float:
    order = values.argsort()
    sums = weights[order].cumsum()
    return float(values[order[np.searchsorted(sums, sums[-1] / 2)]])


def _rounded(length: float) -> float:
    """Rounds to steps of 4%, so that objects of nearly one size share a bake."""
    return 2 ** (round(16 * math.log2(length)) / 16) if length > 0 else 0.0
