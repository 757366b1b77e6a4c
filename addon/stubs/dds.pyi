from typing import type_check_only

from ..core.arrays import F32, U8, U32

@type_check_only
class DdsLayout:
    width: int
    height: int
    srgb: bool
    level_offsets: U32  # Where each level starts, then where the last one ends.

@type_check_only
class CubeLayout:
    side: int
    levels: int

def bc6h_encode(rgb: F32, /) -> U8: ...
def dds_cube_header(side: int, levels: int, /) -> U8: ...
def dds_read_cube(file: bytes, /) -> CubeLayout | None: ...
def dds_header(size: tuple[int, int], levels: int, srgb: bool, /) -> U8: ...
def dds_read(file: bytes, /) -> DdsLayout: ...
def dds_is_bc7(file: bytes, /) -> bool: ...
