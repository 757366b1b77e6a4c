"""Reading the user's files, and saying in plain words why a file operation failed."""

import codecs
import errno
from pathlib import Path

from . import trace
from .report import Error, quoted


def read_bytes(path: Path, most: int = -1) -> bytes:
    """The file, or its first `most` bytes."""
    trace.note("input", path)
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise read_error(path, error) from error


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path))


def decode_text(data: bytes) -> str:
    """Text in whichever encoding an editor saved it, without its byte-order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if data[:2].count(0) == 1:  # UTF-16 without a mark, if it starts with a Latin character
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # what older Windows editors save


def is_utf16(start: bytes) -> bool:
    return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start[:2].count(0) == 1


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
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = "the folder is not writable, or another program holds the file open"
        return Error("CANNOT_WRITE", f"{start}: {cause}; close it or choose another folder")
    if isinstance(error, NotADirectoryError | FileExistsError):
        cause = "a file stands where a folder is needed"
        return Error("CANNOT_WRITE", f"{start}: {cause}; choose another path")
    return Error("CANNOT_WRITE", f"{start}: {error.strerror}; choose another path")
