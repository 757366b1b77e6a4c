"""A mesh in its own space, and the meshes that can be cut from it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..arrays import F32, I32, U32
from ..report import Error, quoted

Array = TypeVar("Array", bound=NDArray[Any])


class Domain(IntEnum):
    POINT = 0
    FACE = 1
    CORNER = 2


class Attribute(NamedTuple):
    """One row of `values` for each element of the domain."""

    values: F32
    domain: Domain


@dataclass(frozen=True, eq=False)
class Mesh:
    """Checked when it is made, after which its arrays are read-only and C may trust them."""

    name: str  # of an object that uses it, for messages
    positions: F32  # (vertices, 3)
    corner_vertices: I32  # (corners,)
    face_starts: U32  # each face's first corner, then the number of corners
    face_slots: I32 | None = None  # each face's material slot; None for all 0
    face_smoothing: I32 | None = None  # each face's smoothing group, 0 for flat
    smooth: bool = False  # applies to all faces when there is no face_smoothing
    triangles: U32 | None = None  # (triangles, 3) corners; n - 2 a face, in face order
    loose_edges: I32 | None = None  # (edges, 2) vertices
    normals: Attribute | None = None
    uv_sets: tuple[Attribute, ...] = ()  # the first is the one that the materials use
    color_sets: tuple[Attribute, ...] = ()  # linear RGBA; the first likewise
    handle: _native.MeshHandle = field(init=False, repr=False)

    def __post_init__(self) -> None:
        try:
            handle = _native.check_mesh(
                self.positions,
                self.corner_vertices,
                self.face_starts,
                self.face_slots,
                self.face_smoothing,
                self.smooth,
                self.triangles,
                self.loose_edges,
                self.normals,
                self.uv_sets,
                self.color_sets,
            )
        except _native.Fault as fault:
            raise Error(fault.args[0], f"{quoted(self.name)}: {fault.args[1]}") from None
        object.__setattr__(self, "handle", handle)

    @property
    def face_count(self) -> int:
        return len(self.face_starts) - 1

    def used_slots(self) -> list[int]:
        if self.face_slots is None:
            return [0] if self.face_count else []
        slots: list[int] = np.flatnonzero(np.bincount(self.face_slots)).tolist()
        return slots

    def faces_by_slot(self) -> dict[int, U32]:
        """The faces of each material slot that has any."""
        faces, starts = _native.sort_faces(self.handle)
        bounds = starts.tolist()
        return {
            slot: faces[bounds[slot] : bounds[slot + 1]]
            for slot in range(len(bounds) - 1)
            if bounds[slot] < bounds[slot + 1]
        }

    def corner_faces(self) -> U32:
        faces = np.arange(self.face_count, dtype=np.uint32)
        return np.repeat(faces, np.diff(self.face_starts))

    def per_corner(self, attribute: Attribute) -> F32:
        if attribute.domain == Domain.CORNER:
            return attribute.values
        by_face = attribute.domain == Domain.FACE
        return _take(attribute.values, self.corner_faces() if by_face else self.corner_vertices)

    def per_vertex(self, attribute: Attribute) -> F32:
        """The mean of each vertex's corners."""
        if attribute.domain == Domain.POINT:
            return attribute.values
        size = len(self.positions)
        columns = self.per_corner(attribute).T
        sums = np.stack([np.bincount(self.corner_vertices, c, size) for c in columns], axis=1)
        counts = np.bincount(self.corner_vertices, minlength=size).clip(min=1)
        means: F32 = (sums / counts[:, None]).astype(np.float32)
        return means

    def take_faces(self, faces: U32) -> Mesh:
        """Those faces alone, with only the vertices that they use."""
        starts, corners, corner_vertices, vertices, triangles = _native.take_faces(
            self.handle, faces
        )
        return self._rearranged(
            {Domain.POINT: vertices, Domain.FACE: faces, Domain.CORNER: corners},
            positions=_take(self.positions, vertices),
            corner_vertices=corner_vertices,
            face_starts=starts,
            triangles=triangles,
            loose_edges=None,
        )

    def triangulated(self) -> Mesh:
        """The mesh with its `triangles` as faces."""
        if self.triangles is None or len(self.triangles) == self.face_count:
            return self
        corners = self.triangles.ravel()
        faces = np.arange(self.face_count, dtype=np.uint32)
        return self._rearranged(
            {Domain.FACE: np.repeat(faces, np.diff(self.face_starts) - 2), Domain.CORNER: corners},
            corner_vertices=_take(self.corner_vertices, corners),
            face_starts=np.arange(0, len(corners) + 1, 3, dtype=np.uint32),
            triangles=None,
        )

    def _rearranged(self, sources: dict[Domain, U32], **topology: Any) -> Mesh:
        """`sources` gives, for each element of a changed domain, the one that it comes from."""

        def carried(attribute: Attribute) -> Attribute:
            values, domain = attribute
            return (
                Attribute(_take(values, sources[domain]), domain)
                if domain in sources
                else attribute
            )

        def per_face(values: I32 | None) -> I32 | None:
            return None if values is None else _take(values, sources[Domain.FACE])

        return replace(
            self,
            face_slots=per_face(self.face_slots),
            face_smoothing=per_face(self.face_smoothing),
            normals=self.normals and carried(self.normals),
            uv_sets=tuple(map(carried, self.uv_sets)),
            color_sets=tuple(map(carried, self.color_sets)),
            **topology,
        )


def _take(values: Array, rows: U32 | I32) -> Array:
    """values[rows], several times as fast."""
    taken: Array = values.take(rows, axis=0)  # type: ignore[assignment]
    return taken
