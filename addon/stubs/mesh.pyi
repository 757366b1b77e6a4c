from typing import type_check_only

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import F32, F64, I32, U32
from ..snapshot import Attribute

@type_check_only
class MeshHandle: ...

@type_check_only
class SortedFaces:
    faces: U32
    slot_starts: U32

@type_check_only
class Submesh:
    face_starts: U32
    corner_vertices: I32
    triangles: U32 | None
    source_corners: U32
    source_vertices: U32

@type_check_only
class FoundEdges:
    count: int
    vertices: I32  # Only the first `count` rows are set.
    side_edges: I32  # The edge that starts at each corner, then that of each loose edge.

@type_check_only
class Shading:
    is_flat: bool
    sharp_edges: NDArray[np.bool_]
    custom_normals: F32 | None  # May have more rows than `domain` has elements.
    domain: int
    in_patch: NDArray[np.bool_]

def check_mesh(
    positions: F32,
    corner_vertices: I32,
    face_starts: U32,
    face_slots: I32 | None,
    face_smoothing: I32 | None,
    smooth: bool,
    triangles: U32 | None,
    loose_edges: I32 | None,
    normals: Attribute | None,
    uv_sets: tuple[Attribute, ...],
    color_sets: tuple[Attribute, ...],
    tangents: F32 | None,
    bones: I32 | None,
    weights: F32 | None,
    /,
) -> MeshHandle: ...
def sort_faces(mesh: MeshHandle, /) -> SortedFaces: ...
def take_faces(mesh: MeshHandle, faces: U32, /) -> Submesh: ...
def find_loose_edges(corner_edges: I32, edge_count: int, /) -> U32: ...
def mesh_bounds(mesh: MeshHandle, matrix: F64, /) -> F64: ...
def find_edges(mesh: MeshHandle, /) -> FoundEdges: ...
def find_shading(mesh: MeshHandle, corner_edges: I32, edge_count: int, /) -> Shading: ...
def all_below(indices: I32, limit: int, /) -> bool: ...
