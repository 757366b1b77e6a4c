"""Finds the parts of a plant that is one mesh, with their parents and pivots."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, I32, U8, U32
from ....core.report import Error, faults_of, quoted
from ....snapshot import Mesh


class Foliage(NamedTuple):
    """A plant's parts: its loose pieces in the order of their first faces, then any cut limbs."""

    faces: list[U32]
    parents: I32  # -1 for a root
    levels: I32  # 0 for a root
    matrices: F64  # in the world; the origin is the contact, and +X runs along the part
    runners_up: I32  # the other likely parent of a close call, or -1
    detached: U32  # the parts that are so far from the rest that their parent is a guess
    shapes: U8  # of each loose piece: PART_SHEET, _WOOD, _LUMP, _STILL or _FLOATING


def find_foliage(mesh: Mesh, to_world: F64, cursor: F64 | None = None) -> Foliage:
    """Finds a plant's loose pieces and their hierarchy. The mesh needs its triangles.

    Roots start at `cursor`, or on the ground if that is None.
    """
    if not mesh.face_count:
        raise Error("ONE_PART", f"{quoted(mesh.name)} has no faces; choose the mesh of a plant")
    with faults_of(mesh.name):
        found = _native.find_foliage(mesh.handle, to_world, cursor)
    parts = found.parts
    return Foliage(
        [found.faces[start:end] for start, end in pairwise(found.starts.tolist())],
        parts.parents,
        parts.levels,
        parts.matrices,
        parts.runners_up,
        np.flatnonzero(parts.detached).astype(np.uint32),
        parts.shapes,
    )


def limit_levels(foliage: Foliage, most: int) -> Foliage:
    """Joins each part below `most` levels to its ancestor on the last, so that they move as one."""
    kept = foliage.levels < most
    if kept.all():
        return foliage
    hosts = np.where(kept, np.arange(len(kept)), foliage.parents)
    while not kept[hosts].all():
        hosts = hosts[hosts]
    numbers = np.append((kept.cumsum() - 1)[hosts], -1).astype(np.int32)  # -1 stays -1
    members: list[list[U32]] = [[] for _ in range(kept.sum())]
    for number, faces in zip(numbers[:-1].tolist(), foliage.faces, strict=True):
        members[number].append(faces)
    others = foliage.runners_up[kept]
    return Foliage(
        [own[0] if len(own) == 1 else np.sort(np.concatenate(own)) for own in members],
        numbers[foliage.parents[kept]],
        foliage.levels[kept],
        foliage.matrices[kept],
        np.where(kept[others], numbers[others], -1).astype(np.int32),
        np.unique(numbers[foliage.detached]).astype(np.uint32),
        foliage.shapes[kept[: len(foliage.shapes)]],
    )


def fit_pivot(part: Mesh, to_world: F64, parent: Mesh | None, parent_to_world: F64) -> F64:
    """Returns a part's world matrix on this parent, or on the ground. Both need triangles."""
    if not part.face_count:
        raise Error("EMPTY", f"{quoted(part.name)} has no faces to fit a pivot to; choose a part")
    support = parent.handle if parent and parent.face_count else None
    return _native.fit_pivot(part.handle, to_world, support, parent_to_world)
