from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F32, F64, I32, U8

BOX_SIDES: tuple[str, ...]

@type_check_only
class Geometry:
    positions: F32
    corners: I32  # the vertex of each face corner
    uvs: F32  # for each corner

@type_check_only
class CubeFaces:
    geometry: Geometry
    sides: I32  # for each quad, its index in BOX_SIDES
    one_sided: bool  # the backs of the faces must be hidden

def item_box_uv(size: Sequence[float], offset: Sequence[float], mirrored: bool, /) -> F64: ...
def item_cube(
    box: F64, growth: float, rects: F64, uv_sizes: F64, turns: I32, to_blender: F64, /
) -> CubeFaces: ...
def item_polygons(
    points: F64, corners: I32, uvs: F64, face_sizes: I32, uv_sizes: F64, to_blender: F64, /
) -> Geometry: ...
def item_sprite(
    rgba: U8, frames: int, lift: float, to_blender: F64, max_quads: int, /
) -> Geometry | None: ...
