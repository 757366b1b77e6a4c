from collections.abc import Sequence
from typing import type_check_only

from ..core.arrays import F64, I32, U8, U32

@type_check_only
class ObjChunk: ...

@type_check_only
class ObjHandle: ...

def obj_parse(lines: bytes, /) -> tuple[ObjChunk, bool]: ...
def obj_join(
    chunks: tuple[ObjChunk, ...], /
) -> tuple[ObjHandle, I32, F64, list[bytes], list[bytes], int, int, int]: ...
def obj_gather(
    file: ObjHandle, runs: U32, slots: I32, shift: Sequence[float], drop_coincident: bool, /
) -> tuple[tuple[U8, ...], bool]: ...
