"""BC7 blocks. Images are (height, width, 4), top row first, and of any size."""

from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from .. import _native
from ..core import parallel
from ..core.arrays import U8

QUALITIES = {
    "fast": ("Fast", "Try only the modes that are likely to suit each block"),
    "best": ("Best", "Search for less error, which takes about 15 times as long"),
}

_CHUNK_TEXELS = 1 << 18  # some milliseconds of work, or a tenth of a second at the best quality


def bc7_encoder(quality: str) -> Callable[[U8], U8]:
    """Returns the function that encodes an image at one of the QUALITIES."""
    return lambda rgba: _native.bc7_encode(rgba, False, quality == "best")


def encode_strips(rgba: U8, encoder: Callable[[U8], U8]) -> Generator[U8, None, None]:
    """Runs an encoder of 4 x 4 blocks on some rows at a time, and yields the results in order."""
    height, width, _ = rgba.shape
    rows = 4 * max(1, _CHUNK_TEXELS // max(1, 4 * width))
    strips = (np.ascontiguousarray(rgba[top : top + rows]) for top in range(0, height, rows))
    calls = (partial(encoder, strip) for strip in strips)
    yield from parallel.in_order(calls, is_small=height <= rows)


def decode_bc7(blocks: U8, width: int, height: int) -> U8:
    """Decodes an image. `blocks` is flat, with exactly 16 bytes for each block."""
    return _native.bc7_decode(blocks, width, height)
