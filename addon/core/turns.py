"""Runs long work in turns, between which Blender has the main thread and redraws."""

import time
from typing import Generic, TypeVar

from .parallel import join_threads
from .report import Progress, Steps

T = TypeVar("T")

_MIN_SECONDS = 0.1
_MAX_SECONDS = 0.5  # Esc is noticed only between turns
_WORK_PER_PAUSE = 15


class Turns(Generic[T]):
    """Advances steps for a while at a time, and leaves no thread alive in between.

    Blender supports Python threads only while its main thread waits for them. So all work rests
    during a redraw, and the slower the redraws are, the longer the turns become.
    """

    def __init__(self, steps: Steps[T]) -> None:
        self._steps = steps
        self._paused_at = time.monotonic()  # a redraw comes before the first turn too

    def take(self) -> Progress:
        """Returns the latest progress, or raises the StopIteration that holds the result."""
        now = time.monotonic()
        pause = now - self._paused_at
        deadline = now + min(max(_WORK_PER_PAUSE * pause, _MIN_SECONDS), _MAX_SECONDS)
        try:
            progress = next(self._steps)
            while time.monotonic() < deadline:
                progress = next(self._steps)
        finally:
            join_threads()
        self._paused_at = time.monotonic()
        return progress

    def close(self) -> None:
        """Cancels the work, if it has not ended."""
        try:
            self._steps.close()
        finally:
            join_threads()
