"""Finds the parts of a plant that is one mesh, with their parents and pivots."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, I32, U32
from ....core.report import Error, faults_of, quoted
from ....snapshot import Mesh
from .parts import MAX_PARTS


class Foliage(NamedTuple):
    """A plant's parts, in the order of their first faces."""

    faces: list[U32]
    parents: I32  # -1 for a root
    levels: I32  # 0 for a root
    matrices: F64  # in the world; the origin is the contact, and +X runs along the part
    runners_up: I32  # the other likely parent of a close call, or -1
    detached: U32  # the parts that touch nothing
    lifted: int  # how many parts the limit on levels moved to a higher ancestor


def find_foliage(
    mesh: Mesh, to_world: F64, cursor: F64 | None = None, max_levels: int | None = None
) -> Foliage:
    """Finds a plant's parts and their hierarchy. The mesh needs its triangles.

    Roots start at `cursor`, or on the ground if that is None.
    """
    name = quoted(mesh.name)
    if not mesh.face_count:
        raise Error("ONE_PART", f"{name} has no faces; choose the mesh of a plant")
    with faults_of(mesh.name):
        found = _native.find_foliage(mesh.handle, to_world, cursor, max_levels or MAX_PARTS)
    parts = found.parts
    if len(parts.parents) == 1:
        raise Error(
            "ONE_PART",
            f"{name} is one connected mesh, so it has no parts to rig; in Edit Mode, split off "
            "each branch (Y) and move it a little into its parent, or export the plant unwelded",
        )
    parts.runners_up[parts.runners_up == parts.parents] = -1  # lifted onto its own runner-up
    return Foliage(
        [found.faces[start:end] for start, end in pairwise(found.starts.tolist())],
        parts.parents,
        parts.levels,
        parts.matrices,
        parts.runners_up,
        np.flatnonzero(parts.detached).astype(np.uint32),
        found.lifted,
    )


def fit_pivot(part: Mesh, to_world: F64, parent: Mesh | None, parent_to_world: F64) -> F64:
    """Returns a part's world matrix on this parent, or on the ground. Both need triangles."""
    if not part.face_count:
        raise Error("EMPTY", f"{quoted(part.name)} has no faces to fit a pivot to; choose a part")
    support = parent.handle if parent and parent.face_count else None
    return _native.fit_pivot(part.handle, to_world, support, parent_to_world)
