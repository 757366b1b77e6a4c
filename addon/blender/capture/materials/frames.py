"""Finds which frame an image node shows, of a flipbook or of an image sequence."""

from typing import Any

import bpy

from ..images import Cell
from .expression import Operation, Value


def sequence_number(node: Any, frame: int | None) -> int | None:
    """Returns the number of the file that the node shows on a frame, by default the current one.

    Returns None if it shows no sequence.
    """
    if node.image.source != "SEQUENCE" or node.image.packed_file:
        return None
    user = node.image_user
    length: int = user.frame_duration
    if not length:
        return 0
    frame = bpy.context.scene.frame_current if frame is None else frame
    place: int = frame - user.frame_start + 1
    place = (place - 1) % length + 1 if user.use_cyclic else min(max(place, 0), length)
    return max(place + int(user.frame_offset), 0)


def held_on(number: int) -> dict[str, object]:
    """Returns the settings of an image user that shows this file on every frame."""
    return {"frame_duration": 1, "frame_start": 1, "use_cyclic": True, "frame_offset": number - 1}


def flipbook_cell(node: Any, vector: Value | None) -> tuple[Cell, Value] | None:
    """Tells whether the node's `vector` repeats one cell of a grid. Returns that, and its UVs."""
    if not (isinstance(vector, Operation) and _does(vector, "MULTIPLY_ADD")):
        return None
    repeated, scale, corner = vector.inputs.values()
    if not (isinstance(repeated, Operation) and _does(repeated, "FRACTION")):
        return None
    if isinstance(scale, Operation) or isinstance(corner, Operation) or min(scale[:2]) <= 0:
        return None
    if (node.interpolation, node.projection) != ("Closest", "FLAT"):
        return None
    exact = 1 / scale[0], 1 / scale[1], corner[0] / scale[0], corner[1] / scale[1]
    cell = Cell(*map(round, exact))
    is_whole = all(abs(a - b) < 0.005 for a, b in zip(exact, cell, strict=True))
    if not (is_whole and 0 <= cell.column < cell.columns and 0 <= cell.row < cell.rows):
        return None
    if node.image.source not in ("FILE", "GENERATED"):
        return None
    width, height = node.image.size
    if width % cell.columns or height % cell.rows:
        return None
    return cell, repeated.inputs["Vector"]


def _does(operation: Operation, name: str) -> bool:
    return operation.kind == "VectorMath" and operation.settings["operation"] == name
