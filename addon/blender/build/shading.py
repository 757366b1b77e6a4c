"""Gives a Blender mesh its normals: by flat faces, sharp edges and, last, custom normals.

Custom normals go through Blender's setters, which encode each as two angles relative to the faces
around it, so that it turns with them. An attribute of vectors would be faster to write, but it
stays behind when the mesh is posed, edited or joined.
"""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ... import _native
from ...core.arrays import F32, U32
from ...snapshot import Domain, Mesh
from .geometry import Edges, add_attribute, add_geometry, find_edges

_CUSTOM = "custom_normal"


def add_shaded_geometry(data: bpy.types.Mesh, mesh: Mesh, edges: Edges) -> None:
    """Gives an empty Blender mesh the vertices, edges, faces and shading of `mesh`."""
    if mesh.normals and mesh.face_count:
        _add_with_normals(data, mesh, edges)
        return
    add_geometry(data, mesh, edges)
    if mesh.face_smoothing is not None:
        add_attribute(data, "sharp_face", "BOOLEAN", "FACE", mesh.face_smoothing == 0)
    elif mesh.face_count and not mesh.smooth:
        _shade_flat(data)


def replace_normals(data: Any, corner_normals: F32) -> None:
    """Gives a finished mesh other custom normals."""
    if (earlier := data.attributes.get(_CUSTOM)) is not None:
        data.attributes.remove(earlier)
    data.normals_split_custom_set(_tuples(corner_normals))


def _add_with_normals(data: Any, mesh: Mesh, edges: Edges) -> None:
    shading = _native.find_shading(mesh.handle, edges.of_corners, len(edges.vertices))
    sharp, normals = shading.sharp_edges, shading.custom_normals
    angles = None
    if normals is not None and shading.domain == Domain.CORNER:
        faces = np.flatnonzero(shading.in_patch).astype(np.uint32)
        if len(faces) < mesh.face_count / 2:
            angles = _encode_on_patch(data, mesh, edges, faces, sharp, normals)
    add_geometry(data, mesh, edges)
    if shading.is_flat:
        _shade_flat(data)
    elif sharp.any():
        add_attribute(data, "sharp_edge", "BOOLEAN", "EDGE", sharp)
    if angles is not None:
        add_attribute(data, _CUSTOM, "INT16_2D", "CORNER", angles)
    elif normals is not None and shading.domain == Domain.POINT:
        data.normals_split_custom_set_from_vertices(_tuples(normals[: len(mesh.positions)]))
    elif normals is not None:
        data.normals_split_custom_set(_tuples(normals[: len(mesh.corner_vertices)]))


def _encode_on_patch(
    data: Any, mesh: Mesh, edges: Edges, faces: U32, sharp: NDArray[np.bool_], normals: F32
) -> NDArray[np.int16] | None:
    """Has Blender encode the custom normals on a mesh of only the faces around them.

    Returns two angles for each corner of the whole mesh, or None in a Blender that does not show
    them, such as 4.2. The setter is slow, and a Minecraft world needs it for few of its faces.
    `data` holds the patch meanwhile. Edges that the setter makes sharp are marked in `sharp`.
    """
    patch = replace(mesh, normals=None, uv_sets=(), color_sets=()).take_faces(faces)
    corners = _native.take_faces(mesh.handle, faces).source_corners
    patch_edges = find_edges(patch)
    edge_sources = np.empty(len(patch_edges.vertices), np.int32)
    edge_sources[patch_edges.of_corners] = edges.of_corners[corners]
    patch_sharp = sharp[edge_sources]

    add_geometry(data, patch, patch_edges)
    add_attribute(data, "sharp_edge", "BOOLEAN", "EDGE", patch_sharp)
    data.normals_split_custom_set(_tuples(normals[corners]))
    angles = None
    if (stored := data.attributes.get(_CUSTOM)) is not None:
        patch_angles = np.empty((len(corners), 2), np.int16)
        stored.data.foreach_get("value", patch_angles.ravel())
        angles = np.zeros((len(mesh.corner_vertices), 2), np.int16)  # zeros change no normal
        angles[corners] = patch_angles
    if (marked := data.attributes.get("sharp_edge")) is not None:
        marked.data.foreach_get("value", patch_sharp)
        sharp[edge_sources] = patch_sharp
    data.clear_geometry()
    return angles


def _shade_flat(data: bpy.types.Mesh) -> None:
    """Does what data.shade_flat() does, without its loop in Python."""
    add_attribute(data, "sharp_face", "BOOLEAN", "FACE", np.ones(len(data.polygons), bool))


def _tuples(normals: F32) -> list[tuple[float, float, float]]:
    """Returns the rows as tuples, which Blender's setters read far faster than array rows."""
    numbers = iter(normals.ravel().data)
    return list(zip(numbers, numbers, numbers, strict=True))
