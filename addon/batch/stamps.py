"""Tells whether a file is still as a job found or left it."""

import os
import stat
import sys
import time
from pathlib import Path
from typing import NamedTuple

from ..core.record import file_hash


class Stamp(NamedTuple):
    size: int
    signature: str = ""
    digest: str = ""


ABSENT = Stamp(-1)
UNKNOWN = Stamp(-2)  # matches no file

_COARSE_NANOSECONDS = 10_000_000  # exFAT's step; FAT and SFTP count whole seconds


def stamp(path: Path, read_since: int | None = None) -> Stamp:
    """Returns a file's stamp.

    For an input, `read_since` is the job's start. The job may have missed a later change, so a
    file that changed since then gets a stamp that never matches.
    """
    status = _file_status(path)
    if status is None:
        return ABSENT
    dates = status.st_mtime_ns, status.st_ctime_ns
    if read_since is not None and any(read_since <= date <= time.time_ns() for date in dates):
        return UNKNOWN
    digest = file_hash(path)
    return Stamp(status.st_size, _signature(status), digest) if digest else UNKNOWN


def restamp(path: Path, earlier: Stamp, known: dict[object, Stamp]) -> Stamp | None:
    """Returns the stamp as of now, or None if the content has changed. A new date is no change.

    `known` keeps the stamps of this run, so that a file of many jobs is hashed once.
    """
    status = _file_status(path)
    if status is None:
        return earlier if earlier == ABSENT else None
    if status.st_size != earlier.size:
        return None
    if earlier.signature and earlier.signature == _signature(status):
        return earlier
    key = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if key not in known:
        known[key] = stamp(path)
    return known[key] if known[key].digest == earlier.digest else None


def short_path(path: Path, folder: Path) -> str:
    """Returns the path relative to the folder if it is inside, so the two can move together."""
    # As text, since a batch asks several times for each file and Path's methods are slow.
    name = os.path.normpath(os.path.join(folder, path))  # noqa: PTH118
    inside = str(folder).removesuffix(os.sep) + os.sep
    if os.path.normcase(name + os.sep).startswith(os.path.normcase(inside)):
        name = name[len(inside) :] or "."
    return name.replace(os.sep, "/")


def _file_status(path: Path) -> os.stat_result | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _signature(status: os.stat_result) -> str:
    """Returns a text that differs after any write or swap, or "" if only a hash can tell.

    Programs can set a file's date, but not the time of its last status change. Windows does not
    report that time, and drives with coarse dates do not keep it.
    """
    if sys.platform == "win32" or status.st_ctime_ns % _COARSE_NANOSECONDS == 0:
        return ""
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
