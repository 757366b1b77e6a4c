"""OpenEXR files of uncompressed scan lines in half floats, by the format's own description."""

import io
import struct

import numpy as np

_REQUIRED = {
    "channels": "chlist",
    "compression": "compression",
    "dataWindow": "box2i",
    "displayWindow": "box2i",
    "lineOrder": "lineOrder",
    "pixelAspectRatio": "float",
    "screenWindowCenter": "v2f",
    "screenWindowWidth": "float",
}
_HALF = 1


def read_exr(path):
    """(height, width, 4) half floats as RGBA, top row first."""
    file = io.BytesIO(path.read_bytes())
    assert _unpack(file, "<ii") == (20000630, 2)
    header = {}
    while name := _word(file):
        kind = _word(file)
        assert _REQUIRED.get(name, kind) == kind
        header[name] = file.read(*_unpack(file, "<i"))
    assert header.keys() >= _REQUIRED.keys()
    assert header["compression"] == header["lineOrder"] == b"\0"
    assert header["dataWindow"] == header["displayWindow"]
    left, top, right, bottom = struct.unpack("<4i", header["dataWindow"])
    assert left == top == 0
    names = _channel_names(io.BytesIO(header["channels"]))
    assert names == sorted("RGBA")

    rows, row_size = [], 2 * len(names) * (right + 1)
    for y, offset in enumerate(_unpack(file, f"<{bottom + 1}Q")):
        assert offset == file.tell()
        assert _unpack(file, "<ii") == (y, row_size)
        planes = np.frombuffer(file.read(row_size), "<f2").reshape(len(names), right + 1)
        rows.append(np.stack([planes[names.index(name)] for name in "RGBA"], axis=1))
    assert not file.read()
    return np.array(rows)


def _channel_names(file):
    names = []
    while name := _word(file):
        assert _unpack(file, "<i4sii") == (_HALF, bytes(4), 1, 1)
        names.append(name)
    assert not file.read()
    return names


def _unpack(file, layout):
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _word(file):
    letters = b""
    while (letter := file.read(1)) != b"\0":
        assert letter
        letters += letter
    return letters.decode()
