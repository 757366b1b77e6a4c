"""Faces that stand a hair above their true place in Blender, so that they render right.

A mesh records the distances in an attribute, by which a capture puts the faces back.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _native
from ..snapshot import Mesh
from . import arrays

LIFT = "meshport_lift"  # for each face, along its normal


def lifted(mesh: Mesh) -> Mesh:
    """Returns the mesh with its faces moved by `face_lifts`, on vertices of their own."""
    if mesh.face_lifts is None:
        return mesh
    apart = mesh.with_own_vertices(mesh.face_lifts != 0)
    return replace(apart, positions=_native.lift_faces(apart.handle, mesh.face_lifts))


def lowered(mesh: Mesh, attribute: Any) -> Mesh:
    """Returns a captured mesh with its faces put back by its LIFT attribute."""
    if attribute.domain != "FACE" or attribute.data_type != "FLOAT":
        return mesh
    lifts = arrays.floats(attribute.data, "value", mesh.face_count)
    return replace(mesh, positions=_native.lift_faces(mesh.handle, np.negative(lifts)))
