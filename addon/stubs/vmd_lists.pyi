from ..core.arrays import U8, U16, U32

def gx_display_list(
    triangles: U32, vertices: U8, envelopes: U16 | None, has_normals: bool, /
) -> tuple[U8, int, int, int]: ...
