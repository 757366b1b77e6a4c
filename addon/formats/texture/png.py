"""PNG files."""

import zlib

from ... import _native
from ...arrays import U8

_COMPRESSION = 3  # higher levels take several times as long for a few per cent


def encode_png(rgba: U8) -> U8:
    """`rgba` is (height, width, 4), top row first."""
    height, width, _ = rgba.shape
    rows = _native.png_filter(rgba)
    return _native.png_wrap(width, height, zlib.compress(rows.data, _COMPRESSION))
