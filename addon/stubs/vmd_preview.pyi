from typing import type_check_only

from ..core.arrays import F32, U8, Vec3

@type_check_only
class NodeRecord:
    name: str
    parent: int
    billboard: int
    is_bone: bool
    first_draw: int
    draw_count: int

@type_check_only
class DrawRecord:
    material: int
    mesh: int

@type_check_only
class MeshRecord:
    name: str
    attributes: list[str]
    triangles: int
    vertices: int

@type_check_only
class MaterialRecord:
    name: str
    draw_pass: str
    culling: str
    is_lit: bool
    stages: int
    textures: tuple[int, ...]

@type_check_only
class TextureRecord:
    name: str
    format: int
    width: int
    height: int
    levels: int
    palette_entries: int
    bytes: int  # Of its image and its palette.

@type_check_only
class ClipRecord:
    name: str
    rate: float
    seconds: float
    frames: int
    tracks: int
    keys: int
    bytes: int

@type_check_only
class VmdContents:
    size: int
    envelopes: int
    working_memory: int
    min: Vec3
    max: Vec3
    nodes: list[NodeRecord]
    draws: list[DrawRecord]
    meshes: list[MeshRecord]
    materials: list[MaterialRecord]
    textures: list[TextureRecord]
    clips: list[ClipRecord]
    part_sizes: list[tuple[str, int]]

def describe_vmd(file: bytes, /) -> VmdContents: ...
def measure_vmd(file: bytes, clips: F32, /) -> F32: ...
def record_vmd(
    file: bytes, frames: tuple[tuple[F32, F32, U8, F32, F32], ...], budget: int, /
) -> U8: ...
def orbit_camera(box: F32, turns: float, /) -> F32: ...
def pack_viewer(viewer: bytes, file: bytes, clip: int, turn_frames: int, /) -> U8: ...
