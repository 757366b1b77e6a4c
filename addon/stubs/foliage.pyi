from typing import type_check_only

from ..core.arrays import F64, I32, U8, U32
from .mesh import MeshHandle

PART_SHEET: int
PART_WOOD: int
PART_LUMP: int
PART_STILL: int
PART_FLOATING: int

@type_check_only
class PartArrays:  # as mp_foliage in native/foliage/foliage.h
    parents: I32
    runners_up: I32
    detached: U8
    matrices: F64
    levels: I32
    shapes: U8

@type_check_only
class FoundFoliage:
    faces: U32  # grouped by part
    starts: U32  # where each part starts in `faces`, then where the last one ends
    parts: PartArrays

def find_foliage(mesh: MeshHandle, to_world: F64, cursor: F64 | None, /) -> FoundFoliage: ...
def fit_pivot(
    mesh: MeshHandle, to_world: F64, parent: MeshHandle | None, parent_to_world: F64, /
) -> F64: ...
