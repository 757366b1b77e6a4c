from ..core.arrays import U8, U16

def gx_survey(rgba: U8, skip_hidden: bool, /) -> tuple[int, bool, int, int]: ...
def gx_count_colors(rgba: U8, skip_hidden: bool, /) -> int: ...
def gx_palette_fit(
    texels: U8, top_count: int, format: int, palette_format: int, most: int, /
) -> tuple[bytes, U16]: ...
def gx_encode(
    rgba: U8,
    format: int,
    threshold: int,
    palette_format: int,
    indices: U16 | None,
    /,
) -> U8: ...
def bti_header(
    format: int,
    size: tuple[int, int],
    levels: int,
    alpha: int,
    wrap: int,
    closest: bool,
    palette_format: int,
    palette_count: int,
    /,
) -> bytes: ...
def bti_read(
    file: bytes, /
) -> tuple[int, int, int, int, int, tuple[int, int], tuple[int, int], int, int, int, int, int]: ...
def bti_decode(file: bytes, level: int, /) -> U8: ...
