"""Parts the faces of an item that overlap in one plane, which would render black."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..... import _native
from ..model import Part

_STEP = 2.0**-11  # metres, or 1/128 pixel; a power of two is taken away again without rounding
_CELL = 1 / 8  # metres; faces are compared with those that reach the same cell


def with_overlaps_parted(parts: Sequence[Part]) -> list[Part]:
    """Gives the meshes their `face_lifts`. As in the game, the later face is on top."""
    alike = [np.zeros(len(part.materials), np.int32) for part in parts]
    meshes = tuple((part.mesh.handle, same, same) for part, same in zip(parts, alike, strict=True))
    levels, _ = _native.find_overlaps(meshes, _CELL, _STEP / 4)
    ends = np.cumsum([part.mesh.face_count for part in parts])
    return [
        part._replace(mesh=replace(part.mesh, face_lifts=own * np.float32(_STEP)))
        if own.any()
        else part
        for part, own in zip(parts, np.split(levels, ends[:-1]), strict=True)
    ]
