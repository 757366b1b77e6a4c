from collections.abc import Sequence

from ..core.arrays import U8, Vec2, Vec3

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
    maps: tuple[tuple[bytes, Vec2, Vec2, bool] | None, ...],
    pbr_extensions: bool,
) -> U8: ...
def parse_mtl(
    data: bytes, most: int, /
) -> list[
    tuple[bytes, Vec3, Vec3, dict[str, float], tuple[tuple[bytes, Vec2, Vec2, bool] | None, ...]]
]: ...
