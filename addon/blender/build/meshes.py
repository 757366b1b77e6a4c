"""Meshes, from arrays."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ... import _native
from ...arrays import F32
from ...model import Attribute, Domain, Mesh

UV_MAP = "UVMap"


def fill_mesh(data: Any, mesh: Mesh) -> None:
    """Gives an empty Blender mesh the shape of `mesh`, its first UV set, and its named layers."""
    _add_topology(data, mesh)
    if not mesh.face_count:
        return
    if mesh.face_slots is not None:
        _add_attribute(data, "material_index", "INT", "FACE", mesh.face_slots)
    for name, uvs in zip(mesh.uv_names or (UV_MAP,), mesh.uv_sets, strict=False):
        layer = data.uv_layers.new(name=name, do_init=False)
        layer.uv.foreach_set("vector", mesh.per_corner(uvs).ravel())
    for name, colors in zip(mesh.color_names, mesh.color_sets, strict=False):
        _add_attribute(data, name, "FLOAT_COLOR", *_by_vertex_or_corner(mesh, colors))
    if mesh.main_uv_name in mesh.uv_names:
        data.uv_layers[mesh.main_uv_name].active_render = True
    if mesh.color_names:
        layers = data.color_attributes
        layers.default_color_name = layers.active_color_name = mesh.color_names[0]
    if mesh.normals:
        _set_normals(data, *_by_vertex_or_corner(mesh, mesh.normals))
    elif mesh.face_smoothing is not None:
        _add_attribute(data, "sharp_face", "BOOLEAN", "FACE", mesh.face_smoothing == 0)
    elif not mesh.smooth:  # shade_flat() loops in Python
        _add_attribute(data, "sharp_face", "BOOLEAN", "FACE", np.ones(mesh.face_count, bool))


def _add_topology(data: Any, mesh: Mesh) -> None:
    data.vertices.add(len(mesh.positions))
    data.loops.add(len(mesh.corner_vertices))
    data.polygons.add(mesh.face_count)
    if len(mesh.positions):
        data.attributes["position"].data.foreach_set("vector", mesh.positions.ravel())
    edge_count, edges, side_edges = _native.find_edges(mesh.handle)
    if edge_count:
        data.edges.add(edge_count)
        data.attributes[".edge_verts"].data.foreach_set("value", edges[:edge_count].ravel())
    if mesh.face_count:
        corner_edges = side_edges[: len(mesh.corner_vertices)]
        data.attributes[".corner_vert"].data.foreach_set("value", mesh.corner_vertices)
        data.attributes[".corner_edge"].data.foreach_set("value", corner_edges)
        data.polygons.foreach_set("loop_start", mesh.face_starts[:-1])
    data.update()


def _add_attribute(data: Any, name: str, kind: str, domain: str, values: NDArray[Any]) -> None:
    field = {"FLOAT_COLOR": "color", "FLOAT_VECTOR": "vector"}.get(kind, "value")
    data.attributes.new(name, kind, domain).data.foreach_set(field, values.ravel())


def _by_vertex_or_corner(mesh: Mesh, attribute: Attribute) -> tuple[str, F32]:
    if attribute.domain == Domain.POINT:
        return "POINT", attribute.values
    return "CORNER", mesh.per_corner(attribute)


def replace_normals(data: Any, corner_normals: F32) -> None:
    if (earlier := data.attributes.get("custom_normal")) is not None:
        data.attributes.remove(earlier)
    _set_normals(data, "CORNER", corner_normals)


def _set_normals(data: Any, domain: str, normals: F32) -> None:
    """From 4.5 on an attribute holds them, exactly and far faster."""
    if bpy.app.version >= (4, 5):
        _add_attribute(data, "custom_normal", "FLOAT_VECTOR", domain, normals)
    elif domain == "POINT":
        data.normals_split_custom_set_from_vertices(normals)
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
