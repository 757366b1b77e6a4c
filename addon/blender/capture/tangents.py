"""Tangents that agree with Blender's MikkTSpace, which is what normal maps were baked for."""

from functools import partial

from ... import _native
from ...core.parallel import in_order
from ...core.report import faults_of
from ...snapshot import Mesh

_CHUNK_FANS = 8192  # a few milliseconds of work


def with_tangents(meshes: list[Mesh]) -> list[Mesh]:
    """Adds tangents for the first UV set to each mesh that has faces and UVs."""
    done = {mesh: _with_tangents(mesh) for mesh in dict.fromkeys(meshes)}
    return [done[mesh] for mesh in meshes]


def _with_tangents(mesh: Mesh) -> Mesh:
    if not (mesh.face_count and mesh.uv_sets):
        return mesh
    with faults_of(mesh.name):
        planned = _native.plan_tangents(mesh.handle)
    fill = partial(_native.fill_tangents, planned.plan)
    if planned.fan_count <= _CHUNK_FANS:
        fill(0, planned.fan_count)
    else:
        firsts = range(0, planned.fan_count, _CHUNK_FANS)
        list(in_order(partial(fill, first, first + _CHUNK_FANS) for first in firsts))
    return Mesh.from_fields({**vars(mesh), "tangents": planned.tangents})
