"""Skin files for tests."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

# The sample files: their layout, their arms, and whether the hat's area is filled.
SAMPLE_SKINS = {
    "derived_modern_slim_hd.png": ("modern", "slim", False),
    "legacy_hd.png": ("legacy", "classic", False),
    "legacy_hd_opaque_hat.png": ("legacy", "classic", True),
    "legacy_opaque_hat.png": ("legacy", "classic", True),
    "legacy_palette.png": ("legacy", "classic", False),
    "legacy_rgba.png": ("legacy", "classic", False),
    "modern_classic_palette.png": ("modern", "classic", False),
    "modern_slim_palette.png": ("modern", "slim", False),
    "modern_template_all_layers.png": ("modern", "classic", False),
}


def encode(rgba):
    file = io.BytesIO()
    Image.fromarray(rgba).save(file, "PNG")
    return file.getvalue()


def raw_png(width, height, rows=b"", depth=8):
    """An RGBA file around these filtered rows, whether or not they fit its header."""
    header = struct.pack(">IIBBBBB", width, height, depth, 6, 0, 0, 0)
    return png_of(b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")


def png_of(*chunks):
    """Each is its type, then its content."""
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def numbered(width=64, height=64):
    """Opaque, and up to 64 a side with another colour in every texel."""
    v, u = np.mgrid[:height, :width]
    return np.dstack([4 * u + 1, 4 * v + 1, 90 + 0 * u, 255 + 0 * u]).astype(np.uint8)


def texels(kind="classic"):
    """A skin that is recognised as classic, slim or legacy. Only unused texels are clear."""
    rgba = numbered(64, 32 if kind == "legacy" else 64)
    rgba[0, 32, 3] = 0
    if kind == "slim":
        rgba[20:32, 54:56, 3] = 0
    return rgba


def skin_png(kind="classic"):
    return encode(texels(kind))
