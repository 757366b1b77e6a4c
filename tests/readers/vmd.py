"""A strict reader of VMD files that shares no code with the writer. It asserts every rule of the
layout, and draws as GX would: triangles in world space, for any pose."""

import struct
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

NONE = 0xFFFF
ATTRIBUTES = {9: "position", 10: "normal", 11: "color0", 12: "color1"}
ATTRIBUTES |= {13 + n: f"texcoord{n}" for n in range(8)}
NUMBER_TYPES = {"u8": "u1", "s8": "i1", "u16": ">u2", "s16": ">i2", "f32": ">f4"}
COLOR_BITS = {
    "rgb565": (5, 6, 5),
    "rgb8": (8, 8, 8),
    "rgbx8": (8, 8, 8, 8),
    "rgba4": (4, 4, 4, 4),
    "rgba6": (6, 6, 6, 6),
    "rgba8": (8, 8, 8, 8),
}
FROM_BLENDER = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1.0)])


class Playback(NamedTuple):
    vertices: np.ndarray  # a row of index bytes for each one sent
    envelopes: np.ndarray | None
    triangles: np.ndarray
    commands: list  # (opcode, vertex count)
    loads: int


def play(data, stride, *, skinned, has_normals):
    """Runs a display list whose vertices have `stride` bytes, not counting the matrix byte."""
    assert len(data) % 32 == 0
    position_slots, normal_slots = np.full((2, 10), -1)
    rows, envelopes, triangles, commands = [], [], [], []
    at = sent = loads = 0
    while at < len(data) and data[at]:
        opcode, count = struct.unpack_from(">BH", data, at)
        if opcode in (0x20, 0x28):
            assert skinned
            slots, base, words = (
                (position_slots, 0xB000, 12) if opcode == 0x20 else (normal_slots, 0x8400, 9)
            )
            slot, rest = divmod(struct.unpack_from(">H", data, at + 3)[0] - base, words)
            assert (0 <= slot < 10, rest) == (True, 0)
            assert count not in slots, "loads a matrix that is already there"
            slots[slot] = count
            loads += opcode == 0x20
            at += 5
            continue
        block = np.frombuffer(data, np.uint8, count * (stride + skinned), at + 3).reshape(count, -1)
        if skinned:
            slot, rest = np.divmod(block[:, 0], 3)
            assert not rest.any()
            assert position_slots[slot].min() >= 0, "uses a slot that was never loaded"
            assert (normal_slots[slot] == (position_slots[slot] if has_normals else -1)).all()
            envelopes.append(position_slots[slot])
        rows.append(block[:, int(skinned) :])
        triangles.append(sent + _assemble(opcode, count))
        commands.append((opcode, count))
        sent += count
        at += 3 + block.size
    assert len(data) - at < 32
    assert not any(data[at:])
    envelopes = np.concatenate(envelopes) if skinned else None
    return Playback(np.concatenate(rows), envelopes, np.concatenate(triangles), commands, loads)


def _assemble(opcode, count):
    assert count >= 3
    if opcode == 0x90:
        return np.arange(count).reshape(-1, 3)
    assert opcode == 0x98
    i = np.arange(count - 2)
    return np.stack([i + i % 2, i + 1 - i % 2, i + 2], axis=1)
