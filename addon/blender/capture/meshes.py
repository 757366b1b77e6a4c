"""Reads one evaluated mesh into the snapshot.

Scenes with thousands of small objects spend their time here. So the bindings read what every mesh
has, and the rest is asked for only where a mesh or a format calls for it.
"""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ... import _native
from ...core.arrays import F32, I32
from ...core.report import Report
from ...snapshot import Attribute, Domain, Mesh
from ...snapshot.request import CaptureRequest
from .. import arrays
from ..arrays import fetch
from ..lifts import LIFT, lowered
from .attributes import Corners
from .layers import (
    SlotLayers,
    color_sets,
    further_uv_sets,
    gather_uvs,
    layer_names,
    uv_sets_by_material,
)
from .rigs import read_weights
from .tangents import with_tangents

# Up to here, comparing meshes is quicker than keeping them, and counting edges than fetching them.
_SMALL = 2048  # numbers in its positions, corners, face starts and first UVs
_NONE = np.empty(0, np.int32)
_DOMAINS = {domain.name: domain for domain in Domain}


class MeshLibrary:
    """Collects a scene's meshes. Small ones that are equal, as duplicated props are, become one."""

    def __init__(self, needs: CaptureRequest, report: Report) -> None:
        self._meshes: list[Mesh] = []
        self._needs = needs
        self._report = report
        self._first_of_size: dict[tuple[int, int], int | None] = {}
        self._by_digest: dict[bytes, int] = {}
        self._by_content: dict[tuple[object, ...], int] = {}

    def add(
        self,
        data: Any,
        name: str,
        slots: tuple[SlotLayers, ...],
        group_bones: tuple[int, ...] | None = None,
        *,
        is_shared: bool = True,  # with meshes that are equal
    ) -> int:
        """Reads a mesh and returns its index."""
        needs = self._needs
        attributes, positions, corners, starts, uvs, map_count, edge_count, shading = (
            _native.read_geometry(data, fetch, needs.uvs, needs.loose_edges)
        )
        face_count = len(starts) - 1
        fields: dict[str, Any] = {
            "name": name,
            "positions": positions,
            "corner_vertices": corners,
            "face_starts": starts,
        }
        face_slots = None
        if face_count and len(slots) > 1:
            fields["face_slots"] = face_slots = _face_slots(attributes, face_count, len(slots))
        more_uvs: tuple[Attribute, ...] = ()
        if needs.uvs and (map_count > 1 or _names_layers(slots) or (map_count and uvs is None)):
            uvs, more_uvs = self._read_uvs(
                data, slots, face_slots, Corners(corners, starts), uvs, map_count
            )
        colors = {}
        if needs.colors:
            colors = color_sets(data, slots, face_slots, Corners(corners, starts), needs)
            fields["color_sets"] = tuple(colors.values())
        if needs.named_layers:
            fields |= layer_names(data, colors)
        has_lifts = LIFT in attributes
        size = positions.size + len(corners) + len(starts) + (0 if uvs is None else uvs.size)
        is_small = size < _SMALL

        # Without sharp edges or custom normals, all else follows from what has been read so far.
        key = None
        if (
            is_small
            and is_shared
            and group_bones is None
            and shading != "CORNER"
            and not (has_lifts or colors or more_uvs or data.has_custom_normals)
        ):
            key = (
                positions.tobytes(),
                corners.tobytes(),
                starts.tobytes(),
                None if uvs is None else uvs.tobytes(),
                None if face_slots is None else face_slots.tobytes(),
                edge_count,
                shading,
                fields.get("uv_names"),
            )
            if (known := self._by_content.get(key)) is not None:
                return known

        if uvs is not None:
            fields["uv_sets"] = (Attribute(uvs, _DOMAINS["CORNER"]), *more_uvs)
        # Blender follows indices unchecked to work out normals. Mesh will refuse bad ones.
        is_sound = face_count and _native.all_below(corners, len(positions))
        if is_sound:
            if shading != "FACE":
                fields["smooth"] = True
                fields["face_smoothing"] = _face_smoothing(data, face_count, shading, needs)
            if needs.normals:
                domain = _DOMAINS[shading]
                fields["normals"] = Attribute(_native.read_normals(data, fetch, domain), domain)
            if needs.triangles:
                fields["triangles"] = arrays.triangle_corners(data)
        mesh = Mesh.from_fields(fields)
        if has_lifts:
            mesh = lowered(mesh, attributes[LIFT])
        # For a small mesh, counting its faces' edges is quicker than fetching them from Blender.
        if edge_count and not (is_small and _native.count_edges(mesh.handle) == edge_count):
            loose_edges = _loose_edges(attributes, edge_count, len(corners))
            mesh = mesh if loose_edges is None else replace(mesh, loose_edges=loose_edges)
        if is_sound and group_bones is not None:
            bones, weights = read_weights(data, name, group_bones, self._report)
            mesh = replace(mesh, bones=bones, weights=weights)
        index = len(self._meshes)
        if key and mesh.loose_edges is None:
            self._by_content[key] = index
        elif is_shared and needs.distinct_meshes and (known := self._find_equal(mesh)) is not None:
            return known
        self._meshes.append(mesh)
        return index

    def repeat(self, index: int) -> int:
        """Lists a mesh once more, and returns its new index."""
        self._meshes.append(self._meshes[index])
        return len(self._meshes) - 1

    def finish(self) -> tuple[Mesh, ...]:
        """Returns all meshes, with their tangents if those are needed."""
        return tuple(with_tangents(self._meshes) if self._needs.tangents else self._meshes)

    def _read_uvs(
        self,
        data: Any,
        slots: tuple[SlotLayers, ...],
        face_slots: I32 | None,
        corners: Corners,
        only_map: F32 | None,
        map_count: int,
    ) -> tuple[F32 | None, tuple[Attribute, ...]]:
        """Returns the first UV set and the others, where there is a choice to make."""
        needs, uvs, attributes = self._needs, only_map, data.attributes
        is_named = not needs.named_layers and any(s.uv_map in attributes for s in slots if s.uv_map)
        if is_named or (map_count and uvs is None):
            uvs = np.zeros((len(corners.vertices), 2), np.float32)
            if len(uvs) and needs.named_layers:
                fetch(data.uv_layers[0].uv, "vector", uvs.ravel())
            elif len(uvs):
                gather_uvs(uvs, data, slots, face_slots, corners)
        has_own_sets = any(slot.second_set or slot.further_maps for slot in slots)
        if uvs is not None and (has_own_sets or (needs.uv_sets and map_count > 1)):
            return uvs, uv_sets_by_material(data, slots, face_slots, corners)
        return uvs, further_uv_sets(data, slots, needs) if map_count > 1 else ()

    def _find_equal(self, mesh: Mesh) -> int | None:
        """Returns the index of an equal mesh, if any. Only meshes of equal size are hashed."""
        index, size = len(self._meshes), (len(mesh.positions), len(mesh.corner_vertices))
        first = self._first_of_size.setdefault(size, index)
        if first == index:
            return None
        if first is not None:
            self._by_digest[self._meshes[first].digest()] = first
            self._first_of_size[size] = None
        known = self._by_digest.setdefault(mesh.digest(), index)
        return None if known == index else known


def _names_layers(slots: tuple[SlotLayers, ...]) -> bool:
    for slot in slots:  # noqa: SIM110 - any() takes four times as long
        if slot.uv_map or slot.second_set or slot.further_maps:
            return True
    return False


def _face_slots(attributes: Any, face_count: int, slot_count: int) -> I32 | None:
    attribute = attributes.get("material_index")
    if attribute is None or attribute.domain != "FACE" or attribute.data_type != "INT":
        return None
    slots = arrays.integers(attribute, face_count)
    np.clip(slots, 0, slot_count - 1, out=slots)  # Blender stores any number, and draws it so
    return slots


def _loose_edges(attributes: Any, edge_count: int, corner_count: int) -> I32 | None:
    corner_edges = _NONE
    if corner_count:
        corner_edges = arrays.integers(attributes[".corner_edge"], corner_count)
    loose = _native.find_loose_edges(corner_edges, edge_count)
    if not len(loose):
        return None
    return arrays.integers(attributes[".edge_verts"], 2 * edge_count).reshape(-1, 2)[loose]


def _face_smoothing(
    data: bpy.types.Mesh, face_count: int, shading: str, needs: CaptureRequest
) -> I32 | None:
    if needs.smoothing == "none" or (needs.smoothing == "switch" and shading == "POINT"):
        return None
    sharp: Any = data.attributes.get("sharp_face")
    flat = None if sharp is None else arrays.switches(sharp, face_count)
    if needs.smoothing == "switch":
        return None if flat is None else (~flat).astype(np.int32)
    found: Any = data.calc_smooth_groups(use_bitflags=needs.smoothing == "bitflags")
    groups = np.array(found[0], np.int32)
    if flat is not None:
        groups[flat] = 0
    return groups
