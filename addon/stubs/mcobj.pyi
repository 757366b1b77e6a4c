from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F64, U8, U32, Int3, Vec3
from .mesh import MeshHandle

@type_check_only
class ObjBatch: ...

def survey_blocks(
    placed: list[tuple[MeshHandle, F64]], to_blocks: F64, /
) -> tuple[Vec3, Vec3, int, int, int]: ...
def select_blocks(mesh: MeshHandle, to_blocks: F64, low: Int3, high: Int3, /) -> U32: ...
def obj_index(
    pieces: tuple[tuple[MeshHandle, F64, bytes, tuple[bytes, ...]], ...], to_file: F64, /
) -> tuple[ObjBatch, Int3, int, int]: ...
def obj_text(batch: ObjBatch, before: Sequence[int], first: int, end: int, /) -> U8: ...
