from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F64, I32, U8, U32, Int3, Vec3
from .mesh import MeshHandle

@type_check_only
class ObjBatch: ...

@type_check_only
class ObjCounts:
    positions: int  # how many `v` lines the batch has, and so on
    uvs: int
    normals: int
    faces: int
    lines: int

@type_check_only
class BlockSurvey:
    low: Vec3
    high: Vec3
    vertex_count: int
    on_integers: int
    on_halves: int

def survey_blocks(placed: list[tuple[MeshHandle, F64]], to_blocks: F64, /) -> BlockSurvey: ...
def block_columns(mesh: MeshHandle, to_blocks: F64, width: int, /) -> I32: ...
def select_blocks(mesh: MeshHandle, to_blocks: F64, low: Int3, high: Int3, /) -> U32: ...
def obj_batch(
    pieces: tuple[tuple[MeshHandle, F64, bytes, tuple[bytes, ...]], ...], to_file: F64, /
) -> ObjBatch: ...
def obj_index(batch: ObjBatch, part: int, /) -> None: ...
def obj_count(batch: ObjBatch, /) -> ObjCounts: ...
def obj_text(batch: ObjBatch, before: Sequence[int], first: int, end: int, /) -> U8: ...
