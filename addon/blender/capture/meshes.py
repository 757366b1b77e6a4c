"""Reads one evaluated mesh into the snapshot.

Scenes with thousands of small objects spend their time here, on calls into Blender of about a
microsecond each. So each collection is fetched once, and nothing is asked twice.
"""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ... import _native
from ...core.arrays import I32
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
    uv_map_name,
    uv_sets_by_material,
)
from .rigs import read_weights
from .tangents import read_tangents, with_tangents

# Up to here, comparing meshes is quicker than keeping them, and counting edges than fetching them.
_SMALL = 2048  # words of _Geometry
_NONE = np.empty(0, np.int32)
_NORMALS = {
    "POINT": ("vertex_normals", Domain.POINT),
    "FACE": ("polygon_normals", Domain.FACE),
    "CORNER": ("corner_normals", Domain.CORNER),
}


class _Geometry:
    """The arrays that every format needs, as views of one buffer that is quick to compare."""

    def __init__(self, vertices: int, corners: int, faces: int, has_uvs: bool) -> None:
        first_corner = 3 * vertices
        first_start = first_corner + corners
        first_uv = first_start + faces + 1
        self.words = words = np.empty(first_uv + 2 * corners * has_uvs, np.float32)
        self.positions = words[:first_corner]
        self.corners = words[first_corner:first_start].view(np.int32)
        self.starts = words[first_start:first_uv].view(np.uint32)
        self.first_corners = self.starts[:-1]
        self.uvs = words[first_uv:]
        self.starts[-1] = corners

    def as_corners(self) -> Corners:
        return Corners(self.corners, self.starts)


class MeshLibrary:
    """Collects a scene's meshes. Small ones that are equal, as duplicated props are, become one."""

    def __init__(self, needs: CaptureRequest, report: Report) -> None:
        self._meshes: list[Mesh] = []
        self._needs = needs
        self._report = report
        self._lacking_tangents: list[int] = []
        self._first_of_size: dict[tuple[int, int], int | None] = {}
        self._by_digest: dict[bytes, int] = {}
        self._by_content: dict[tuple[object, ...], int] = {}
        self._spare: dict[tuple[int, int, int, bool], _Geometry] = {}

    def add(
        self,
        data: Any,
        name: str,
        slots: tuple[SlotLayers, ...],
        group_bones: tuple[int, ...] | None = None,
        *,
        is_shared: bool = True,  # with meshes that are equal
    ) -> int:
        """Reads a mesh and returns its index. It makes as few calls into Blender as it can."""
        vertices, polygons, attributes = data.vertices, data.polygons, data.attributes
        uv_maps: Any = data.uv_layers if self._needs.uvs else ()
        vertex_count, face_count, map_count = len(vertices), len(polygons), len(uv_maps)
        is_named = self._needs.uvs and any(s.uv_map and s.uv_map in attributes for s in slots)
        has_uvs = map_count > 0 or (is_named and not self._needs.named_layers)
        sizes = vertex_count, len(data.loops), face_count, has_uvs
        geometry = self._spare.pop(sizes, None) or _Geometry(*sizes)
        is_small = len(geometry.words) < _SMALL
        if is_small:
            fetch(vertices, "co", geometry.positions)
        else:
            fetch(attributes["position"].data, "vector", geometry.positions)
        face_slots = None
        if face_count:
            fetch(attributes[".corner_vert"].data, "value", geometry.corners)
            fetch(polygons, "loop_start", geometry.first_corners)
            if len(slots) > 1:
                face_slots = _face_slots(attributes, face_count, len(slots))
            if map_count and (self._needs.named_layers or (map_count == 1 and not is_named)):
                fetch(uv_maps[0].uv, "vector", geometry.uvs)
            elif has_uvs:
                gather_uvs(geometry.uvs, data, slots, face_slots, geometry.as_corners())
        colors = {}
        if self._needs.colors:
            colors = color_sets(data, slots, face_slots, geometry.as_corners(), self._needs)
        more_uvs = further_uv_sets(data, slots, self._needs) if map_count > 1 else ()
        has_own_sets = any(slot.second_set or slot.further_maps for slot in slots)
        if has_uvs and (has_own_sets or (self._needs.uv_sets and map_count > 1)):
            more_uvs = uv_sets_by_material(data, slots, face_slots, geometry.as_corners())
        names = layer_names(data, colors) if self._needs.named_layers else {}
        edge_count = len(data.edges) if self._needs.loose_edges else 0
        shading = data.normals_domain
        lifts = attributes.get(LIFT)

        # Without sharp edges or custom normals, all else follows from what has been read so far.
        key = None
        if (
            is_small
            and is_shared
            and group_bones is None
            and lifts is None
            and shading != "CORNER"
            and not (colors or more_uvs or data.has_custom_normals)
        ):
            slot_bytes = None if face_slots is None else face_slots.tobytes()
            key = (
                sizes,
                edge_count,
                shading,
                geometry.words.tobytes(),
                slot_bytes,
                names.get("uv_names"),
            )
            if (known := self._by_content.get(key)) is not None:
                self._spare[sizes] = geometry
                return known

        # Blender follows indices unchecked to work out normals. Mesh will refuse bad ones.
        is_sound = face_count and _native.all_below(geometry.corners, vertex_count)
        mesh = Mesh(
            name,
            geometry.positions.reshape(-1, 3),
            geometry.corners,
            geometry.starts,
            face_slots,
            uv_sets=(Attribute(geometry.uvs.reshape(-1, 2), Domain.CORNER), *more_uvs)
            if has_uvs
            else (),
            color_sets=tuple(colors.values()),
            **names,
            **_derived(data, shading, face_count, self._needs) if is_sound else {},
        )
        if lifts is not None:
            mesh = lowered(mesh, lifts)
        # For a small mesh, counting its faces' edges is quicker than fetching them from Blender.
        if edge_count and not (is_small and _native.find_edges(mesh.handle).count == edge_count):
            loose_edges = _loose_edges(attributes, edge_count, len(geometry.corners))
            mesh = mesh if loose_edges is None else replace(mesh, loose_edges=loose_edges)
        if is_sound and group_bones is not None:
            bones, weights = read_weights(data, name, group_bones, self._report)
            mesh = replace(mesh, bones=bones, weights=weights)
        if key and mesh.loose_edges is None:
            self._by_content[key] = len(self._meshes)
        elif (
            is_shared
            and self._needs.distinct_meshes
            and (known := self._find_equal(mesh)) is not None
        ):
            return known
        if self._needs.tangents and is_sound and has_uvs:
            mesh = self._add_tangents(mesh, data, slots)
        self._meshes.append(mesh)
        return len(self._meshes) - 1

    def repeat(self, index: int) -> int:
        """Lists a mesh once more, and returns its new index."""
        if self._meshes[index].tangents is None and index in self._lacking_tangents:
            self._lacking_tangents.append(len(self._meshes))
        self._meshes.append(self._meshes[index])
        return len(self._meshes) - 1

    def finish(self) -> tuple[Mesh, ...]:
        """Returns all meshes. This invalidates evaluated data, as it adds and removes a mesh."""
        if lacking := self._lacking_tangents:
            whole = with_tangents([self._meshes[index] for index in lacking])
            for index, mesh in zip(lacking, whole, strict=True):
                self._meshes[index] = mesh
        return tuple(self._meshes)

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

    def _add_tangents(
        self, mesh: Mesh, data: bpy.types.Mesh, slots: tuple[SlotLayers, ...]
    ) -> Mesh:
        names = {uv_map_name(data, slot.uv_map) for slot in slots}
        if len(names) > 1 or mesh.has_ngons or not all(name in data.uv_layers for name in names):
            self._lacking_tangents.append(len(self._meshes))
            return mesh
        return replace(mesh, tangents=read_tangents(data, names.pop()))


def _derived(
    data: bpy.types.Mesh, shading: str, face_count: int, needs: CaptureRequest
) -> dict[str, Any]:
    """Reads the fields that Blender computes on request: smoothing, normals and triangles."""
    fields: dict[str, Any] = {}
    if shading != "FACE":
        fields["smooth"] = True
        fields["face_smoothing"] = _face_smoothing(data, face_count, shading, needs)
    if needs.normals:
        source, domain = _NORMALS[shading]
        normals = getattr(data, source)
        values = arrays.floats(normals, "vector", 3 * len(normals))
        fields["normals"] = Attribute(values.reshape(-1, 3), domain)
    if needs.triangles:
        fields["triangles"] = arrays.triangle_corners(data)
    return fields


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
