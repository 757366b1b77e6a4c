"""Tells a batch which files a job depends on, and where it stages its output."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

# input: the job depends on this file's bytes, or on there being no such file.
# search: it looked for this name in any spelling, such as another letter case.
# listing: it depends on which names this folder holds.
# unknown: this file makes the job read others, whose names cannot be known.
# staging: it writes temporary files in this folder.
Event: TypeAlias = Literal["input", "search", "listing", "unknown", "staging"]

_listeners: list[Callable[[Event, Path], None]] = []


def note(event: Event, path: Path) -> None:
    """Tells the listeners about a path. It need not exist: a result may change when it appears."""
    for listener in _listeners:
        listener(event, path.absolute())


def is_listening() -> bool:
    """Tells whether anyone listens, so that a costly search for dependencies can be left out."""
    return bool(_listeners)


@contextmanager
def listening(listener: Callable[[Event, Path], None]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
