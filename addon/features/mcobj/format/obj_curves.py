"""Reads the B-spline curves of an OBJ file, in a second pass that few files need."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....core.files import decode_text
from ....core.names import valid_text
from .obj_lines import line_chunks

_CURVE = re.compile(rb"[\r\n][ \t]*curv[ \t]")
_CONTINUATION = re.compile(rb"\\[ \t]*(?:\r\n|\r|\n)")
_WORDS = (b"cstype", b"deg", b"curv", b"parm", b"end")


class Curve(NamedTuple):
    name: str
    degree: int
    vertices: list[int]  # its control points, among all of the file's vertices
    knots: list[float]


def read_curves(path: Path) -> tuple[list[Curve], int]:
    """Returns the sound B-spline curves, and the number of lines that describe them."""
    if not any(_CURVE.search(b"\n" + lines) for lines, _ in line_chunks(path)):
        return [], 0
    curves: list[Curve] = []
    name, degree, is_spline, is_open = valid_text(path.stem), 3, False, False
    vertex_count = line_count = 0
    for word, *rest in _statements(path):
        vertex_count += word == b"v"
        if word in (b"o", b"g") and rest:
            name = valid_text(decode_text(b" ".join(rest).replace(b"\0", b"")))
        elif word == b"cstype":
            is_spline = b"bspline" in rest
        if word not in _WORDS or not is_spline:
            continue
        with suppress(ValueError, IndexError):  # the line then counts as skipped
            if word == b"deg":
                degree = int(rest[0])
            elif word == b"curv":
                is_open = False
                curves.append(Curve(name, degree, _vertices(rest[2:], vertex_count), []))
                is_open = True
            elif word == b"parm" and is_open:
                curves[-1].knots[:] = map(float, rest[1:])
            elif word == b"end":
                is_open = False
            line_count += 1
    return curves, line_count


def _statements(path: Path) -> Iterator[list[bytes]]:
    for lines, _ in line_chunks(path):
        joined = _CONTINUATION.sub(b" ", lines.removeprefix("\ufeff".encode()))
        yield from filter(None, (line.partition(b"#")[0].split() for line in joined.splitlines()))


def _vertices(words: list[bytes], count: int) -> list[int]:
    indices = [index - 1 if index >= 0 else index + count for index in map(int, words)]
    if len(indices) < 2 or min(indices) < 0 or max(indices) >= count:
        raise ValueError
    return indices
