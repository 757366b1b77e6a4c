"""PNG files."""

import zlib

from .. import _native
from ..core.arrays import U8
from ..core.report import Error, quoted

_COMPRESSION = 3  # higher levels take several times as long for a few per cent

_HEADER_FAULTS = {
    "NOT_PNG": "does not start with the PNG signature and header; save it as PNG",
    "TRUNCATED": "ends before its PNG header does; get a complete copy",
}


def encode_png(rgba: U8) -> U8:
    """Encodes (height, width, 4) bytes, top row first, as a PNG file."""
    height, width, _ = rgba.shape
    rows = _native.png_filter(rgba)
    return _native.png_wrap(width, height, zlib.compress(rows.data, _COMPRESSION))


def read_png_size(data: bytes, name: object) -> tuple[int, int]:
    """Returns the (width, height) that the header claims. Fails with NOT_PNG or TRUNCATED."""
    size = _native.png_size(data)
    if size.error_code:
        raise Error(size.error_code, f"{quoted(name)} {_HEADER_FAULTS[size.error_code]}")
    return size.width, size.height


def decode_png(data: bytes, name: object) -> U8:
    """Decodes a PNG file to (height, width, 4) bytes, top row first.

    The size in the header bounds the memory used. Fails as read_png_size does, or with BAD_SIZE,
    or with BAD_PIXELS when only the image data is broken. No message quotes the file's content.
    """
    read_png_size(data, name)
    try:
        compressed, size = _native.png_split(data)
        return _native.png_decode(data, zlib.decompressobj().decompress(compressed.data, size))
    except (_native.Fault, zlib.error) as fault:
        if fault.args[0] == "OUT_OF_RANGE":
            raise Error(
                "BAD_SIZE",
                f"{quoted(name)} is empty or too large: a PNG may have 1 to 16384 pixels a side, "
                "and 1 GiB as RGBA; scale it to fit",
            ) from None
        raise Error(
            "BAD_PIXELS",
            f"{quoted(name)} has a PNG header, but its image data is damaged or incomplete; "
            "save it again",
        ) from None
