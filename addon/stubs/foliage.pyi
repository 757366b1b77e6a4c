from ..core.arrays import F64, I32, U8, U32
from .mesh import MeshHandle

def find_foliage(
    mesh: MeshHandle, to_world: F64, cursor: F64 | None, most_levels: int, /
) -> tuple[U32, U32, tuple[I32, I32, F64, I32, U8], int]: ...
def fit_pivot(
    mesh: MeshHandle, to_world: F64, parent: MeshHandle | None, parent_to_world: F64, /
) -> F64: ...
