"""Finds things by their matrices, which may differ by rounding, without comparing them all."""

import math
from bisect import bisect_left, insort
from typing import Generic, TypeVar

import numpy as np

from ..core.arrays import F64

Item = TypeVar("Item")

_TOLERANCE = 1e-4
_WEIGHTS = np.log(np.arange(2, 18) + math.pi)  # in no simple ratio, so that a grid has few ties


def is_near(matrix: F64, wanted: F64) -> bool:
    return bool(np.allclose(matrix, wanted, rtol=_TOLERANCE, atol=_TOLERANCE))


class MatrixIndex(Generic[Item]):
    """Sorts 4 x 4 matrices by a weighted sum of their numbers. Near ones have near sums."""

    def __init__(self) -> None:
        self._entries: list[tuple[F64, Item]] = []
        self._sums: list[tuple[float, int]] = []  # each with the place of its entry
        self._known: set[bytes] = set()

    def add(self, matrix: F64, item: Item) -> None:
        if matrix.tobytes() not in self._known and math.isfinite(total := _sum(matrix)):
            self._known.add(matrix.tobytes())
            insort(self._sums, (total, len(self._entries)))
            self._entries.append((matrix, item))

    def find(self, wanted: F64) -> Item | None:
        """Returns the first item that was added with a matrix near this one."""
        total, reach = _sum(wanted), 1.01 * _TOLERANCE * _sum(1 + np.abs(wanted))
        start, end = (bisect_left(self._sums, (total + step,)) for step in (-reach, reach))
        entries = (self._entries[place] for place in sorted(p for _, p in self._sums[start:end]))
        return next((item for matrix, item in entries if is_near(matrix, wanted)), None)


def _sum(matrix: F64) -> float:
    return float(_WEIGHTS @ matrix.ravel())
