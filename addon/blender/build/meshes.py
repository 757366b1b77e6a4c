"""Builds Blender meshes from a snapshot's arrays."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.arrays import F32
from ...snapshot import Attribute, Domain, Mesh
from ..lifts import LIFT, lifted
from .geometry import Edges, add_attribute, find_edges
from .shading import add_shaded_geometry

UV_MAP = "UVMap"


def fill_mesh(data: bpy.types.Mesh, mesh: Mesh, edges: Edges | None = None) -> None:
    """Gives an empty Blender mesh the shape of `mesh`, its first UV set, and its named layers."""
    if mesh.face_lifts is not None:
        mesh, edges = lifted(mesh), None
    add_shaded_geometry(data, mesh, edges or find_edges(mesh))
    if not mesh.face_count:
        return
    if mesh.face_slots is not None:
        add_attribute(data, "material_index", "INT", "FACE", mesh.face_slots)
    if mesh.face_lifts is not None:
        add_attribute(data, LIFT, "FLOAT", "FACE", mesh.face_lifts)
    for name, uvs in zip(mesh.uv_names or (UV_MAP,), mesh.uv_sets, strict=False):
        layer = data.uv_layers.new(name=name, do_init=False)
        layer.uv.foreach_set("vector", mesh.per_corner(uvs).ravel())
    for name, colors in zip(mesh.color_names, mesh.color_sets, strict=False):
        add_attribute(data, name, "FLOAT_COLOR", *_by_vertex_or_corner(mesh, colors))
    if mesh.main_uv_name in mesh.uv_names:
        data.uv_layers[mesh.main_uv_name].active_render = True
    if mesh.color_names:
        layers = data.color_attributes
        layers.default_color_name = layers.active_color_name = mesh.color_names[0]


def _by_vertex_or_corner(mesh: Mesh, attribute: Attribute) -> tuple[str, F32]:
    if attribute.domain == Domain.POINT:
        return "POINT", attribute.values
    return "CORNER", mesh.per_corner(attribute)


def add_weights(obj: bpy.types.Object, mesh: Mesh, bone_names: Sequence[str]) -> None:
    """Adds vertex groups, with one call into Blender for each distinct weight."""
    if mesh.bones is None or mesh.weights is None:
        return
    if mesh.face_lifts is not None:  # as it was built, with more vertices
        add_weights(obj, replace(lifted(mesh), face_lifts=None), bone_names)
        return
    for bone in sorted(set(mesh.bones[mesh.weights > 0].tolist())):
        name = bone_names[bone]
        group = obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name)
        weights = np.where(mesh.bones == bone, mesh.weights, 0).sum(axis=1)
        for weight in set(weights.tolist()) - {0}:
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
