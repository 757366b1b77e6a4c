"""The loader refuses a damaged buffer of values, and names the rule."""

import struct
from pathlib import Path

import pytest

from meshport import _native

FILE = (Path(__file__).parents[2] / "fuzz/seeds/vmd/looks.vmd").read_bytes()
(BUFFER,) = struct.unpack_from(">I", FILE, 72)
(COUNT,) = struct.unpack_from(">I", FILE, BUFFER)
VALUES = [BUFFER + 4 + 20 * number for number in range(COUNT)]
CLIP = BUFFER + 4 + 20 * COUNT
TRACK = BUFFER + struct.unpack_from(">I", FILE, CLIP + 4)[0]
UV_ROW, TEXTURE, VISIBLE = (next(at for at in VALUES if FILE[at + 2] == kind) for kind in (2, 3, 4))
TRACK_COUNT = sum(clip.tracks for clip in _native.describe_vmd(FILE).clips)
FLIPBOOK = next(
    at
    for at in range(TRACK, TRACK + 32 * TRACK_COUNT, 32)
    if VALUES[struct.unpack_from(">H", FILE, at)[0]] == TEXTURE
)
FLIPBOOK_KEYS, FLIPBOOK_OFFSET = struct.unpack_from(">II", FILE, FLIPBOOK + 4)


@pytest.mark.parametrize(
    ("at", "layout", "value", "reason"),
    [
        (BUFFER, "I", 60000, "too small for its count"),
        (76, "I", CLIP - BUFFER, "lacks a clip"),
        (VALUES[0] + 2, "B", 5, "unknown kind"),
        (VALUES[0] + 4, "f", float("nan"), "value is not finite"),
        (VALUES[1], "4s", FILE[VALUES[0] :][:4], "values are repeated"),
        (UV_ROW, "H", 99, "material or node does not exist"),
        (VISIBLE, "H", 99, "material or node does not exist"),
        (UV_ROW + 3, "B", 2, "slot does not exist"),
        (TEXTURE + 4, "f", 99, "texture does not exist"),
        (CLIP, "I", 9999, "leave their buffer"),
        (TRACK, "H", COUNT, "value does not exist"),
        (TRACK + 3, "B", 32, "unknown channel"),
        (TRACK + 8, "I", 1 << 20, "leave their buffer"),
        (FLIPBOOK + 12, "f", 2, "step is not 1"),
        (FLIPBOOK + 16, "f", -1, "texture does not exist"),
        (BUFFER + FLIPBOOK_OFFSET + 2 * FLIPBOOK_KEYS, "H", 99, "texture does not exist"),
    ],
)
def test_damage_is_refused(at, layout, value, reason):
    damaged = bytearray(FILE)
    struct.pack_into(f">{layout}", damaged, at, value)
    with pytest.raises(_native.Fault, match=reason):
        _native.describe_vmd(bytes(damaged))
