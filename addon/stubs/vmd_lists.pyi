import numpy as np
from numpy.typing import NDArray

from ..arrays import U8, U32

def gx_display_list(
    triangles: U32, vertices: U8, envelopes: NDArray[np.uint16] | None, has_normals: bool, /
) -> tuple[U8, int, int, int]: ...
def parse_gx_config(text: bytes, /) -> dict[str, tuple[int, str, int | None, int | None]]: ...
