from ..core.arrays import F64, I32, U8

def raster_draw(
    corners: F64,
    triangle_textures: I32,
    tints: U8,
    textures: tuple[tuple[U8, int, int], ...],
    width: int,
    height: int,
    smooth: bool,
    /,
) -> U8: ...
