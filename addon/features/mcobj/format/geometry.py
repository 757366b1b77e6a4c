"""Streams pieces to an OBJ file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

from .... import _native
from ....core.arrays import F64, U8
from ....core.output import Bytes
from ....core.parallel import in_order
from ....core.report import Progress, Report, Steps
from .obj_groups import Piece

_CHUNK_LINES = 16384  # under a megabyte of text, which stays in the processor's cache
_BATCH_CORNERS = 12288  # small pieces share their calls into C, up to this size
_THREADED_CORNERS = 200_000  # from here on, UVs and normals are numbered side by side


def write_geometry(
    write: Callable[[Bytes], object],
    pieces: Iterable[Piece],
    to_file: F64,
    total_corners: int,
    report: Report,
) -> Steps[None]:
    chunks = _chunks(pieces, to_file, report)
    with closing(in_order(chunks)) as results:
        for text, corners_done in results:
            write(text)
            yield Progress(min(1.0, corners_done / max(1, total_corners)), "Writing geometry")


def _chunks(
    pieces: Iterable[Piece], to_file: F64, report: Report
) -> Iterator[Callable[[], tuple[U8, float]]]:
    before = [0, 0, 0]
    corners_done = 0
    for group, corners in _groups(pieces):
        batch = _native.obj_batch(
            tuple([(mesh.handle, matrix, name, slots) for mesh, matrix, name, slots in group]),
            to_file,
        )
        parts = [partial(_native.obj_index, batch, part) for part in range(2)]
        list(in_order(parts, is_small=corners < _THREADED_CORNERS))
        indexed = _native.obj_count(batch)
        lines = indexed.lines
        counts = indexed.positions, indexed.uvs, indexed.normals
        for first in range(0, lines, _CHUNK_LINES):
            yield partial(_chunk, batch, before, first, corners_done + corners * first / lines)
        before = [earlier + count for earlier, count in zip(before, counts, strict=True)]
        corners_done += corners
        report.count("objects", sum([heading != b"" for _, _, heading, _ in group]))
        report.count("vertices", indexed.positions)
        report.count("faces", indexed.faces)


def _chunk(
    batch: "_native.ObjBatch", before: list[int], first: int, done: float
) -> tuple[U8, float]:
    return _native.obj_text(batch, before, first, first + _CHUNK_LINES), done


def _groups(pieces: Iterable[Piece]) -> Iterator[tuple[list[Piece], int]]:
    group: list[Piece] = []
    corners = 0
    for piece in pieces:
        group.append(piece)
        corners += len(piece[0].corner_vertices)
        if corners >= _BATCH_CORNERS:
            yield group, corners
            group, corners = [], 0
    if group:
        yield group, corners
