from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F64, I32, U8, U32

@type_check_only
class ObjChunk: ...

@type_check_only
class ObjHandle: ...

@type_check_only
class ObjFlaws:
    count: int
    line: int  # these three are of one of them
    code: str
    example: bytes

@type_check_only
class JoinedObj:
    handle: ObjHandle
    bounds: F64
    names: list[bytes]
    libraries: list[bytes]
    run_objects: I32  # for each run of faces, how many `o` lines came before it
    run_object_names: I32  # these three index `names`, or are -1
    run_groups: I32
    run_materials: I32
    coincident_faces: int
    unknown_lines: int
    first_unknown_line: int
    shape_flaws: ObjFlaws  # which cost a face, an edge or a coordinate
    surface_flaws: ObjFlaws  # which cost a UV, a normal or a colour
    block_share: float  # of the faces, those that could be a block's

@type_check_only
class ObjPart:  # the bytes of a mesh's arrays, which are empty where it has none
    positions: U8
    corner_vertices: U8
    face_starts: U8
    face_slots: U8
    face_smoothing: U8
    loose_edges: U8
    uvs: U8
    colors: U8
    normals: U8
    smooth: bool

def obj_parse(lines: bytes, /) -> tuple[ObjChunk, bool]: ...
def obj_join(chunks: tuple[ObjChunk, ...], /) -> JoinedObj: ...
def obj_gather(
    file: ObjHandle, runs: U32, slots: I32, shift: Sequence[float], drop_coincident: bool, /
) -> ObjPart: ...
