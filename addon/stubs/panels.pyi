from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F32, F64, I32, U8, U32, Int3
from .mesh import MeshHandle

@type_check_only
class MergedQuads:
    objects: U32
    faces: U32  # of that object: one of those that the quad replaces
    vertices: I32  # (quads, 4), -1 for a new one
    positions: F32  # (quads, 4, 3)
    uvs: F32  # (quads, 4, 2)

@type_check_only
class OptimisedFaces:
    fates: U8  # one of FACE_FATES for each face of each object
    quads: MergedQuads

def optimise_faces(
    objects: tuple[tuple[MeshHandle, F64, I32], ...],
    materials: tuple[tuple[bool, bool, U32 | None, Sequence[float], float], ...],
    to_blocks: F64,
    low: Int3,
    high: Int3,
    hide: bool,
    merge: bool,
    /,
) -> OptimisedFaces: ...
