"""Cuts an OBJ file into chunks of whole lines, which can be parsed in parallel."""

import re
from collections.abc import Iterator
from pathlib import Path

from ....core import dependencies, limits
from ....core.files import read_error
from ....core.report import Error, quoted

CHUNK_BYTES = 1 << 20
_MAX_LINE_BYTES = 16 << 20

# Up to the last line end with no backslash before it. A CR at the very end may be half of a CRLF.
_WHOLE_LINES = re.compile(rb".*(?:[^\\ \t\r]|\r(?!\n))[ \t]*+(?:\r?\n|\r(?=.))", re.DOTALL)
_SEARCHED_AGAIN = 64  # bytes of the block before, in which a line end may start


def line_chunks(path: Path) -> Iterator[tuple[bytes, float]]:
    """Yields each chunk, with the fraction of the file that has been read so far."""
    dependencies.note("input", path)
    try:
        size = max(1, path.stat().st_size)
        if size > limits.OBJ.size:
            raise limits.OBJ.refusal(path)
        with path.open("rb") as file:
            rest = b""
            while block := file.read(CHUNK_BYTES):
                data = rest + block
                whole = _WHOLE_LINES.match(data, max(0, len(rest) - _SEARCHED_AGAIN))
                end = whole.end() if whole else 0
                rest = data[end:]
                if len(rest) > _MAX_LINE_BYTES:
                    cure = "it is damaged, or no OBJ file"
                    raise Error("BAD_FILE", f"{quoted(path)} has a line of over 16 MiB; {cure}")
                yield without_no_break_spaces(data[:end]), min(1.0, file.tell() / size)
            yield without_no_break_spaces(rest), 1.0
    except OSError as error:
        raise read_error(path, error) from error


def without_no_break_spaces(data: bytes) -> bytes:
    """Turns no-break spaces into plain ones. Wide spaces stay, because Japanese names hold them."""
    for space in ("\u00a0".encode(), "\u202f".encode()):
        if space[-1] in data:  # one byte is found many times faster than two
            data = data.replace(space, b" ")
    return data
