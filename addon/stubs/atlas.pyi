from typing import type_check_only

from ..core.arrays import F32, F64, I32, U32
from .mesh import MeshHandle

@type_check_only
class Shelves:
    places: I32  # (boxes, 2)
    height: int

@type_check_only
class CutFaces:
    faces: U32  # for each new face, the one that it was cut from
    sizes: U32  # and its number of corners
    sources: U32  # (corners, 4), the old corners that each new one is a mix of
    weights: F32  # (corners, 4)
    uvs: F32

@type_check_only
class FoundTiles:
    tiles: I32  # for each face
    uvs: F32

def atlas_pack(sizes: I32, width: int, /) -> Shelves: ...
def atlas_faces(mesh: MeshHandle, tiles: F64, most: int, /) -> F32 | CutFaces | None: ...
def atlas_find_tiles(mesh: MeshHandle, tiles: I32, boxes: F64, /) -> FoundTiles: ...
