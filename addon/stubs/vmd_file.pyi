from typing import TypeAlias

from ..core.arrays import F32, U8
from ..features.gamecube.format.materials import GxMaterial
from .vmd_geometry import VmdBuilder

_Texts: TypeAlias = tuple[bytes, ...]

def vmd_file(
    builder: VmdBuilder,
    nodes: tuple[_Texts, F32],  # Their names and inverse binds.
    mesh_names: _Texts,
    materials: tuple[GxMaterial, ...],
    textures: tuple[_Texts, _Texts],
    /,
) -> U8: ...
