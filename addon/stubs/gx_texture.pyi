from typing import type_check_only

from ..core.arrays import U8, U16

@type_check_only
class ImageSurvey:
    alpha: int
    is_grey: bool
    exact_formats: int  # Bit n is set if format n loses nothing.
    palette_format: int

@type_check_only
class BtiHeader:
    format: int
    alpha: int
    width: int
    height: int
    levels: int
    wraps: tuple[int, int]
    is_nearest: bool
    blends_levels: bool
    palette_format: int
    palette_count: int
    header_size: int
    palette_size: int
    image_size: int
    broken_rules: tuple[str, ...]  # each ends a sentence that starts with the file's name

def gx_survey(rgba: U8, skip_hidden: bool, /) -> ImageSurvey: ...
def gx_count_colors(rgba: U8, skip_hidden: bool, /) -> int: ...
def gx_palette_fit(
    texels: U8, top_count: int, format: int, palette_format: int, max_colors: int, /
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
    wraps: tuple[int, int],
    closest: bool,
    palette_format: int,
    palette: bytes,
    /,
) -> bytes: ...
def bti_read(file: bytes, /) -> BtiHeader: ...
def bti_rewrite(
    file: bytes, model: bytes, wraps: tuple[int, int], levels: int, nearest: bool | None, /
) -> bytes: ...
def tpl_from_bti(file: bytes, /) -> bytes: ...
def tpl_read(file: bytes, /) -> tuple[BtiHeader, ...]: ...
def tpl_to_bti(file: bytes, index: int, /) -> bytes: ...
def bti_decode(file: bytes, level: int, /) -> U8: ...
