from typing import type_check_only

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import F32, F64, U8, U16, U32

MAX_PIVOT_PARTS: int

@type_check_only
class PivotTexels:
    texels: U16  # the bits of half floats, or bytes widened to 16 bits
    overflows: NDArray[np.bool_]  # for each part, whether one of its values did not fit

def pivot_texels(
    matrices: F64,
    bounds: F32,
    parents: U32,
    levels: U32,
    orders: U32,
    hashes: U32,
    values: F64,
    size: tuple[int, int],
    unit: float,
    for_unreal: bool,
    rgb: str,
    alpha: str | None,
    /,
) -> PivotTexels: ...
def exr_file(halves: U16, /) -> U8: ...
