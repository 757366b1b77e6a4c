from ..core.arrays import F32, F64, I32, U32
from .mesh import MeshHandle

def merge_meshes(
    pieces: tuple[tuple[MeshHandle, F64, I32, I32, I32], ...],
    uv_set_count: int,
    color_set_count: int,
    /,
) -> tuple[F32, I32, U32, I32, F32, F32, F32]: ...
