from typing import type_check_only

from ..core.arrays import F64, U32

@type_check_only
class SplitMatrices:
    translation: F64
    rotation: F64
    scale: F64
    shear: F64

@type_check_only
class ReducedKeys:
    frames: U32
    are_shorts: bool
    error: float

def split_matrices(matrices: F64, /) -> SplitMatrices: ...
def reduce_keys(
    values: F64, tolerance: float, is_rotation: bool, is_stepped: bool, /
) -> ReducedKeys: ...
