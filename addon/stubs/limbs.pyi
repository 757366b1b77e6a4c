from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F32, F64, I32, U32
from .mesh import MeshHandle

@type_check_only
class FoundLimbs:  # as mp_limbs in native/foliage/limbs.h
    face_limbs: U32
    parents: I32
    matrices: F64

def find_limbs(
    mesh: MeshHandle,
    faces: U32,
    start: Sequence[float],
    is_root: bool,
    least_length: float,
    most_limbs: int,
    /,
) -> FoundLimbs | None: ...
def nearest_parts(mesh: MeshHandle, faces: U32, starts: U32, points: F64, /) -> I32: ...
def first_at_place(positions: F32, tolerance: float, /) -> U32: ...
