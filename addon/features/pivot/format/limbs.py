"""Cuts the welded pieces of a plant at their forks, into limbs that move on their own."""

from collections.abc import Sequence

import numpy as np

from .... import _native
from ....core.arrays import F64, I32, U32
from ....core.trees import parents_first
from ....snapshot import Mesh
from .foliage import Foliage
from .parts import MAX_PARTS

_FEWEST_FACES = 9  # of a fork: three tubes with three sides
_SHORTEST = 0.03  # limb, as a share of the plant's size
_STRAIGHT = 0.85  # a piece keeps its axis if that of its first limb is this near, as a cosine


def cut_limbs(mesh: Mesh, foliage: Foliage) -> Foliage:
    """Cuts forked wood into limbs, and hands each child to the limb that it touches.

    The mesh is in the world, with triangles. A piece's first limb keeps its index, and the others
    are appended. Limbs share the vertices of their cuts.
    """
    faces, matrices = list(foliage.faces), [foliage.matrices.copy()]
    parents = foliage.parents.tolist()
    least = _SHORTEST * float(np.ptp(mesh.bounds(np.eye(4)), axis=0).max())
    # A lump on the ground may be a stout plant, such as a cactus. Other lumps are crowns.
    is_stout = (foliage.shapes == _native.PART_LUMP) & (foliage.parents < 0)
    wood = np.flatnonzero((foliage.shapes == _native.PART_WOOD) | is_stout)
    cut: dict[int, list[int]] = {}
    for piece in wood[np.argsort(foliage.levels[wood], kind="stable")].tolist():
        own, room = faces[piece], MAX_PARTS - len(faces)
        if len(own) < _FEWEST_FACES or room < 1:
            continue
        matrix = matrices[0][piece]
        start, is_root = matrix[:3, 3].tolist(), parents[piece] < 0
        if limbs := _native.find_limbs(mesh.handle, own, start, is_root, least, room + 1):
            numbers = cut[piece] = [piece, *range(len(faces), len(faces) + len(limbs.parents) - 1)]
            ends = np.bincount(limbs.face_limbs).cumsum()[:-1]
            faces[piece], *others = np.split(own[np.argsort(limbs.face_limbs, kind="stable")], ends)
            faces += others
            parents += [numbers[parent] for parent in limbs.parents[1:]]
            matrices.append(limbs.matrices[1:])
            if matrix[:3, 0] @ limbs.matrices[0, :3, 0] < _STRAIGHT:
                matrix[:] = limbs.matrices[0]
    if not cut:
        return foliage
    hosts = np.full((2, len(faces)), -1, np.int32)  # the parents, then the runners-up
    hosts[0], hosts[1, : len(foliage.faces)] = parents, foliage.runners_up
    _hand_over(hosts[:, : len(foliage.faces)], foliage.matrices[:, :3, 3], mesh, faces, cut)
    return foliage._replace(
        faces=faces,
        parents=hosts[0],
        levels=_levels(hosts[0].tolist()),
        matrices=np.concatenate(matrices),
        runners_up=hosts[1],
    )


def nearest_parts(mesh: Mesh, faces: Sequence[U32], points: F64) -> I32:
    """Returns the nearest part to each point, given each part's faces. It needs triangles."""
    starts = np.cumsum([0, *map(len, faces)], dtype=np.uint32)
    points = np.ascontiguousarray(points, np.float64)
    return _native.nearest_parts(mesh.handle, np.concatenate(faces), starts, points)


def _hand_over(
    hosts: I32, pivots: F64, mesh: Mesh, faces: list[U32], cut: dict[int, list[int]]
) -> None:
    """Replaces each cut piece in `hosts` by its limb that is nearest to that column's pivot."""
    order = np.argsort(hosts, axis=None, kind="stable")
    ranges = np.searchsorted(hosts.ravel()[order], [(piece, piece + 1) for piece in cut])
    for limbs, (first, end) in zip(cut.values(), ranges, strict=True):
        if first < end:
            rows, children = np.divmod(order[first:end], len(pivots))
            nearest = nearest_parts(mesh, [faces[limb] for limb in limbs], pivots[children])
            hosts[rows, children] = np.take(limbs, nearest)


def _levels(parents: list[int]) -> I32:
    levels = [0] * len(parents)
    for part in parents_first({i: None if up < 0 else up for i, up in enumerate(parents)}):
        levels[part] = 0 if parents[part] < 0 else levels[parents[part]] + 1
    return np.array(levels, np.int32)
