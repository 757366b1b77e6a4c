"""Copies arrays out of Blender.

foreach_get is a plain copy only with the right source and the exact dtype, signedness included.
Any other pairing works too, silently and a hundred times slower, so all pairings are here.
"""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh

from ..core.arrays import F32, F64, I32, U32

_SNAP = 1e-6  # float32 noise in a matrix entry, such as the cosine of 90 degrees

# Looking a method up on one of Blender's objects takes longer than calling it.
fetch: Callable[[Any, str, Any], None] = bpy.types.bpy_prop_collection.foreach_get
address: Callable[[Any], int] = bpy.types.bpy_struct.as_pointer


def floats(collection: Any, name: str, count: int) -> F32:
    values = np.empty(count, np.float32)
    fetch(collection, name, values)
    return values


def integers(attribute: Any, count: int) -> I32:
    values = np.empty(count, np.int32)
    attribute.data.foreach_get("value", values)
    return values


def switches(attribute: Any, count: int) -> "np.typing.NDArray[np.bool_]":
    values = np.empty(count, np.bool_)
    attribute.data.foreach_get("value", values)
    return values


def triangle_corners(mesh: Mesh) -> U32:
    triangles = mesh.loop_triangles
    corners = np.empty(3 * len(triangles), np.uint32)
    triangles.foreach_get("loops", corners)
    return corners.reshape(-1, 3)


def matrices(collection: Any, name: str) -> F64:
    columns_first = floats(collection, name, 16 * len(collection)).reshape(-1, 4, 4)
    return np.ascontiguousarray(columns_first.transpose(0, 2, 1), np.float64)


def instance_matrices(depsgraph: Depsgraph, count: int, *, has_instances: bool) -> F64:
    """Returns the world matrix of each item of `depsgraph.object_instances`."""
    items: Any = depsgraph.object_instances
    columns_first = np.empty((count, 16), np.float32)
    if has_instances:  # fetching all at once would never free Blender's list of them
        for row, item in zip(columns_first, items, strict=True):
            item.path_resolve("matrix_world", False).foreach_get(row)
    else:
        fetch(items, "matrix_world", columns_first.ravel())
    return snapped(columns_first.reshape(count, 4, 4).transpose(0, 2, 1))


def snapped(matrices: Any) -> F64:
    """Returns the matrices as doubles, with entries that are nearly 0 or 1 made exact.

    Without this a quarter turn makes 11 into 10.999999.
    """
    result = np.array(matrices, dtype=np.float64, order="C")
    basis = result[..., :3, :3]
    size = np.abs(basis)
    basis[size < _SNAP * size.max(axis=-2, keepdims=True)] = 0.0
    nearly_one = np.abs(size - 1) < _SNAP
    basis[nearly_one] = np.sign(basis[nearly_one])
    return result
