"""Reads one evaluated mesh into the snapshot.

Scenes with thousands of small objects spend their time here, on calls into Blender of about a
microsecond each. So each collection is fetched once, and nothing is asked twice.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from .. import _native
from ..arrays import I32, U32
from ..model import Attribute, Domain, Mesh
from . import arrays
from .needs import Needs

_FEW_CORNERS = 512  # up to here, counting the edges is quicker than fetching them
_NORMALS = {
    "POINT": ("vertex_normals", Domain.POINT),
    "FACE": ("polygon_normals", Domain.FACE),
    "CORNER": ("corner_normals", Domain.CORNER),
}


class SlotLayers(NamedTuple):
    """The layers that a slot's material names. Empty leaves the choice to the mesh."""

    uv_map: str = ""
    color: str = ""


def read_mesh(data: bpy.types.Mesh, name: str, slots: tuple[SlotLayers, ...], needs: Needs) -> Mesh:
    mesh = _read_faces(data, name, slots, needs)
    if not needs.loose_edges:
        return mesh
    edge_count, corner_count = len(data.edges), len(mesh.corner_vertices)
    if corner_count < _FEW_CORNERS and _native.count_edges(mesh.handle) == edge_count:
        return mesh
    loose_edges = _loose_edges(data.attributes, edge_count, corner_count)
    return mesh if loose_edges is None else replace(mesh, loose_edges=loose_edges)


def _read_faces(
    data: bpy.types.Mesh, name: str, slots: tuple[SlotLayers, ...], needs: Needs
) -> Mesh:
    attributes: Any = data.attributes
    polygons = data.polygons
    vertex_count, face_count, corner_count = len(data.vertices), len(polygons), len(data.loops)
    if vertex_count:
        positions = arrays.floats(attributes["position"].data, "vector", vertex_count, 3)
    else:
        positions = np.empty((0, 3), np.float32)
    starts = arrays.face_starts(polygons, face_count, corner_count)
    if not face_count:
        return Mesh(name, positions, np.empty(0, np.int32), starts)

    corner_vertices = arrays.integers(attributes[".corner_vert"], corner_count)
    face_slots = _face_slots(attributes, face_count, len(slots)) if len(slots) > 1 else None
    # Blender follows these indices unchecked to work out normals and triangles.
    if not _native.all_below(corner_vertices, vertex_count):
        return Mesh(name, positions, corner_vertices, starts)  # raises the error

    shading = data.normals_domain
    normals = None
    if needs.normals:
        source, domain = _NORMALS[shading]
        count = (vertex_count, face_count, corner_count)[domain]
        normals = Attribute(arrays.floats(getattr(data, source), "vector", count, 3), domain)
    return Mesh(
        name,
        positions,
        corner_vertices,
        starts,
        face_slots,
        None if shading == "FACE" else _face_smoothing(data, face_count, shading, needs),
        shading != "FACE",
        arrays.triangle_corners(data) if needs.triangles else None,
        None,
        normals,
        _uv_sets(data, slots, face_slots, starts, corner_count) if needs.uvs else (),
        _color_sets(data, slots) if needs.colors else (),
    )


def _face_slots(attributes: Any, face_count: int, slot_count: int) -> I32 | None:
    attribute = attributes.get("material_index")
    if attribute is None or attribute.domain != "FACE" or attribute.data_type != "INT":
        return None
    slots = arrays.integers(attribute, face_count)
    np.clip(slots, 0, slot_count - 1, out=slots)  # Blender stores any number, and draws it so
    return slots


def _loose_edges(attributes: Any, edge_count: int, corner_count: int) -> I32 | None:
    corner_edges = np.empty(0, np.int32)
    if corner_count:
        corner_edges = arrays.integers(attributes[".corner_edge"], corner_count)
    loose = _native.find_loose_edges(corner_edges, edge_count)
    if not len(loose):
        return None
    return arrays.integers(attributes[".edge_verts"], 2 * edge_count).reshape(-1, 2)[loose]


def _face_smoothing(
    data: bpy.types.Mesh, face_count: int, shading: str, needs: Needs
) -> I32 | None:
    if needs.smoothing == "none" or (needs.smoothing == "switch" and shading == "POINT"):
        return None
    sharp = data.attributes.get("sharp_face")
    flat = None if sharp is None else arrays.switches(sharp, face_count)
    if needs.smoothing == "switch":
        return None if flat is None else (~flat).astype(np.int32)
    found: Any = data.calc_smooth_groups(use_bitflags=needs.smoothing == "bitflags")
    groups = np.array(found[0], np.int32)
    if flat is not None:
        groups[flat] = 0
    return groups


def _uv_sets(
    data: bpy.types.Mesh,
    slots: tuple[SlotLayers, ...],
    face_slots: I32 | None,
    starts: U32,
    corners: int,
) -> tuple[Attribute, ...]:
    """One set, in which each face has the UV map that its material uses."""
    layers: Any = data.uv_layers
    count = len(layers)
    if not count:
        return ()
    if count == 1:
        return (Attribute(arrays.floats(layers[0].uv, "vector", corners, 2), Domain.CORNER),)
    usual = next((layer.name for layer in layers if layer.active_render), layers[0].name)
    names = [slot.uv_map if slot.uv_map in layers else usual for slot in slots]
    uvs = arrays.floats(layers[names[0]].uv, "vector", corners, 2)
    if face_slots is not None:
        for name in set(names) - {names[0]}:
            uses_it = np.array([other == name for other in names])[face_slots]
            chosen = np.repeat(uses_it, np.diff(starts))
            uvs[chosen] = arrays.floats(layers[name].uv, "vector", corners, 2)[chosen]
    return (Attribute(uvs, Domain.CORNER),)


def _color_sets(data: bpy.types.Mesh, slots: tuple[SlotLayers, ...]) -> tuple[Attribute, ...]:
    layers: Any = data.color_attributes
    if not len(layers):
        return ()
    names = [*(slot.color for slot in slots), layers.default_color_name, layers[0].name]
    layer = layers[next(name for name in names if name and name in layers)]
    values = arrays.floats(layer.data, "color", len(layer.data), 4)
    return (Attribute(values, Domain[layer.domain]),)
