from collections.abc import Sequence

from ..core.arrays import F32, F64, I32, U8

def item_box_uv(size: Sequence[float], offset: Sequence[float], mirrored: bool, /) -> F64: ...
def item_cube(
    box: F64, growth: float, rects: F64, uv_sizes: F64, turns: I32, to_blender: F64, /
) -> tuple[tuple[F32, I32, F32], I32, bool]: ...
def item_polygons(
    points: F64, corners: I32, uvs: F64, face_sizes: I32, uv_sizes: F64, to_blender: F64, /
) -> tuple[F32, I32, F32]: ...
def item_sprite(
    rgba: U8, frames: float, lift: float, to_blender: F64, most_quads: int, /
) -> tuple[F32, I32, F32] | None: ...
