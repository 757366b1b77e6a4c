"""Reading the user's files, and saying in plain words why a file operation failed."""

import codecs
import errno
import os
import re
from pathlib import Path

from . import dependencies, limits
from .report import Error, quoted

# Text pasted from a web page has no-break spaces, and joined files have a mark in the middle.
_ODD_SPACE = re.compile(r"[^\S \t\r\n]|[\ufeff\u200b]")


def read_bytes(path: Path, most: int = -1) -> bytes:
    """The file, or its first `most` bytes."""
    dependencies.note("input", path)
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise read_error(path, error) from error


def read_whole(path: Path, limit: limits.Limit) -> bytes:
    """A file over the limit is refused unread. A pipe or a device is read only so far."""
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


def read_text(path: Path, limit: limits.Limit) -> str:
    """With LF for every line end, also the CR CR LF of a file that was converted twice."""
    text = decode_text(read_whole(path, limit))
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decode_text(data: bytes) -> str:
    """Text in whichever encoding an editor saved it, without its byte-order mark."""
    if codec := utf16_codec(data):
        return data.decode(codec, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # what older Windows editors save


def utf16_codec(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start[:2].count(0) == 1:  # without a mark, if it starts with a Latin character
        return "utf-16-le" if start[0] else "utf-16-be"
    return None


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
