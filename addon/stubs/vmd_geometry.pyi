from typing import type_check_only

from ..core.arrays import F32, F64, I32, U8, U16, U32
from .mesh import MeshHandle

@type_check_only
class MeshData:
    record: bytes
    data: bytes
    bounds: tuple[float, ...]
    worst_errors: F64  # One for each format.
    counts: dict[str, int]

def vmd_fit_transforms(worlds: F64, parents: I32, /) -> tuple[F32, F64]: ...
def vmd_envelopes(
    mesh: MeshHandle, bone_nodes: I32, armature_node: int, steps: int, /
) -> tuple[U8, U32]: ...
def vmd_mesh(
    mesh: MeshHandle,
    to_file: F64,
    formats: tuple[tuple[int, int, int], ...],
    envelopes: U16 | None,
    data_offset: int,
    /,
) -> MeshData: ...
