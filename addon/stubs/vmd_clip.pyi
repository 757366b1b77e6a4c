from ..core.arrays import F32, F64, I32, U8
from .mesh import MeshHandle

def vmd_clip(
    moved: I32,
    motions: F64,
    absolute: U8,
    parents: I32,
    transforms: F32,
    boxes: F64,
    tolerance: float,
    /,
) -> tuple[U8, U8, int, float, int]: ...
def vmd_bone_boxes(mesh: MeshHandle, to_world: F64, bone_count: int, /) -> F64: ...
