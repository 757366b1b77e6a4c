from collections.abc import Sequence

from ..arrays import F32, U8

def bake_pixels(
    texels: F32,
    from_srgb: bool,
    premultiplied: bool,
    recipes: Sequence[tuple[int, float, float, float]],
    to_srgb: bool,
    /,
) -> U8: ...
def normalised(rgba: U8, /) -> U8: ...
def png_filter(rgba: U8, /) -> U8: ...
def png_wrap(width: int, height: int, compressed: bytes, /) -> U8: ...
