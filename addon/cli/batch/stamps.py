"""Tells whether a file is still as a job found or left it."""

import hashlib
import os
import stat
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

Stamp: TypeAlias = Sequence[Any]  # size, time of change in nanoseconds, hash

ABSENT: Stamp = (-1, 0, "")
_UNKNOWN: Stamp = (-2, 0, "")  # matches no file


def stamp(path: Path, read_since: int | None = None) -> Stamp:
    """For an input, `read_since` is the job's start. It may have missed a later change."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return ABSENT
        if read_since is not None and read_since <= status.st_mtime_ns <= time.time_ns():
            return _UNKNOWN
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except (OSError, ValueError):
        return ABSENT
    return status.st_size, status.st_mtime_ns, digest


def renewed(path: Path, earlier: Stamp) -> Stamp | None:
    """The stamp as of now, or None if the content has changed. A new date alone is no change."""
    try:
        status = path.stat()
        size, date = (status.st_size, status.st_mtime_ns) if path.is_file() else ABSENT[:2]
    except (OSError, ValueError):
        size, date = ABSENT[:2]
    if size != earlier[0]:
        return None
    if date == earlier[1]:
        return earlier
    now = stamp(path)
    return now if now[2] == earlier[2] else None


def short_path(path: Path, folder: Path) -> str:
    """Relative where the path is inside the folder, so that the two can move together."""
    path = Path(os.path.normpath(folder / path))
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
