from collections.abc import Mapping
from typing import type_check_only

from ..core.arrays import F32, F64, U8

@type_check_only
class Pack: ...

@type_check_only
class PackedMesh:
    index: int
    vertices: int
    triangles: int

def pack_new() -> Pack: ...
def pack_add_text(pack: Pack, text: bytes, /) -> int: ...
def pack_add(pack: Pack, kind: str, fields: Mapping[str, object], /) -> int: ...
def pack_add_texture(pack: Pack, fields: Mapping[str, object], blocks: bytes, /) -> int: ...
def pack_add_mesh(
    pack: Pack,
    name: int,
    source: tuple[object, ...],
    morphs: tuple[tuple[int, F32, F32 | None], ...],
    /,
) -> PackedMesh: ...
def pack_add_timeline(pack: Pack, times: F32, /) -> int: ...
def pack_add_track(
    pack: Pack, kind: str, index: int, field: str, flags: int, timeline: int, values: F64, /
) -> int: ...
def pack_finish(pack: Pack, header: Mapping[str, object], /) -> list[U8]: ...
