"""Cuts an OBJ file into chunks of whole lines, which can be parsed apart."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...files import decode_text, is_utf16, read_bytes, read_error
from ...report import Error, quoted

CHUNK_BYTES = 1 << 20
_LONGEST_LINE = 16 << 20


def line_chunks(path: Path) -> Iterator[tuple[bytes, float]]:
    """Each with the share of the file that has been read."""
    try:
        with _open(path) as file:
            size = max(1, file.seek(0, io.SEEK_END))
            file.seek(0)
            rest = b""
            while block := file.read(CHUNK_BYTES):
                data = rest + block
                end = _last_line_end(data)
                rest = data[end:]
                if len(rest) > _LONGEST_LINE:
                    cure = "it is damaged, or no OBJ file"
                    raise Error("BAD_FILE", f"{quoted(path)} has a line of over 16 MiB; {cure}")
                yield data[:end], min(1.0, file.tell() / size)
            yield rest, 1.0
    except OSError as error:
        raise read_error(path, error) from error


def _open(path: Path) -> BinaryIO:
    if is_utf16(read_bytes(path, 2)):
        return io.BytesIO(decode_text(read_bytes(path)).encode())
    return path.open("rb")


def _last_line_end(data: bytes) -> int:
    """Just after it, or 0. A CR at the very end may be half of a CRLF."""
    mark = b"\n" if b"\n" in data else b"\r"
    end = data.rfind(mark, 0, len(data) - (mark == b"\r"))
    while end >= 0:
        start = data.rfind(mark, 0, end)
        if not data[start + 1 : end].rstrip(b" \t\r").endswith(b"\\"):
            break
        end = start
    return end + 1
