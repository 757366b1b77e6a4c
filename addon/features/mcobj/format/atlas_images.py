"""The images that packing or cutting an atlas adds to a snapshot, and an atlas's list of tiles."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.arrays import U8
from ....images.png import decode_png, encode_png
from ....snapshot import Image, ImageSource, Pixels

MAX_SIDE = 8192

_HEADER_END = 33  # a PNG's signature and IHDR chunk
_LIST_START = b"tEXtMeshport tiles\0"


class Tile(NamedTuple):
    """A part of an atlas, in texels from its top left corner, without the padding."""

    material: str
    texture: str
    x: int
    y: int
    width: int
    height: int


class Layout(NamedTuple):
    width: int
    height: int
    tiles: tuple[Tile, ...]

    def box(self, tile: Tile) -> tuple[float, float, float, float]:
        """Returns a tile's lowest u and v, then its width and height in UVs."""
        u, v = tile.x / self.width, 1 - (tile.y + tile.height) / self.height
        return u, v, tile.width / self.width, tile.height / self.height


def encode_atlas(rgba: U8, layout: Layout) -> bytes:
    """Encodes an atlas as a PNG that lists its tiles in a text chunk."""
    png = encode_png(rgba).tobytes()
    chunk = _LIST_START + json.dumps(layout, separators=(",", ":")).encode()
    length, check = (len(chunk) - 4).to_bytes(4, "big"), zlib.crc32(chunk).to_bytes(4, "big")
    return b"".join([png[:_HEADER_END], length, chunk, check, png[_HEADER_END:]])


def read_layout(png: bytes) -> Layout | None:
    """Returns the tiles that `encode_atlas` listed, or None if the file has no sound list."""
    start = png.find(_LIST_START)
    if start < _HEADER_END:
        return None
    end = start + 4 + int.from_bytes(png[start - 4 : start], "big")
    try:
        width, height, rows = json.loads(png[start + len(_LIST_START) : end])
        layout = Layout(width, height, tuple(Tile(*row) for row in rows))
    except (ValueError, TypeError, RecursionError):
        return None
    return layout if _is_sound(layout) else None


def _is_sound(layout: Layout) -> bool:
    width, height, tiles = layout
    numbers = [width, height, *(number for tile in tiles for number in tile[2:])]
    return (
        all(type(number) is int and 0 <= number <= MAX_SIDE for number in numbers)
        and all(isinstance(name, str) for tile in tiles for name in tile[:2])
        and all(t.x < t.x + t.width <= width and t.y < t.y + t.height <= height for t in tiles)
        and 0 < sum(tile.width * tile.height for tile in tiles) <= width * height
    )


class AddedImages:
    """An ImageSource that holds new images after those of another source."""

    def __init__(self, images: Sequence[Image], source: ImageSource) -> None:
        self.images = list(images)
        self._source = source
        self._added: dict[int, bytes | Pixels] = {}
        self._indices: dict[Image, int] = {}

    def add_png(self, name: str, png: bytes, *, is_color: bool) -> int:
        """Adds a PNG file, and returns its index."""
        image = Image(name=name, suffix=".png", is_srgb=is_color, is_data=not is_color)
        return self._add(image, png)

    def add_part(self, name: str, whole: int, pixels: Pixels) -> int:
        """Adds pixels that were cut from the image `whole`, and returns their index."""
        like = self.images[whole]
        image = Image(name=name, is_srgb=like.is_srgb, is_data=like.is_data, is_hdr=like.is_hdr)
        return self._add(image, pixels)

    def _add(self, image: Image, content: bytes | Pixels) -> int:
        data = content if isinstance(content, bytes) else content.texels.data
        # The texture store takes equal Images for one, even in different frames of a sequence.
        image = replace(image, settings=(("sha256", hashlib.sha256(data).hexdigest()),))
        if image not in self._indices:
            self._indices[image] = len(self.images)
            self._added[len(self.images)] = content
            self.images.append(image)
        return self._indices[image]

    def read_file(self, index: int) -> bytes:
        content = self._added.get(index)
        return content if isinstance(content, bytes) else self._source.read_file(index)

    def digest(self, index: int) -> str:
        return repr(self.images[index]) if index in self._added else self._source.digest(index)

    def can_decode(self, index: int) -> bool:
        return index in self._added or self._source.can_decode(index)

    def load_pixels(self, index: int) -> Pixels | None:
        content = self._added.get(index)
        if content is None:
            return self._source.load_pixels(index)
        if isinstance(content, Pixels):
            return content._replace(texels=content.texels.copy())  # callers may change them
        image = self.images[index]
        texels = np.divide(decode_png(content, image.name)[::-1], 255, dtype=np.float32, order="C")
        return Pixels(texels, srgb=image.is_srgb, premultiplied=False)
