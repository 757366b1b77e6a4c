from typing import type_check_only

from ..core.arrays import F32, I32

@type_check_only
class ReducedWeights:
    bones: I32
    weights: F32
    cut_count: int  # How many vertices had more than four weights.

def reduce_weights(
    counts: I32, groups: I32, weights: F32, group_bones: I32, /
) -> ReducedWeights: ...
