from typing import type_check_only

@type_check_only
class PackSummary:
    name: bytes
    tolerance: float
    counts: dict[str, int]
    # name, parent, flags, parts, and whether it has a light and a camera
    nodes: list[tuple[bytes, int, int, int, bool, bool]]
    textures: list[tuple[bytes, int, int, int, int]]  # name, format, width, height, levels
    clips: list[tuple[bytes, float, int]]  # name, seconds, tracks

def pack_describe(data: bytes, /) -> PackSummary: ...
