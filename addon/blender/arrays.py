"""Copies arrays out of Blender.

foreach_get is a plain copy only with the right source and the exact dtype, signedness included.
Any other pairing works too, silently and a hundred times slower, so all pairings are here.
"""

from typing import Any

import numpy as np
from bpy.types import Depsgraph, Mesh

from ..arrays import F32, F64, I32, U32

_SNAP = 1e-6  # float32 noise in a matrix entry, such as the cosine of 90 degrees


def floats(collection: Any, name: str, rows: int, columns: int) -> F32:
    values = np.empty(rows * columns, np.float32)
    collection.foreach_get(name, values)
    return values.reshape(rows, columns)


def integers(attribute: Any, count: int) -> I32:
    values = np.empty(count, np.int32)
    attribute.data.foreach_get("value", values)
    return values


def switches(attribute: Any, count: int) -> "np.typing.NDArray[np.bool_]":
    values = np.empty(count, np.bool_)
    attribute.data.foreach_get("value", values)
    return values


def face_starts(polygons: Any, face_count: int, corner_count: int) -> U32:
    starts = np.empty(face_count + 1, np.uint32)
    polygons.foreach_get("loop_start", starts[:face_count])
    starts[face_count] = corner_count
    return starts


def triangle_corners(mesh: Mesh) -> U32:
    triangles = mesh.loop_triangles
    corners = np.empty(3 * len(triangles), np.uint32)
    triangles.foreach_get("loops", corners)
    return corners.reshape(-1, 3)


def instance_matrices(depsgraph: Depsgraph, count: int) -> F64:
    """The world matrix of each of `object_instances`, 30 times as fast as one by one."""
    columns_first = floats(depsgraph.object_instances, "matrix_world", count, 16)
    return snapped(columns_first.reshape(count, 4, 4).transpose(0, 2, 1))


def snapped(matrices: Any) -> F64:
    """Matrices in double, with entries that are nearly 0 or 1 made exact.

    Without this a quarter turn makes 11 into 10.999999.
    """
    result = np.array(matrices, dtype=np.float64, order="C")
    basis = result[..., :3, :3]
    size = np.abs(basis)
    basis[size < _SNAP * size.max(axis=-2, keepdims=True)] = 0.0
    nearly_one = np.abs(size - 1) < _SNAP
    basis[nearly_one] = np.sign(basis[nearly_one])
    return result
