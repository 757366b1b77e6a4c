import numpy as np
from numpy.typing import NDArray

from ..core.arrays import F64

def srgb_from_linear(linear: float, /) -> float: ...
def are_singular(matrices: F64, /) -> NDArray[np.bool_]: ...
