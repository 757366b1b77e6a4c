from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import U8, Vec2, Vec3

@type_check_only
class MtlMap:
    path: bytes
    offset: Vec2
    scale: Vec2
    clamp: bool
    is_exponent: bool  # it was read from map_Ns

@type_check_only
class MtlMaterial:
    name: bytes
    base_color: Vec3
    emission: Vec3
    numbers: dict[str, float]  # by the name of the input
    maps: dict[str, MtlMap]  # likewise

def mtl_text(
    name: bytes,
    base_color: Sequence[float],
    emission: Sequence[float],
    specular: float,
    roughness: float,
    metallic: float,
    ior: float,
    alpha: float,
    transmission: float,
    sheen: float,
    coat: float,
    coat_roughness: float,
    anisotropy: float,
    anisotropy_rotation: float,
    normal_strength: float,
    maps: dict[str, tuple[bytes, Vec2, Vec2, bool] | None],  # path, offset, scale, clamp
    pbr_extensions: bool,
) -> U8: ...
def parse_mtl(data: bytes, max_count: int, /) -> list[MtlMaterial]: ...
