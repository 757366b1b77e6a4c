"""Writes and checks .uv files, which hold a mesh's UV sets after the first."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .... import _native
from ....core.arrays import U8
from ....snapshot import Attribute, Mesh
from .audit import Audit

_CHUNK_LINES = 16384


def uv_chunks(mesh: Mesh, uv_set: Attribute, *, is_reversed: bool) -> Iterator[U8]:
    """Yields a .uv file's text: a line for each triangle of the .mesh, with its corners' UVs."""
    assert mesh.triangles is not None
    uvs, triangles = mesh.per_corner(uv_set), mesh.triangles[:, :: -1 if is_reversed else 1]
    for first in range(0, len(triangles), _CHUNK_LINES):
        corners = triangles[first : first + _CHUNK_LINES].ravel()
        yield _native.float_lines(uvs.take(corners, axis=0).reshape(-1, 6))


def check_uv_file(audit: Audit, path: Path, triangles: int) -> None:
    data = audit.read(path)
    if data is None:
        return
    try:
        rows = np.loadtxt(io.BytesIO(data.strip() or b"0"), np.float32, comments=None, ndmin=2)
    except ValueError:
        rows = np.empty((0, 0), np.float32)
    if rows.shape != (triangles, 6) or not np.isfinite(rows).all():
        audit.fault(path, f"must have 6 finite numbers for each of its {triangles:,} triangles")
