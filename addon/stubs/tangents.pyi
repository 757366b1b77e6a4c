from typing import type_check_only

from ..core.arrays import F32
from .mesh import MeshHandle

@type_check_only
class TangentPlan: ...

@type_check_only
class PlannedTangents:
    plan: TangentPlan
    fan_count: int
    tangents: F32  # (corners, 4); zeros until fill_tangents has covered every fan

def plan_tangents(mesh: MeshHandle, /) -> PlannedTangents: ...
def fill_tangents(plan: TangentPlan, first: int, end: int, /) -> None: ...
