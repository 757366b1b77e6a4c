from typing import type_check_only

from ..core.arrays import F32, F64, I32, U8
from ..snapshot import UvTransform
from .mesh import MeshHandle

@type_check_only
class SceneIndex: ...

@type_check_only
class IndexedMesh:
    index: SceneIndex
    line_count: int

@type_check_only
class FramesText:
    text: U8
    scaled: bool  # some bone is
    sheared: bool

@type_check_only
class MeshSummary:  # as mp_mesh_summary in native/scene/mesh_read.h
    positions: int
    normals: int
    triangles: int
    tangent_size: int
    bones_needed: int
    last_bone_line: int

def scene_mesh_index(
    mesh: MeshHandle,
    to_file: F64,
    uv_transform: UvTransform,
    inside_out: bool,
    green_inverted: bool,
    sign_in_tangent: bool,
    has_added_root: bool,
    /,
) -> IndexedMesh: ...
def scene_mesh_text(index: SceneIndex, first: int, end: int, /) -> U8: ...
def scene_split_normals(index: SceneIndex, normals: F32, /) -> int: ...
def scene_morph_text(index: SceneIndex, positions: F32, normals: F32, /) -> U8: ...
def check_morph_text(data: bytes, positions: int, normals: int, /) -> int: ...
def scene_frames_text(poses: F64, parents: I32, names: tuple[bytes, ...], /) -> FramesText: ...
def float_lines(rows: F32, /) -> U8: ...
def check_mesh_text(data: bytes, /) -> MeshSummary: ...
