from typing import type_check_only

from ..core.arrays import F32, F64, I32, U32
from .mesh import MeshHandle

@type_check_only
class MergedArrays:
    positions: F32
    corner_vertices: I32
    face_starts: U32
    face_slots: I32
    normals: F32
    uv_sets: F32
    color_sets: F32

def merge_meshes(
    pieces: tuple[tuple[MeshHandle, F64, I32, I32, I32], ...],
    uv_set_count: int,
    color_set_count: int,
    /,
) -> MergedArrays: ...
