from typing import type_check_only

from ..core.arrays import F64, I32, U8
from .mesh import MeshHandle
from .vmd_geometry import VmdBuilder

@type_check_only
class AddedClip:
    tracks: int
    keys: int
    size: int
    worst_error: float
    worst_node: int
    is_approximate: bool

def vmd_add_look(
    builder: VmdBuilder, kind: str, owner: int, map: int, values: F64, holds: U8 | None, /
) -> None: ...
def vmd_add_clip(
    builder: VmdBuilder,
    name: bytes,
    rate: float,
    moved: I32,
    motions: F64,
    boxes: F64,
    size: float,
    share: float,
    /,
) -> AddedClip: ...
def vmd_bone_boxes(mesh: MeshHandle, to_world: F64, bone_count: int, /) -> F64: ...
