"""Meshes, from arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...arrays import F32
from ...model import Mesh

UV_MAP = "UVMap"


def fill_mesh(data: Any, mesh: Mesh) -> None:
    """Gives an empty Blender mesh the faces of `mesh`, its first UV set, and its named layers."""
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
    if mesh.face_slots is not None:
        data.attributes.new("material_index", "INT", "FACE").data.foreach_set(
            "value", mesh.face_slots
        )
    for name, uvs in zip(mesh.uv_names or (UV_MAP,), mesh.uv_sets, strict=False):
        layer = data.uv_layers.new(name=name, do_init=False)
        layer.uv.foreach_set("vector", mesh.per_corner(uvs).ravel())
    for name, colors in zip(mesh.color_names, mesh.color_sets, strict=False):
        layer = data.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", mesh.per_corner(colors).ravel())
    if mesh.main_uv_name in mesh.uv_names:
        data.uv_layers[mesh.main_uv_name].active_render = True
    if mesh.color_names:
        layers = data.color_attributes
        layers.default_color_name = layers.active_color_name = mesh.color_names[0]
    if mesh.normals:
        _set_normals(data, mesh.per_corner(mesh.normals))
    elif not mesh.smooth:
        data.shade_flat()


def _set_normals(data: Any, normals: F32) -> None:
    """From 4.5 on an attribute holds them, exactly and far faster."""
    if bpy.app.version >= (4, 5):
        attribute = data.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        attribute.data.foreach_set("vector", normals.ravel())
    else:
        data.normals_split_custom_set(normals)


def add_weights(obj: Any, mesh: Mesh, bone_names: Sequence[str]) -> None:
    """Blender takes one weight a call, for any number of vertices."""
    if mesh.bones is None or mesh.weights is None:
        return
    for bone in sorted(set(mesh.bones[mesh.weights > 0].tolist())):
        name = bone_names[bone]
        group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
        weights = np.where(mesh.bones == bone, mesh.weights, 0).sum(axis=1)
        for weight in set(weights.tolist()) - {0}:
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
