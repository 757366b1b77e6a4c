"""Boxes around meshes and nodes."""

import numpy as np

from ....core.arrays import F64
from . import text
from .nodes import FileNode

_EMPTY = np.array([[np.inf] * 3, [-np.inf] * 3])
_BOX = b'{"Min": "%s", "Max": "%s"}'


def bounds_fields(
    nodes: list[FileNode], boxes: list[F64 | None], worlds: F64
) -> list[dict[str, object]]:
    """Returns each node's keys. `boxes` has the lowest and highest corner of its mesh, if any."""
    draws = [box is not None for box in boxes]
    own = np.array([_EMPTY if box is None else box for box in boxes])
    in_world = own.copy()
    in_world[draws] = transformed_boxes(own[draws], worlds[draws])
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parents
        if nodes[index].children:
            family = in_world[[index, *nodes[index].children]]
            in_world[index] = family[:, 0].min(axis=0), family[:, 1].max(axis=0)
    fields: list[dict[str, object]] = [{} for _ in nodes]
    for key, corners in ("MeshBounds", own), ("Bounds", in_world):
        filled = np.flatnonzero(corners[:, 0, 0] <= corners[:, 1, 0])
        rows = iter(text.vectors(corners[filled].reshape(-1, 3)))
        for index, low, high in zip(filled.tolist(), rows, rows, strict=True):
            fields[index][key] = _BOX % (low.encode(), high.encode())
    return fields


def transformed_boxes(boxes: F64, matrices: F64) -> F64:
    """Returns the box around each box of (2, 3), once its matrix has moved it."""
    reaches = matrices[:, None, :3, :3] * boxes[:, :, None, :]
    corners = np.stack([reaches.min(axis=1).sum(axis=2), reaches.max(axis=1).sum(axis=2)], axis=1)
    moved: F64 = corners + matrices[:, None, :3, 3]
    return moved
