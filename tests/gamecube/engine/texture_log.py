"""A FIFO log that draws textures texel for texel. It shares no code with the product."""

import struct
from typing import NamedTuple

import numpy as np

WIDTH, HEIGHT = 640, 480
_FIRST_ADDRESS, _SCREEN_ADDRESS = 0x00100000, 0x01200000
_TEXTURE_COLOR, _TEXTURE_ALPHA = 8, 9


def _bp(*pairs):
    return b"".join(struct.pack(">BI", 0x61, register << 24 | value) for register, value in pairs)


def _cp(*pairs):
    return b"".join(struct.pack(">BBI", 0x08, *pair) for pair in pairs)


def _xf(address, layout, *values):
    return struct.pack(f">BHH{layout}", 0x10, len(values) - 1, address, *values)


_IDENTITY = np.eye(3, 4).ravel()
_DEPTH = 0xFFFFFF
_VIEWPORT = (WIDTH / 2, -HEIGHT / 2, _DEPTH, 342 + WIDTH / 2, 342 + HEIGHT / 2, _DEPTH)
_BEGIN = b"".join(
    [
        _bp((0x20, 342 << 12 | 342), (0x21, (341 + WIDTH) << 12 | (341 + HEIGHT))),
        _bp((0x59, 171 << 10 | 171), (0x40, 0), (0x41, 0x18), (0x43, 0), (0xF3, 0x3F0000)),
        _bp((0x4F, 0xFF00), (0x50, 0), (0x51, _DEPTH), (0x53, 21 << 12 | 22 << 18), (0x54, 21)),
        _bp(*((0xF6 + i, 14 if i % 2 else 4) for i in range(8))),
        _xf(0x101A, "6f", *_VIEWPORT),
        _xf(0x1020, "6fI", 2 / WIDTH, -1, -2 / HEIGHT, 1, -0.5, -1, 1),  # pixels, y down
        _xf(0x0000, "12f", *_IDENTITY),
        _xf(0x00F0, "12f", *_IDENTITY),
        _cp((0x30, 60 << 6), (0x50, 1 << 9), (0x60, 1)),
        _cp((0x70, 1 | 4 << 1 | 1 << 21 | 4 << 22 | 1 << 30)),  # direct floats: x y z s t
        *(_xf(at, "I", value) for at, value in ((0x1018, 60 << 6), (0x1040, 5 << 7), (0x1012, 0))),
        *(_xf(at, "I", value) for at, value in ((0x103F, 1), (0x1009, 0), (0x1008, 1 << 4))),
        _bp((0x00, 1), (0x28, 1 << 6 | 7 << 7), (0xC1, 1 << 19 | 0xFFC0)),
    ]
)
_END = _bp(
    (0x49, 0),
    (0x4A, (HEIGHT - 1) << 10 | (WIDTH - 1)),
    (0x4D, 40),
    (0x4B, _SCREEN_ADDRESS >> 5),
    (0x4E, 0x100),
    (0x52, 0x4803),
)


class _Piece(NamedTuple):
    """Part of a level, drawn in colour, and to the right of that with alpha as grey."""

    texels: np.ndarray  # a view of the result
    frame: int
    x: int
    y: int


class TextureLog:
    def __init__(self, files):
        self._memory = bytearray()
        self._frames = [bytearray()]
        self._pieces = []
        self._x = self._y = self._shelf = 0
        self._levels = [self._add(file) for file in files]

    def to_bytes(self):
        frames = [_BEGIN + commands + _END for commands in [b"", *self._frames]]
        update_at = 128 + 64 * len(frames)
        memory_at = update_at + 24
        at = memory_at + len(self._memory)
        states_at = at + sum(map(len, frames))
        header = struct.pack("<3I", 0x0D01F1F0, 3, 1)
        header += b"".join(struct.pack("<QI", states_at, n) for n in (256, 256, 4096, 88))
        parts = [(header + struct.pack("<QI", 128, len(frames))).ljust(128, b"\0")]
        for number, frame in enumerate(frames):
            fields = (at, len(frame), 0x01400000, 0x014FFFE0, update_at, number == 0)
            parts.append(struct.pack("<Q3IQI32x", *fields))
            at += len(frame)
        parts.append(struct.pack("<IIQIB3x", 0, _FIRST_ADDRESS, memory_at, len(self._memory), 4))
        return b"".join([*parts, self._memory, *frames, bytes(4 * 4096)])

    def texels(self, frames):
        for texels, frame, x, y in self._pieces:
            height, width, _ = texels.shape
            rows = frames[frame][y : y + height]
            texels[..., :3] = rows[:, x : x + width]
            texels[..., 3] = rows[:, x + width : x + 2 * width, 0]
        return self._levels

    def _store(self, data):
        """The address as the registers take it, in units of 32 bytes."""
        address = _FIRST_ADDRESS + len(self._memory)
        self._memory += data + bytes(-len(data) % 32)
        assert _FIRST_ADDRESS + len(self._memory) <= _SCREEN_ADDRESS, "too much for one run"
        return address >> 5

    def _add(self, file):
        kind, width, height, palette_kind, entries, palette_at, count, image_at = (
            struct.unpack_from(">BxHH3xBHI8xB3xI", file)
        )
        bind = _bp(
            (0x66, 0),
            (0x80, 1 << 5),  # clamped; the nearest texel of the nearest level
            (0x88, (width - 1) | (height - 1) << 10 | kind << 20),
            (0x8C, 0xD8000),
            (0x90, 0xDC000),
            (0x94, self._store(file[image_at:])),
            (0x30, width - 1),
            (0x31, height - 1),
        )
        if kind in (8, 9, 10):
            bind += _bp(
                (0x64, self._store(file[palette_at : palette_at + 2 * entries])),
                (0x65, 0x200 | (entries + 15) // 16 << 10),
                (0x98, 0x200 | palette_kind << 10),
            )
        levels = []
        for level in range(max(count, 1)):
            levels.append(np.zeros((max(height >> level, 1), max(width >> level, 1), 4), np.uint8))
            self._draw(levels[-1], bind + _bp((0x84, 16 * level | 16 * level << 8)))
        return levels

    def _draw(self, level, bind):
        for top in range(0, level.shape[0], HEIGHT):
            for left in range(0, level.shape[1], WIDTH // 2):
                texels = level[top : top + HEIGHT, left : left + WIDTH // 2]
                height, width, _ = texels.shape
                x, y = self._place(2 * width, height)
                self._pieces.append(_Piece(texels, len(self._frames) - 1, x, y))
                commands = self._frames[-1]
                commands += bind
                for source, start in ((_TEXTURE_COLOR, x), (_TEXTURE_ALPHA, x + width)):
                    commands += _bp((0xC0, 1 << 19 | 0xFFF0 | source)) + b"\x80\x00\x04"
                    for dx, dy in ((0, 0), (width, 0), (width, height), (0, height)):
                        s, t = (left + dx) / level.shape[1], (top + dy) / level.shape[0]
                        commands += struct.pack(">5f", start + dx, y + dy, -1, s, t)

    def _place(self, width, height):
        if self._x + width > WIDTH:
            self._x, self._y = 0, self._shelf
        if self._y + height > HEIGHT:
            self._frames.append(bytearray())
            self._x = self._y = self._shelf = 0
        self._shelf = max(self._shelf, self._y + height)
        self._x += width
        return self._x - width, self._y
