"""Names for files under construction, and clearing up those that a killed export left.

An export holds a lock file in each folder that it stages in. The system drops the lock when the
process ends, however it ends, so staged files without a held lock belong to nobody.
"""

import itertools
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from . import dependencies

if sys.platform != "win32":
    import fcntl

_PREFIX = ".meshport-"
_STAGED = re.compile(rf"({re.escape(_PREFIX)}[0-9a-f]+)(\.lock|-\d+\.new|-\d+\.old)")
# Lock files are numbered from 0, so finding a stale one takes no listing of a crowded folder.
_FREE_NUMBERS_IN_A_ROW = 8


class StagingLock:
    """A held lock file, which marks this export's staged files in one folder as in use."""

    def __init__(self, folder: Path) -> None:
        dependencies.note("staging", folder)
        self._numbers = itertools.count(secrets.randbits(32) << 24)  # unlike a killed export's
        for number in itertools.count():
            self._lock = folder / _lock_name(number)
            self._stem = str(self._lock).removesuffix(".lock")
            try:
                self._file = self._lock.open("xb")
            except FileExistsError:
                continue
            if sys.platform == "win32":  # there, being open is the lock
                return
            with suppress(OSError):  # some network shares have no locks
                fcntl.flock(self._file, fcntl.LOCK_EX)
            if _is_at(self._file, self._lock):
                return
            self._file.close()  # a sweep came between opening and locking

    def new_name(self) -> str:
        return f"{self._stem}-{next(self._numbers)}.new"

    def release(self) -> None:
        """Deletes the lock file. The caller must have deleted its staged files."""
        if sys.platform == "win32":
            self._file.close()
        with suppress(OSError):
            self._lock.unlink()
        self._file.close()


def backup_name(temporary: str) -> str:
    """Returns where the file that a staged one replaces is kept until the export has ended."""
    return temporary.removesuffix(".new") + ".old"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields an empty temporary folder. First it deletes those that killed processes left."""
    parent = Path(tempfile.gettempdir())
    sweep(parent)  # first, as what was left may be what fills the disk
    lock = StagingLock(parent)
    folder = Path(lock.new_name())
    try:
        folder.mkdir(0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def sweep_after_kill(folder: Path) -> None:
    """Sweeps the folder if it has a lock file that nobody holds."""
    number, last = 0, _FREE_NUMBERS_IN_A_ROW
    while number < last:
        lock = os.path.join(folder, _lock_name(number))  # a Path costs more than the look
        number += 1
        if os.path.exists(lock):
            last = number + _FREE_NUMBERS_IN_A_ROW
            with suppress(OSError):
                _remove_unheld(Path(lock))
                sweep(folder)


def sweep(folder: Path) -> None:
    """Deletes the staged files in the folder whose export has ended."""
    owned: dict[str, list[str]] = defaultdict(list)
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.startswith(_PREFIX) and (match := _STAGED.fullmatch(name)):
                owned[match[1]].append(name)
    for owner, names in owned.items():
        with suppress(OSError):
            _remove_unheld(folder / f"{owner}.lock")
            for name in names:
                if (folder / name).is_dir():
                    shutil.rmtree(folder / name, ignore_errors=True)  # which follows no link
                else:
                    (folder / name).unlink(missing_ok=True)


def _remove_unheld(lock: Path) -> None:
    """Deletes a lock file that nobody holds. Raises OSError if it may be held, or is not ours."""
    with suppress(FileNotFoundError):
        if lock.stat().st_size:
            raise FileExistsError
        if sys.platform == "win32":
            lock.unlink()
        else:
            with lock.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not _is_at(file, lock):
                    raise BlockingIOError  # it was released, and another export may have its name
                lock.unlink()


def _lock_name(number: int) -> str:
    return f"{_PREFIX}{number:x}.lock"


def _is_at(file: BinaryIO, path: Path) -> bool:
    """Tells whether the open file still has that name."""
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
