"""Reads any attribute of a mesh as a shader sees it: as four numbers."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import F32, I32, U32
from ...snapshot import Attribute, Domain
from .. import arrays

# For each type of attribute: the field of its items, the field's type, and its width.
_FIELDS: dict[str, tuple[str, type, int]] = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}


class Corners(NamedTuple):
    """The corners of a mesh that is still being read."""

    vertices: I32
    starts: U32  # each face's first corner, then the number of corners

    def spread(self, attribute: Attribute) -> F32:
        """Returns an attribute's value at each corner."""
        if attribute.domain == Domain.POINT:
            return attribute.values.take(self.vertices, axis=0, mode="clip")
        if attribute.domain == Domain.FACE:
            return np.repeat(attribute.values, np.diff(self.starts), axis=0)
        return attribute.values


def read_attribute(data: bpy.types.Mesh, name: str) -> Attribute | None:
    """Returns RGBA for each element, or None if the mesh has no such attribute.

    A number fills red, green and blue. No name stands for the default colour layer.
    """
    attribute: Any = data.attributes.get(name or data.color_attributes.default_color_name)
    if attribute is None or attribute.data_type not in _FIELDS:
        return None
    field, kind, width = _FIELDS[attribute.data_type]
    own: Any = np.empty((len(attribute.data), width), kind)
    attribute.data.foreach_get(field, own.ravel())
    values = np.tile(np.array([0, 0, 0, 1], np.float32), (len(own), 1))
    values[:, : 3 if width == 1 else width] = np.nan_to_num(own, posinf=0, neginf=0)
    if attribute.domain != "EDGE":
        return Attribute(values, Domain[attribute.domain])
    ends = arrays.integers(data.attributes[".edge_verts"], 2 * len(values))
    sums = np.zeros((len(data.vertices), 4), np.float32)
    np.add.at(sums, ends, values.repeat(2, axis=0))
    counts = np.bincount(ends, minlength=len(sums)).clip(min=1).astype(np.float32)
    return Attribute(sums / counts[:, None], Domain.POINT)
