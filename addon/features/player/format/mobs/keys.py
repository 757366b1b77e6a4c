"""Animations as keys, and the values between the keys."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import F64
from .easings import Easing
from .molang import Program, evaluate

Value: TypeAlias = float | Program
Point: TypeAlias = tuple[Value, ...]  # x, y and z
Indices: TypeAlias = NDArray[np.intp]

AT_REST = {"position": 0.0, "rotation": 0.0, "scale": 1.0}  # by channel
SAME_TIME = 1e-4  # files round a frame's time to four or five decimals
_BISECTIONS = 40


class Key(NamedTuple):
    time: float
    points: tuple[Point, ...]  # one; or the one arrived at, and the one left from
    interpolation: str = "linear"
    easing: Easing | None = None  # of the way to this key
    handles: tuple[list[float], ...] = ()  # left times and values, then right times and values


@dataclass
class Animator:
    """The keys of one bone."""

    channels: dict[str, list[Key]] = field(default_factory=dict)  # each in order of time
    ignores_parents_rotation: bool = False
    blends_quaternions: bool = False


class Animation(NamedTuple):
    name: str
    length: float  # in seconds; 0 if the file gives none
    loops: bool
    animators: dict[int, Animator]  # by joint
    weight: Value = 1.0
    wraps: bool = False  # smooth keys have neighbours across the ends
    old_signs: bool = True  # those of Bedrock, and of Blockbench before format 5

    def channels(self) -> Iterator[list[Key]]:
        return (keys for each in self.animators.values() for keys in each.channels.values())


def programs(keys: list[Key]) -> Iterator[Program]:
    return (v for key in keys for point in key.points for v in point if isinstance(v, list))


class Segments:
    """Where each of some times lies among a channel's keys."""

    def __init__(self, keys: list[Key], times: F64) -> None:
        self._keys, self._times = keys, times
        starts, last = np.array([key.time for key in keys]), len(keys) - 1
        reached = np.searchsorted(starts, times + SAME_TIME) - 1
        self._a, self._b = reached.clip(0, last), (reached + 1).clip(0, last)
        self._spans = starts[self._b] - starts[self._a]
        passed = times - starts[self._a]
        self._on_key = passed < SAME_TIME  # or before the first
        self._kinds = np.array([key.interpolation for key in keys])
        self.holds = self._kinds[self._a] == "step"
        self.between = ~self._on_key & ~self.holds & (self._spans > 0)
        self.fractions = np.divide(passed, self._spans, np.zeros(len(times)), where=self.between)
        self.start = np.where(
            self._on_key[:, None], self._points(self._a, 0), self._points(self._a, -1)
        )
        self.end = self._points(self._b, 0)

    def values(self, wraps: bool) -> F64:
        """Returns x, y and z at each time."""
        eased = self.fractions.copy()
        for index, rows in _runs(self._b):
            if easing := self._keys[index].easing:
                eased[rows] = easing.apply(eased[rows]) * self.between[rows]
        values: F64 = self.start + (self.end - self.start) * eased[:, None]
        for kind in ("bezier", "catmullrom"):  # the later one wins
            rows = self.between & ((self._kinds[self._a] == kind) | (self._kinds[self._b] == kind))
            if rows.any():
                values[rows] = (self._bezier() if kind == "bezier" else self._smooth(wraps))[rows]
        return values

    def _points(self, indices: Indices, side: int) -> F64:
        """Returns a point of the key that each time has in `indices`, evaluated at that time."""
        result = np.empty((len(indices), 3))
        for index, rows in _runs(indices):
            for axis, value in enumerate(self._keys[index].points[side]):
                is_molang = isinstance(value, list)
                result[rows, axis] = evaluate(value, self._times[rows]) if is_molang else value  # type: ignore[arg-type]
        return result

    def _smooth(self, wraps: bool) -> F64:
        a, b, last = self._a, self._b, len(self._keys) - 1
        wraps = wraps and last >= 2
        is_split = np.array([len(key.points) > 1 for key in self._keys])
        before = self._points(np.where(a > 0, a - 1, last - 1 if wraps else 0), -1)
        after = self._points(np.where(b < last, b + 1, 1 if wraps else last), 0)
        before = np.where(is_split[a, None], self.start, before)
        after = np.where(is_split[b, None], self.end, after)
        leaving, arriving = (self.end - before) / 6, (after - self.start) / 6
        controls = self.start, self.start + leaving, self.end - arriving, self.end
        return _cubic(*controls, self.fractions[:, None])

    def _bezier(self) -> F64:
        handles = np.array([key.handles for key in self._keys])
        right, left = handles[self._a, 2:], handles[self._b, :2]
        spans = np.where(self.between, self._spans, 1)[:, None]
        first, second = (right[:, 0] / spans).clip(0, 1), 1 + (left[:, 0] / spans).clip(-1, 0)
        u = np.full(first.shape, 0.5)
        for step in range(2, _BISECTIONS):
            is_early = _cubic(0.0, first, second, 1.0, u) < self.fractions[:, None]
            u += np.where(is_early, 0.5**step, -(0.5**step))
        return _cubic(self.start, self.start + right[:, 1], self.end + left[:, 1], self.end, u)


def _cubic(a: F64 | float, b: F64, c: F64, d: F64 | float, u: F64) -> F64:
    v = 1 - u
    values: F64 = v * v * (v * a + 3 * u * b) + u * u * (3 * v * c + u * d)
    return values


def _runs(indices: Indices) -> Iterator[tuple[int, slice]]:
    """Yields each index with the rows in which it repeats."""
    edges = [0, *(np.flatnonzero(np.diff(indices)) + 1).tolist(), len(indices)]
    return ((indices[start], slice(start, end)) for start, end in pairwise(edges))
