from typing import TypedDict

from ..core.arrays import F32, U8, Vec3

class VmdContents(TypedDict):
    size: int
    envelopes: int
    working_memory: int
    min: Vec3
    max: Vec3
    # name, parent, billboard, is bone, first draw, draw count
    nodes: list[tuple[bytes, int, int, int, int, int]]
    # material, mesh
    draws: list[tuple[int, int]]
    # name, attribute bits, triangles, vertices sent, display list bytes
    meshes: list[tuple[bytes, int, int, int, int]]
    # name, pass, cull, is lit, stages, the texture of each map
    materials: list[tuple[bytes, int, int, int, int, tuple[int, ...]]]
    # name, format, width, height, levels, palette entries, image bytes
    textures: list[tuple[bytes, int, int, int, int, int, int]]
    # name, rate, duration, frames, tracks, keys, bytes
    clips: list[tuple[bytes, float, float, int, int, int, int]]
    section_sizes: list[int]

def describe_vmd(file: bytes, /) -> VmdContents: ...
def pose_vmd(file: bytes, clips: F32, /) -> F32: ...
def measure_vmd(file: bytes, clips: F32, /) -> F32: ...
def record_vmd(
    file: bytes, frames: tuple[tuple[F32, F32, U8, F32, F32, bytes, F32], ...], /
) -> U8: ...
