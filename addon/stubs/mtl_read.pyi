from ..arrays import Vec2, Vec3

def parse_mtl(
    data: bytes, most: int, /
) -> list[
    tuple[bytes, Vec3, Vec3, dict[str, float], tuple[tuple[bytes, Vec2, Vec2, bool] | None, ...]]
]: ...
