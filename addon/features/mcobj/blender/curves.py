"""Builds an OBJ file's B-splines as NURBS curves."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....core.arrays import F32, F64
from ..format.obj_curves import Curve

_MAX_ORDER = 64


def build_curve(curve: Curve, positions: F32, matrix: F64, collection: Collection) -> Object:
    """Adds a curve's object. `positions` are those of all of the file's vertices."""
    degree = min(max(curve.degree, 1), _MAX_ORDER - 1)
    vertices, knots = curve.vertices, curve.knots
    is_closed = len(vertices) > 2 * degree and vertices[:degree] == vertices[-degree:]
    reaches_ends = len(set(knots[: degree + 1])) == len(set(knots[-degree - 1 :])) == 1
    if is_closed and not reaches_ends:
        vertices = vertices[:-degree]

    data: Any = bpy.data.curves.new(curve.name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("NURBS")
    spline.points.add(len(vertices) - 1)
    weighted = np.column_stack([positions[vertices], np.ones(len(vertices), np.float32)])
    spline.points.foreach_set("co", weighted.ravel())
    spline.order_u = degree + 1
    spline.use_endpoint_u = reaches_ends
    spline.use_cyclic_u = is_closed and not reaches_ends
    obj = bpy.data.objects.new(curve.name, data)
    obj.matrix_basis = Matrix(matrix.tolist())
    collection.objects.link(obj)
    return obj
