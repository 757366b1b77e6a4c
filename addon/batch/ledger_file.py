"""The file that holds the ledger: one line of JSON for each finished task.

It is written without being asked for, so a file of that name that holds anything else is left
alone, and the ledger takes the next name.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..core.files import write_error
from ..core.output import Output
from ..core.report import Error, quoted

# Meshport's version, the task's key, its report, its stamps, and what later versions added.
Entry: TypeAlias = list[Any]

_MAX_NAMES = 9
_LINE_START = re.compile(rb'\["\d+\.\d+[^"]*", "\[\\"')


class _Content(NamedTuple):
    entries: list[Entry]
    length: int  # in bytes, without a last line that a killed batch left unfinished


class LedgerFile:
    def __init__(self, jobs_file: Path) -> None:
        endings = ["", *(f".{number}" for number in range(2, _MAX_NAMES + 1))]
        self._names = [jobs_file.with_name(f".{jobs_file.name}.done{end}") for end in endings]
        self._path = self._names[0]
        self._length = 0  # 0 until there is a file
        self._last_seen: object = None

    def read(self) -> list[Entry]:
        """Finds the ledger among its possible names, and returns its entries."""
        for path in self._names:
            status = _status(path)
            if content := _read(path):
                self._path, self._length, self._last_seen = path, content.length, status
                return content.entries
        self._length, self._last_seen = 0, None
        return []

    def append(self, entry: Entry) -> None:
        line = _line(entry)
        if not self._exists():
            self._write(line, is_new=True)
            return
        try:
            with self._path.open("ab") as file:
                if file.tell() > self._length:
                    file.truncate(self._length)
                file.write(line)
        except OSError as error:
            raise write_error(self._path, error) from error
        self._length += len(line)
        self._last_seen = _status(self._path)

    def replace(self, entries: Iterable[Entry]) -> None:
        """Replaces all entries. Without any, it deletes the file, as an empty one is not ours."""
        data, exists = b"".join(map(_line, entries)), self._exists()
        if data:
            self._write(data, is_new=not exists)
        elif exists:
            with suppress(OSError):
                self._path.unlink()

    def _exists(self) -> bool:
        """Tells whether there is a ledger, looking again if another program has been at it."""
        if self._last_seen is None or _status(self._path) != self._last_seen:
            self.read()
        return self._length > 0

    def _write(self, data: bytes, *, is_new: bool) -> None:
        if is_new:
            free = next((path for path in self._names if not os.path.lexists(path)), None)
            if free is None:
                cause = f"Other files have the name {quoted(self._names[0])} and its alternatives"
                raise Error("CANNOT_WRITE", f"{cause}; move one of them")
            self._path = free
        with Output() as output:
            output.write(self._path, data, is_new=is_new)
        self._length, self._last_seen = len(data), _status(self._path)


def _line(entry: Entry) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _status(path: Path) -> object:
    with suppress(OSError):
        status = path.lstat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _read(path: Path) -> _Content | None:
    """Returns None unless the file is a ledger from its first byte to its last."""
    entries, length = [], 0
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            if not _LINE_START.match(file.peek()):
                return None
            for line in file:
                if not line.endswith(b"\n") and b'["'.startswith(line[:2]):
                    break
                _, _, report, stamps, *_ = entry = json.loads(line)
                if not (_LINE_START.match(line) and isinstance(stamps, dict)):
                    return None
                if not all(isinstance(name, str) for name in report["files"]):
                    return None
                entries.append(entry)
                length += len(line)
    except (OSError, ValueError, TypeError, LookupError, RecursionError):
        return None
    return _Content(entries, length) if entries else None
