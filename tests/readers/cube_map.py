"""Reads a BC6H cube map: through Pillow, which clamps light to 1, and as floats."""

import io
import struct

import numpy as np
from PIL import Image

HEADER = 148
_WEIGHTS = np.array([0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64])
_END_BITS = {0x03: 10, 0x07: 11, 0x0B: 12, 0x0F: 16}  # of the modes with one region


def face_blocks(data):
    """(side, the bytes of each face with its mip maps)."""
    words = struct.unpack_from("<37I", data)
    assert (words[3], words[28], words[32], words[34]) == (words[4], 0xFE00, 95, 4)
    size = sum(16 * max(words[3] >> level >> 2, 1) ** 2 for level in range(words[7]))
    assert len(data) == HEADER + 6 * size
    return words[3], [data[HEADER + face * size :][:size] for face in range(6)]


def faces_by_pillow(data):
    """Pillow reads only a file's first face, so each gets a file of its own."""
    files = (io.BytesIO(data[:HEADER] + blocks) for blocks in face_blocks(data)[1])
    return np.array([Image.open(file).convert("RGB") for file in files]) / 255


def faces_as_floats(data):
    side, faces = face_blocks(data)
    texels = [[_block(face[at : at + 16]) for at in range(0, side**2, 16)] for face in faces]
    tiled = np.reshape(texels, (6, side // 4, side // 4, 4, 4, 3))
    return tiled.swapaxes(2, 3).reshape(6, side, side, 3)


def _block(block):
    bits = f"{int.from_bytes(block, 'little'):0128b}"[::-1]

    def field(start, count):
        return int(bits[start : start + count][::-1], 2)

    size = _END_BITS[field(0, 5)]
    short = 20 - size
    ends = np.empty((2, 3), int)
    for channel in range(3):
        at = 35 + 10 * channel
        first = field(5 + 10 * channel, 10) + (int("0" + bits[at + short : at + 10], 2) << 10)
        second = field(at, short)
        if size > 10:
            second = (first + second - (second >> short - 1 << short)) % (1 << size)
        ends[:, channel] = first, second
    if size < 16:
        inner = (ends << 16 | 0x8000) >> size
        ends = np.select([ends == 0, ends == (1 << size) - 1], [0, 0xFFFF], inner)
    weights = _WEIGHTS[[field(65, 3), *(field(64 + 4 * i, 4) for i in range(1, 16))], None]
    halves = ((ends[0] * (64 - weights) + ends[1] * weights + 32) >> 6) * 31 >> 6
    return halves.astype(np.uint16).view(np.float16).astype(float)


def look_up(faces, direction):
    """The nearest texel, by the table of OpenGL's specification."""
    x, y, z = direction
    major = int(np.abs(direction).argmax())
    face = 2 * major + int(direction[major] < 0)
    s, t = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]
    side = faces.shape[1]
    column, row = (min(int((v / abs(direction[major]) + 1) / 2 * side), side - 1) for v in (s, t))
    return faces[face, row, column]
