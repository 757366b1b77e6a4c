"""Tells a batch which files a job depends on, and where it stages its output."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

Event: TypeAlias = Literal["input", "staging"]

_listeners: list[Callable[[Event, Path], None]] = []


def note(event: Event, path: Path) -> None:
    """An input need not exist: the job's result may change when it appears."""
    for listener in _listeners:
        listener(event, path.absolute())


@contextmanager
def listening(listener: Callable[[Event, Path], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
