from typing import TypeAlias

from ..core.arrays import F32, U8, U16
from ..features.gamecube.format.materials import GxMaterial

_Texts: TypeAlias = tuple[bytes, ...]

def vmd_file(
    nodes: tuple[_Texts, U16, F32, F32],
    draws: U16,
    bounds: F32,
    meshes: tuple[_Texts, _Texts, _Texts, F32],
    materials: tuple[GxMaterial, ...],
    envelopes: bytes,
    textures: tuple[_Texts, _Texts],
    clips: tuple[tuple[bytes, float, int, bytes, bytes], ...],
    /,
) -> U8: ...
