"""Clips for VMD files, laid out apart from the exporter."""

import struct
from typing import NamedTuple

TRANSLATION, ROTATION, SCALE = range(3)


class Track(NamedTuple):
    node: int
    channel: int
    base: tuple
    mask: int = 0
    step: float = 0
    keys: dict | None = None  # frame -> a number for each bit of the mask


class Clip(NamedTuple):
    name: str
    rate: float
    frames: int
    tracks: list


def with_clips(file, clips):
    """Appends a longer name pool, and the clips, then their tracks, then the keys."""
    start, size = struct.unpack_from(">II", file, 48)
    names, records, tracks, keys = file[start : start + size], b"", b"", b""
    tracks_at = 4 + 20 * len(clips)
    keys_at = tracks_at + 32 * sum(len(clip.tracks) for clip in clips)
    for clip in clips:
        place = (len(clip.tracks), tracks_at + len(tracks))
        records += struct.pack(">IfIII", len(names), clip.rate, clip.frames, *place)
        names += clip.name.encode() + b"\0"
        for t in clip.tracks:
            place = (len(t.keys), keys_at + len(keys)) if t.keys else (0, 0)
            base = (*t.base, 0)[:4]
            tracks += struct.pack(">HBBII5f", t.node, t.channel, t.mask, *place, t.step, *base)
            if t.keys:
                numbers = [*t.keys, *(number for key in t.keys.values() for number in key)]
                keys += struct.pack(f">{len(numbers)}H", *numbers)
    result = bytearray(file)
    for pair, data in {4: names, 6: len(clips).to_bytes(4) + records + tracks + keys}.items():
        struct.pack_into(">II", result, 16 + 8 * pair, len(result), len(data))
        result += data + bytes(-len(data) % 32)
    struct.pack_into(">I", result, 12, len(result))
    return bytes(result)
