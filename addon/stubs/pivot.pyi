import numpy as np
from numpy.typing import NDArray

from ..core.arrays import F32, F64, U8, U16, U32

def pivot_texels(
    matrices: F64,
    bounds: F32,
    numbers: U32,
    size: tuple[int, int],
    unit: float,
    for_unreal: bool,
    rgb: int,
    alpha: int,
    /,
) -> tuple[U16, NDArray[np.bool_]]: ...
def exr_file(halves: U16, /) -> U8: ...
