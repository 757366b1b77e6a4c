"""Reads the user's files, and says in plain words why a file operation failed."""

import errno
import os
import re
from pathlib import Path

from . import dependencies, limits
from .report import Error, quoted

# Text pasted from a web page has no-break spaces, and joined files have a BOM in the middle.
_ODD_SPACE = re.compile(r"[^\S \t\r\n]|[\ufeff\u200b]")
# The bytes that `decode_text` could not decode, and the zero bytes that fill UTF-16.
NOT_UTF8 = re.compile(r"[\udc80-\udcff\0]")


def read_bytes(path: Path, max_size: int = -1) -> bytes:
    """Reads the file, or only its first `max_size` bytes."""
    dependencies.note("input", path)
    try:
        # Without a buffer, a read of some bytes may end early. A read of all needs none.
        with path.open("rb", buffering=0 if max_size < 0 else -1) as file:
            return file.read(max_size)
    except OSError as error:
        raise read_error(path, error) from error


def read_whole(path: Path, limit: limits.Limit) -> bytes:
    """Reads a file, a pipe or a device. A file over the limit is refused before it is read."""
    dependencies.note("input", path)
    try:
        size = path.stat().st_size
    except OSError as error:
        raise read_error(path, error) from error
    if size > limit.size:
        raise limit.refusal(path)
    if path.is_file():
        return read_bytes(path, size)
    if limits.STREAM.size < limit.size:
        limit = limits.STREAM
    data = read_bytes(path, limit.size + 1)
    if len(data) > limit.size:
        raise limit.refusal(path)
    return data


def decode_text(data: bytes) -> str:
    """Decodes UTF-8, with or without a byte-order mark.

    Other bytes become surrogates, as in Python's file names. So two names in another encoding
    still compare equal, and `names.valid_text` makes them fit for Blender.
    """
    return data.decode("utf-8-sig", "surrogateescape")


def read_text(path: Path, limit: limits.Limit) -> str:
    """Reads a UTF-8 file, and refuses any other. Returns its text with LF for every line end."""
    text = plain_line_ends(decode_text(read_whole(path, limit)))
    if found := NOT_UTF8.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise Error("BAD_FILE", f"{quoted(path)} is not UTF-8 at line {line}; save it as UTF-8")
    return text


def plain_line_ends(text: str) -> str:
    """Turns every line end into LF, also the CR CR LF of a file that was converted twice."""
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def plain_spaces(text: str) -> str:
    return _ODD_SPACE.sub(" ", text)


def file_identity(path: str | Path) -> object:
    """Returns a key that is equal for all paths to one file, or None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116  (takes text too)
    except (OSError, ValueError):
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    # Some network drives give every file the number 0. Most of them ignore letter case.
    return os.path.realpath(path).casefold(), status.st_size, status.st_mtime_ns


def read_error(path: Path, error: OSError) -> Error:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return Error("NOT_FOUND", f"{quoted(path)} does not exist; check the path")
    if path.is_dir():
        return Error("CANNOT_READ", f"{quoted(path)} is a folder; name a file")
    return Error(
        "CANNOT_READ", f"Cannot read {quoted(path)}: {error.strerror}; check its permissions"
    )


def write_error(path: Path, error: OSError) -> Error:
    start = f"Cannot write {quoted(path)}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Error("DISK_FULL", f"{start}: the disk is full; free some space or export elsewhere")
    if error.errno == errno.EFBIG:
        cause = "it is larger than this disk or this account allows a file to be"
        return Error("DISK_FULL", f"{start}: {cause}; export less at once, or elsewhere")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = "the folder is not writable, or another program holds the file open"
        return Error("CANNOT_WRITE", f"{start}: {cause}; close it or choose another folder")
    if isinstance(error, NotADirectoryError | FileExistsError):
        cause = "a file stands where a folder is needed"
        return Error("CANNOT_WRITE", f"{start}: {cause}; choose another path")
    return Error("CANNOT_WRITE", f"{start}: {error.strerror}; choose another path")
