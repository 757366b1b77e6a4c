"""A mesh in its own space, and the meshes that can be cut from it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..core.arrays import F32, F64, I32, U32
from ..core.report import Error, quoted

Array = TypeVar("Array", bound=NDArray[Any])


class Domain(IntEnum):
    POINT = _native.DOMAINS["point"]
    FACE = _native.DOMAINS["face"]
    CORNER = _native.DOMAINS["corner"]


class Attribute(NamedTuple):
    """One row of `values` for each element of the domain."""

    values: F32
    domain: Domain


class Morph(NamedTuple):
    """A morph target: what a weight of 1 adds to the mesh, before skinning."""

    name: str
    positions: F32  # (vertices, 3)
    normals: Attribute | None = None  # in the domain of the mesh's normals, if it has any
    slider: tuple[float, float] = (0.0, 1.0)  # the lowest and highest weight


class Quads(NamedTuple):
    """Quads to add to a mesh."""

    faces: U32  # for each, the face that it takes after, in all but its place and UVs
    vertices: I32  # (quads, 4), or -1 for a new vertex
    positions: F32  # (quads, 4, 3), read for new vertices only
    uvs: F32  # (quads, 4, 2), of the first set


@dataclass(frozen=True, eq=False)
class Mesh:
    """A mesh. C checks it when it is made, and its arrays are read-only from then on."""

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
    tangents: F32 | None = None  # (corners, 4), the last being the bitangent's sign
    bones: I32 | None = None  # (vertices, 4), of the skeleton that its nodes name
    weights: F32 | None = None  # (vertices, 4), largest first; they sum to 1, or to 0 if unweighted
    morphs: tuple[Morph, ...] = ()  # their names differ
    face_lifts: F32 | None = None  # how far to build each face above its place, in Blender only
    # Only for sets that are Blender's layers as they stand, and not gathered by material.
    uv_names: tuple[str, ...] = ()
    color_names: tuple[str, ...] = ()
    main_uv_name: str = ""  # of the one that renders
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
                self.tangents,
                self.bones,
                self.weights,
            )
        except _native.Fault as fault:
            raise Error(fault.args[0], f"{quoted(self.name)}: {fault.args[1]}") from None
        self.__dict__["handle"] = handle

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Mesh:
        """Returns `Mesh(**fields)` in a third of the time, as it sets no default."""
        mesh = object.__new__(cls)
        mesh.__dict__.update(fields)
        mesh.__post_init__()
        return mesh

    @property
    def face_count(self) -> int:
        return len(self.face_starts) - 1

    def bounds(self, matrix: F64) -> F64:
        """Returns the lowest and highest coordinates of the transformed faces, as (2, 3)."""
        return _native.mesh_bounds(self.handle, matrix)

    def digest(self) -> bytes:
        """Returns a hash of everything but the name and the tangents."""
        attributes = [a for a in (self.normals, *self.uv_sets, *self.color_sets) if a]
        parts = [self.positions, self.corner_vertices, self.face_starts, self.face_slots]
        parts += [self.face_smoothing, self.triangles, self.loose_edges, self.bones, self.weights]
        parts += [attribute.values for attribute in attributes]
        parts += [morph.positions for morph in self.morphs]
        parts += [morph.normals.values for morph in self.morphs if morph.normals]
        layout = self.smooth, [a.domain for a in attributes], [np.shape(p) for p in parts]  # type: ignore[arg-type]
        result = hashlib.sha256(repr(layout).encode())
        for morph in self.morphs:
            result.update(repr((morph.name, morph.slider)).encode())
        for part in parts:
            if part is not None:
                result.update(part.data)
        return result.digest()

    def unweighted_vertices(self) -> U32:
        """Returns the vertices of a skinned mesh that belong to a face but to no bone."""
        if self.weights is None or self.weights[:, 0].all():
            return np.empty(0, np.uint32)
        used = np.unique(self.corner_vertices).astype(np.uint32)
        return _take(used, np.flatnonzero(self.weights[used, 0] == 0).astype(np.uint32))

    def used_slots(self) -> list[int]:
        if self.face_slots is None:
            return [0] if self.face_count else []
        slots: list[int] = np.flatnonzero(np.bincount(self.face_slots)).tolist()
        return slots

    def faces_by_slot(self) -> dict[int, U32]:
        """Returns the faces of each material slot that has any."""
        found = _native.sort_faces(self.handle)
        faces, bounds = found.faces, found.slot_starts.tolist()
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
        """Returns a value for each vertex: the mean over its corners."""
        if attribute.domain == Domain.POINT:
            return attribute.values
        size = len(self.positions)
        columns = self.per_corner(attribute).T
        sums = np.stack([np.bincount(self.corner_vertices, c, size) for c in columns], axis=1)
        counts = np.bincount(self.corner_vertices, minlength=size).clip(min=1)
        means: F32 = (sums / counts[:, None]).astype(np.float32)
        return means

    def take_faces(self, faces: U32) -> Mesh:
        """Returns a mesh of those faces, with only the vertices that they use."""
        part = _native.take_faces(self.handle, faces)
        vertices = part.source_vertices
        return self._rearranged(
            {Domain.POINT: vertices, Domain.FACE: faces, Domain.CORNER: part.source_corners},
            positions=_take(self.positions, vertices),
            corner_vertices=part.corner_vertices,
            face_starts=part.face_starts,
            triangles=part.triangles,
            loose_edges=None,
        )

    def with_own_vertices(self, is_chosen: NDArray[np.bool_]) -> Mesh:
        """Returns the mesh with the chosen faces sharing no vertex. New vertices come last."""
        corners = np.flatnonzero(np.repeat(is_chosen, np.diff(self.face_starts)))
        vertices = self.corner_vertices[corners]
        # A vertex that only chosen faces use stays with one of its corners.
        keepers = np.empty(len(self.positions), np.intp)
        keepers[vertices] = corners
        keepers[np.delete(self.corner_vertices, corners)] = -1
        moves = keepers[vertices] != corners
        sources = np.concatenate([np.arange(len(keepers)), vertices[moves]]).astype(np.uint32)
        renumbered = self.corner_vertices.copy()
        renumbered[corners[moves]] = np.arange(len(keepers), len(sources))
        return self._rearranged(
            {Domain.POINT: sources},
            positions=_take(self.positions, sources),
            corner_vertices=renumbered,
        )

    def with_faces(self, faces: U32, added: Quads) -> Mesh:
        """Returns a mesh of those faces and then the quads. It keeps all that is in no face."""
        part = _native.take_faces(self.handle, faces)
        like = np.repeat(self.face_starts[added.faces], 4)
        is_new = added.vertices.ravel() < 0
        vertices = np.concatenate(
            [self.corner_vertices[part.source_corners], added.vertices.ravel()]
        )
        is_kept = np.ones(len(self.positions), np.bool_)
        is_kept[self.corner_vertices] = False
        is_kept[vertices[vertices >= 0]] = True
        if self.loose_edges is not None:
            is_kept[self.loose_edges] = True
        kept, numbers = np.flatnonzero(is_kept), is_kept.cumsum(dtype=np.int32) - 1
        corner_vertices = numbers[vertices]
        corner_vertices[vertices < 0] = len(kept) + np.arange(is_new.sum())
        positions = np.concatenate([self.positions[kept], added.positions.reshape(-1, 3)[is_new]])
        starts = part.face_starts[-1] + 4 * np.arange(len(added.faces), dtype=np.uint32)
        triangles = part.triangles
        if triangles is not None:
            halves = starts[:, None] + np.array([0, 1, 2, 0, 2, 3], np.uint32)
            triangles = np.concatenate([triangles, halves.reshape(-1, 3)])
        sources = np.concatenate([kept, self.corner_vertices[like[is_new]]]).astype(np.uint32)
        result = self._rearranged(
            {
                Domain.POINT: sources,
                Domain.FACE: np.concatenate([faces, added.faces]),
                Domain.CORNER: np.concatenate([part.source_corners, like]),
            },
            positions=positions,
            corner_vertices=corner_vertices,
            face_starts=np.concatenate([part.face_starts, starts + 4]),
            triangles=triangles,
            loose_edges=None if self.loose_edges is None else numbers[self.loose_edges],
        )
        if not (result.uv_sets and len(like)):
            return result
        uvs = result.per_corner(result.uv_sets[0]).copy()
        uvs[-len(like) :] = added.uvs.reshape(-1, 2)
        return replace(result, uv_sets=(Attribute(uvs, Domain.CORNER), *result.uv_sets[1:]))

    def triangulated(self) -> Mesh:
        """Returns the mesh with its `triangles` as faces."""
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
        """Returns a copy with new topology. `sources` maps new elements to old, by domain."""

        def taken(values: Array, domain: Domain) -> Array:
            return _take(values, sources[domain]) if domain in sources else values

        def carried(attribute: Attribute) -> Attribute:
            return Attribute(taken(*attribute), attribute.domain)

        def if_any(values: Array | None, domain: Domain) -> Array | None:
            return None if values is None else taken(values, domain)

        def carried_morph(morph: Morph) -> Morph:
            return morph._replace(
                positions=taken(morph.positions, Domain.POINT),
                normals=morph.normals and carried(morph.normals),
            )

        return replace(
            self,
            face_slots=if_any(self.face_slots, Domain.FACE),
            face_smoothing=if_any(self.face_smoothing, Domain.FACE),
            face_lifts=if_any(self.face_lifts, Domain.FACE),
            normals=self.normals and carried(self.normals),
            uv_sets=tuple(map(carried, self.uv_sets)),
            color_sets=tuple(map(carried, self.color_sets)),
            tangents=if_any(self.tangents, Domain.CORNER),
            bones=if_any(self.bones, Domain.POINT),
            weights=if_any(self.weights, Domain.POINT),
            morphs=tuple(map(carried_morph, self.morphs)),
            **topology,
        )


def _take(values: Array, rows: U32 | I32) -> Array:
    """Returns values[rows], several times as fast as indexing does."""
    taken: Array = values.take(rows, axis=0)  # type: ignore[assignment]
    return taken
