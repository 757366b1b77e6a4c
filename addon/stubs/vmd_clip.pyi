from typing import type_check_only

from ..core.arrays import F32, F64, I32, U8
from .mesh import MeshHandle

@type_check_only
class ClipData:
    tracks: U8
    keys: U8
    key_count: int
    worst_error: float
    worst_node: int

def vmd_clip(
    moved: I32,
    motions: F64,
    absolute: U8,
    parents: I32,
    transforms: F32,
    boxes: F64,
    tolerance: float,
    /,
) -> ClipData: ...
def vmd_bone_boxes(mesh: MeshHandle, to_world: F64, bone_count: int, /) -> F64: ...
