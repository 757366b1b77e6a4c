"""Blender's own MikkTSpace tangents, which are the ones that normal maps were baked for."""

from dataclasses import replace

import bpy
import numpy as np

from ...core.arrays import F32
from ...snapshot import Mesh
from .. import arrays
from ..build.meshes import UV_MAP, fill_mesh


def read_tangents(data: bpy.types.Mesh, uv_map: str) -> F32:
    """Has Blender compute the tangents of a mesh that has only triangles and quads."""
    data.calc_tangents(uvmap=uv_map)
    try:
        corners = data.loops
        count = len(corners)
        tangents = np.empty((count, 4), np.float32)
        tangents[:, :3] = arrays.floats(corners, "tangent", 3 * count).reshape(-1, 3)
        tangents[:, 3] = arrays.floats(corners, "bitangent_sign", count)
    finally:
        data.free_tangents()
    # Faces without area may get NaN. Writers replace a tangent that has no direction.
    return (
        tangents
        if np.isfinite(tangents).all()
        else np.nan_to_num(tangents, nan=0, posinf=0, neginf=0)
    )


def with_tangents(meshes: list[Mesh]) -> list[Mesh]:
    """Adds tangents to meshes with n-gons or mixed UV maps, by way of a scratch mesh."""
    scratch = bpy.data.meshes.new("Meshport")
    try:
        return [_with_tangents(mesh, scratch) for mesh in meshes]
    finally:
        bpy.data.meshes.remove(scratch)


def _with_tangents(mesh: Mesh, scratch: bpy.types.Mesh) -> Mesh:
    # Quads stay whole: splitting them would turn their tangents by up to 25 degrees.
    simple, sources = mesh.without_ngons()
    scratch.clear_geometry()
    fill_mesh(scratch, simple)
    tangents = np.zeros((len(mesh.corner_vertices), 4), np.float32)
    tangents[sources] = read_tangents(scratch, UV_MAP)
    return replace(mesh, tangents=tangents)
