from typing import type_check_only

from ..core.arrays import F64, I32, U8
from .mesh import MeshHandle

@type_check_only
class VmdBuilder: ...

@type_check_only
class VmdPart:
    is_drawn: bool
    is_new: bool  # Whether it became a mesh of its own.
    lacks_uvs: bool
    passed_texel: int  # The console's limit if the UVs pass it, and otherwise 0.
    lost_triangles: int
    formats: dict[str, str]
    float_uvs: dict[str, float]  # How far each set reaches that is too far for s16.

@type_check_only
class VmdMisfit:
    attribute: str
    type: str
    fraction: int
    axis: str
    value: float
    largest: int | None  # The largest fraction that fits.
    largest_s16: int | None

@type_check_only
class VmdTotals:
    min: tuple[float, float, float]
    max: tuple[float, float, float]
    worst_errors: dict[str, float]
    counts: dict[str, int]

def vmd_builder(
    to_file: F64,
    config: tuple[tuple[str, str, int | None], ...],
    weight_steps: int,
    extra_layers: bool,
    /,
) -> VmdBuilder: ...
def vmd_add_nodes(
    builder: VmdBuilder, worlds: F64, parents: I32, billboards: U8, is_bone: U8, /
) -> F64: ...
def vmd_check_count(kind: str, count: int, /) -> None: ...
def vmd_begin_shape(
    builder: VmdBuilder,
    mesh: MeshHandle,
    source: int,
    node: int,
    to_world: F64,
    to_node: F64,
    stretch: float,
    rig: tuple[int, I32] | None,
    /,
) -> tuple[float, float, float] | None: ...
def vmd_add_part(
    builder: VmdBuilder,
    faces: MeshHandle,
    slot: int,
    material: int,
    needs: tuple[bool, int, tuple[float, ...]],
    /,
) -> VmdPart: ...
def vmd_misfit(builder: VmdBuilder, /) -> VmdMisfit | None: ...
def vmd_totals(builder: VmdBuilder, /) -> VmdTotals: ...
