from ..core.arrays import F32, I32, U8
from .mesh import MeshHandle

def find_overlaps(
    meshes: tuple[tuple[MeshHandle, I32, I32], ...], block: float, tolerance: float, /
) -> U8: ...
def lift_faces(mesh: MeshHandle, distances: F32, /) -> F32: ...
