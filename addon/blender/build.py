"""A snapshot as Blender's data: the way back."""

from typing import Any

import bpy

from ..arrays import F32
from ..model import Mesh

UV_MAP = "UVMap"


def fill_mesh(data: Any, mesh: Mesh) -> None:
    """Gives an empty Blender mesh the faces, first UV set and normals of `mesh`."""
    data.vertices.add(len(mesh.positions))
    data.loops.add(len(mesh.corner_vertices))
    data.polygons.add(mesh.face_count)
    if len(mesh.positions):
        data.attributes["position"].data.foreach_set("vector", mesh.positions.ravel())
    if not mesh.face_count:
        return
    data.attributes[".corner_vert"].data.foreach_set("value", mesh.corner_vertices)
    data.polygons.foreach_set("loop_start", mesh.face_starts[:-1])
    data.update(calc_edges=True)
    for uvs in mesh.uv_sets[:1]:
        layer = data.uv_layers.new(name=UV_MAP, do_init=False)
        layer.uv.foreach_set("vector", mesh.per_corner(uvs).ravel())
    if mesh.normals:
        _set_normals(data, mesh.per_corner(mesh.normals))


def _set_normals(data: Any, normals: F32) -> None:
    """From 4.5 on an attribute holds them, exactly and far faster."""
    if bpy.app.version >= (4, 5):
        attribute = data.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        attribute.data.foreach_set("vector", normals.ravel())
    else:
        data.normals_split_custom_set(normals)
