"""Gives a coarser level of detail the texels of the finest level's parts."""

from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from ....core.arrays import F32
from ....snapshot import Mesh
from ..format.merge import Merged
from ..format.parts import Parts

_CARD = 16  # a loose piece of up to this many vertices moves as one

Indices = NDArray[np.intp]


class FinestLevel:
    def __init__(self, parts: Parts, merged: Merged) -> None:
        self._parts, self._mesh = parts, merged.mesh
        counts = [mesh.face_count for mesh in parts.meshes]
        self._face_parts = np.repeat(np.arange(len(counts)), counts)
        self._face_materials = _face_materials(merged)
        self._trees: dict[int, tuple[BVHTree, Indices]] = {}
        corner_parts = self._face_parts[self._mesh.corner_faces()]
        corners = self._mesh.positions[self._mesh.corner_vertices]
        self._sizes = _sizes(corners, corner_parts, len(counts))

    def with_lookup(self, coarse: Merged, uv_layer: int) -> Mesh:
        """Returns the coarser mesh, with each vertex on the nearest part of the same material.

        Vertices at one place share a texel, so nothing tears. So do those of a card.
        """
        mesh = coarse.mesh
        points, welded = np.unique(mesh.positions, axis=0, return_inverse=True)
        corners, faces = welded.ravel()[mesh.corner_vertices], mesh.corner_faces()
        face_materials = _face_materials(coarse)
        cards = _cards(mesh, corners, len(points))
        materials = np.zeros(len(points), np.intp)
        materials[corners] = face_materials[faces]
        parts = np.zeros(len(points), np.intp)
        parts[cards < 0] = self._nearest(points[cards < 0], materials[cards < 0])

        # A face's middle tells its part better than its corners, which touch other parts.
        starts = mesh.face_starts[:-1]
        middles = np.add.reduceat(points[corners], starts) / np.diff(mesh.face_starts)[:, None]
        face_cards = cards[corners[starts]]
        on_card = face_cards >= 0
        votes: dict[int, list[int]] = {}
        found = self._nearest(middles[on_card], face_materials[on_card])
        for card, part in zip(face_cards[on_card].tolist(), found.tolist(), strict=True):
            votes.setdefault(card, []).append(part)
        sizes = _sizes(points[cards >= 0], cards[cards >= 0], len(points))
        chosen = np.zeros(len(points), np.intp)
        for card, own in votes.items():
            chosen[card] = self._large_enough(max(own, key=own.count), sizes[card])
        parts = np.where(cards < 0, parts, chosen[cards])

        uv_sets = list(mesh.uv_sets)
        lookup = self._parts.lookup_uvs()[parts[corners]]
        uv_sets[uv_layer] = uv_sets[uv_layer]._replace(values=lookup)
        return replace(mesh, uv_sets=tuple(uv_sets))

    def _large_enough(self, part: int, size: float) -> int:
        """A card that stands for a whole bough must not flutter as one of its leaves."""
        while self._sizes[part] < size / 3 and self._parts.parents[part] != part:
            part = self._parts.parents[part]
        return part

    def _nearest(self, points: F32, materials: Indices) -> Indices:
        parts = np.empty(len(points), np.intp)
        for material in np.unique(materials).tolist():
            tree, faces = self._tree(material)
            own = materials == material
            hits = [tree.find_nearest(point)[2] or 0 for point in points[own].tolist()]
            parts[own] = self._face_parts[faces[hits]]
        return parts

    def _tree(self, material: int) -> tuple[BVHTree, Indices]:
        """Returns a tree of the material's faces, or of all if it has none, and those faces."""
        has_it = self._face_materials == material
        key = material if has_it.any() else -2
        if key not in self._trees:
            faces = np.flatnonzero(has_it | (key == -2))
            corners, starts = self._mesh.corner_vertices.tolist(), self._mesh.face_starts.tolist()
            polygons = [corners[starts[face] : starts[face + 1]] for face in faces.tolist()]
            self._trees[key] = BVHTree.FromPolygons(self._mesh.positions.tolist(), polygons), faces
        return self._trees[key]


def _face_materials(merged: Merged) -> Indices:
    """Returns each face's material in the scene, or -1."""
    assert merged.mesh.face_slots is not None
    slots = np.array([-1 if index is None else index for index in merged.materials], np.intp)
    return slots[merged.mesh.face_slots]


def _sizes(points: F32, owners: Indices, count: int) -> F32:
    """Returns the diagonal of the bounds of each owner's points."""
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, owners, points)
    np.maximum.at(high, owners, points)
    sizes: F32 = np.linalg.norm(np.maximum(high - low, 0), axis=1)
    return sizes


def _cards(mesh: Mesh, corners: Indices, count: int) -> Indices:
    """Returns for each vertex the first one of its card, or -1 if its piece is larger."""
    starts, faces = mesh.face_starts[:-1], mesh.corner_faces()
    labels = np.arange(count)
    for _ in range(_CARD):
        np.minimum.at(labels, corners, np.minimum.reduceat(labels[corners], starts)[faces])
    is_large = np.bincount(labels, minlength=count) > _CARD
    own = labels[corners]
    is_open = np.minimum.reduceat(own, starts) != np.maximum.reduceat(own, starts)
    is_large[own[is_open[faces]]] = True
    return np.where(is_large[labels], -1, labels)
