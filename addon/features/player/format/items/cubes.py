"""What the cubes of Blockbench and of the Java game have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import F64
from ..document import JsonValue
from ..space import TO_BLENDER, about, rotation
from .builder import ElementMesh
from .textures import ItemTexture

SIDES = _native.BOX_SIDES


class Face(NamedTuple):
    rect: Sequence[float]
    turns: int
    sheet: ItemTexture | None


_NO_FACE = Face((0, 0, 0, 0), -1, None)


def quarter_turns(face: JsonValue) -> int:
    degrees = face.get("rotation").number(0)
    if degrees % 90:
        raise face.get("rotation").error("must be a multiple of 90")
    return int(degrees // 90) % 4


def uv_size(sheet: ItemTexture | None) -> tuple[float, float]:
    return sheet.uv_size if sheet else (16.0, 16.0)


def cube_rotation(origin: Sequence[float], angles: Sequence[float], rescale: bool) -> F64:
    """Returns a cube's rotation.

    As in the game, `rescale` stretches each edge until its longest extent is what it was unrotated.
    """
    if not any(angles):
        return np.eye(4)
    turn = rotation(angles)
    return about(origin, turn / np.abs(turn).max(axis=0) if rescale else turn)


def cube_mesh(
    box: F64, faces: Sequence[Face | None], matrix: F64, growth: float = 0
) -> ElementMesh:
    rects, turns, sheets = zip(*(face or _NO_FACE for face in faces), strict=True)
    cube = _native.item_cube(
        box,
        growth,
        np.array(rects, np.float64),
        np.array([uv_size(sheet) for sheet in sheets], np.float64),
        np.array(turns, np.int32),
        TO_BLENDER @ matrix,
    )
    used = [sheets[side] for side in cube.sides.tolist()]
    is_outline = cube.one_sided and bool(np.prod(box[1] - box[0]) < 0)
    return ElementMesh(cube.geometry, [4] * len(used), used, cube.one_sided, is_outline)
