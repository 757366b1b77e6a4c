"""Cube maps of BC6H blocks, as DDS files. Faces are (6, side, side, 3) floats of linear light."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

import numpy as np

from .. import _native
from ..core import parallel
from ..core.arrays import F32, U8
from ..core.report import Progress, Steps

BRIGHTEST = 65504.0  # that BC6H can hold


def encode_faces(faces: F32, levels: int) -> Generator[U8, None, None]:
    """Yields the blocks of each level of the first face, largest first, then of the next face.

    The side must be a power of two.
    """
    yield from parallel.in_order(
        partial(_native.bc6h_encode, level) for face in faces for level in _halves(face, levels)
    )


def encode_cube_dds(faces: F32, *, mipmaps: bool = True) -> Steps[bytes]:
    """Encodes the faces and their mip maps, and returns the DDS file."""
    side = faces.shape[1]
    levels = side.bit_length() if mipmaps else 1
    parts = [_native.dds_cube_header(side, levels)]
    with closing(encode_faces(faces, levels)) as encoded:
        for blocks in encoded:
            parts.append(blocks)
            yield Progress((len(parts) - 1) / (6 * levels), "Compressing the sky")
    return b"".join(part.data for part in parts)


def _halves(face: F32, count: int) -> list[F32]:
    levels = [np.ascontiguousarray(face)]
    while len(levels) < count:
        rows = levels[-1][::2] + levels[-1][1::2]
        levels.append(np.ascontiguousarray((rows[:, ::2] + rows[:, 1::2]) / 4, np.float32))
    return levels
