"""Adds records to a pack, by the names that native/runtime/scenepack.h gives their fields."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..... import _native
from .....core.arrays import F64, U8

PACK = _native.PACK  # the header's constants, without their prefix

Target: TypeAlias = tuple[str, int, str]  # a kind of record, its index, and a field


class Keys(NamedTuple):
    """Stored keys, which any number of tracks may use."""

    components: int
    flags: int
    timeline: int
    first_value: int


class PackBuilder:
    def __init__(self) -> None:
        self.handle = _native.pack_new()
        self.counts: dict[str, int] = {}
        self._known: dict[Hashable, int] = {}
        self.text("")

    def text(self, text: str) -> int:
        """Stores a string once. Returns what a record's field calls it."""
        if text not in self._known:
            self._known[text] = _native.pack_add_text(self.handle, text.encode(errors="replace"))
        return self._known[text]

    def add(self, kind: str, **fields: object) -> int:
        """Adds a record and returns its index. Fields that are not given are 0."""
        self.counts[kind] = self.count(kind) + 1
        return _native.pack_add(self.handle, kind, fields)

    def share(self, kind: str, **fields: Hashable) -> int:
        """Returns the index of an equal record, or adds this one."""
        key = kind, *fields.items()
        if key not in self._known:
            self._known[key] = self.add(kind, **fields)
        return self._known[key]

    def count(self, kind: str) -> int:
        return self.counts.get(kind, 0)

    def keys(self, frames: F64, rate: float, tolerance: float, flags: int) -> tuple[Keys, float]:
        """Reduces a row of values for each frame. Returns the keys, and their largest error."""
        frames = np.ascontiguousarray(frames, np.float64)
        is_rotation, is_stepped = bool(flags & PACK["ROTATION"]), bool(flags & PACK["STEP"])
        kept = _native.reduce_keys(frames, tolerance, is_rotation, is_stepped)
        times, values = (kept.frames / rate).astype(np.float32), frames[kept.frames].ravel()
        of_times, of_values = ("times", times.tobytes()), (kept.are_shorts, values.tobytes())
        if of_times not in self._known:
            self._known[of_times] = _native.pack_add_timeline(self.handle, times)
        if of_values not in self._known:
            self._known[of_values] = _native.pack_add_values(self.handle, values, kept.are_shorts)
        flags |= PACK["QUANTIZED"] * kept.are_shorts
        keys = Keys(frames.shape[1], flags, self._known[of_times], self._known[of_values])
        return keys, kept.error

    def track(self, target: Target, keys: Keys) -> None:
        self.counts["track"] = _native.pack_add_track(self.handle, target, keys) + 1

    def finish(self, **header: object) -> list[U8]:
        """Returns the file, in pieces."""
        return _native.pack_finish(self.handle, header)
