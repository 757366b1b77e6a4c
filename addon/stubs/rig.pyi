from ..core.arrays import F32, I32

def reduce_weights(
    counts: I32, groups: I32, weights: F32, group_bones: I32, /
) -> tuple[I32, F32, int]: ...
