"""Cuts one plant into parts, each with a mesh in the space of its pivot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import F32, F64, U32, Vec3
from ....core.report import Report, listed
from ....snapshot import Attribute, Domain, Mesh
from ..options import FoliageOptions
from .foliage import Foliage, find_foliage
from .merge import merge_parts
from .parts import UNREAL_LEVELS, Parts


class Plant(NamedTuple):
    names: list[str]
    meshes: list[Mesh]
    materials: tuple[int | None, ...]  # for each slot, of every part
    foliage: Foliage


def rig_plant(
    name: str,
    pieces: Parts,
    options: FoliageOptions,
    cursor: Vec3,
    report: Report,
    shading: str | None = None,
) -> Plant:
    """Joins the pieces and cuts them into parented parts.

    A `shading` of "POINT" (smooth) or "FACE" (flat) replaces their normals.
    """
    whole, materials = _joined(name, pieces, report)
    foliage = find_foliage(
        whole,
        np.eye(4),
        np.array(cursor, np.float64) if options.roots == "cursor" else None,
        UNREAL_LEVELS if options.limit_levels else None,
    )
    names = [""] * len(foliage.faces)
    digits = max(4, len(str(len(names) - 1)))  # Blender is slow to add a name out of order
    for number, index in enumerate(np.argsort(foliage.levels, kind="stable").tolist()):
        names[index] = f"{name}_{number:0{digits}}"
    if shading:
        whole = replace(whole, normals=None, smooth=shading == "POINT")
    local = _in_own_spaces(whole, foliage)
    meshes = [local.take_faces(faces) for faces in foliage.faces]
    _warn(foliage, names, report)
    return Plant(names, meshes, tuple(materials), foliage)


def _joined(name: str, pieces: Parts, report: Report) -> tuple[Mesh, list[int | None]]:
    """Merges the pieces in world space, with triangles. Returns the mesh and its materials."""
    whole, materials = merge_parts(name, pieces, None, report)
    triangles, first = [np.empty((0, 3), np.uint32)], 0
    for mesh, matrix in zip(pieces.meshes, pieces.matrices, strict=True):
        if mesh.triangles is not None:
            mirrors = np.linalg.det(matrix[:3, :3]) < 0
            own = _reversed_corners(mesh)[mesh.triangles[:, ::-1]] if mirrors else mesh.triangles
            triangles.append(own + np.uint32(first))
        first += len(mesh.corner_vertices)
    colors = whole.color_sets
    if len(pieces.meshes) == 1:  # a merge puts all colours on corners
        pairs = zip(pieces.meshes[0].color_sets, colors, strict=True)
        colors = tuple(own if own.domain == Domain.POINT else merged for own, merged in pairs)
    all_triangles = np.ascontiguousarray(np.concatenate(triangles))
    return replace(whole, triangles=all_triangles, color_sets=colors), materials


def _reversed_corners(mesh: Mesh) -> U32:
    """Returns where a merge puts each corner of a mirrored mesh."""
    firsts, ends = mesh.face_starts[:-1], mesh.face_starts[1:]
    corners = np.arange(len(mesh.corner_vertices), dtype=np.uint32)
    places: U32 = (firsts + ends)[mesh.corner_faces()] - corners
    places[firsts] = firsts
    return places


def _in_own_spaces(whole: Mesh, foliage: Foliage) -> Mesh:
    """Moves every part into its pivot's space at once, which works as parts share no vertex."""
    by_face = np.empty(whole.face_count, np.intp)
    sizes = [len(faces) for faces in foliage.faces]
    by_face[np.concatenate(foliage.faces)] = np.repeat(np.arange(len(sizes)), sizes)
    by_corner = by_face[whole.corner_faces()]
    by_vertex = np.zeros(len(whole.positions), np.intp)
    by_vertex[whole.corner_vertices] = by_corner

    def turned(vectors: F32 | F64, owners: NDArray[np.intp]) -> F32:
        axes = (foliage.matrices[:, :3, axis].take(owners, axis=0) for axis in range(3))
        columns = [np.einsum("ij,ij->i", vectors, axis) for axis in axes]
        return np.column_stack(columns).astype(np.float32)

    positions = turned(whole.positions - foliage.matrices[by_vertex, :3, 3], by_vertex)
    normals = whole.normals and Attribute(turned(whole.normals.values, by_corner), Domain.CORNER)
    return replace(whole, positions=positions, normals=normals, triangles=None)


def _warn(foliage: Foliage, names: list[str], report: Report) -> None:
    if count := len(foliage.detached):
        report.warn(
            "DETACHED",
            f"These parts touch nothing, so each hangs on the nearest larger part or is a root: "
            f"{listed(names[index] for index in foliage.detached)}; move them into what they grow "
            "from and rig again, or reparent them and use Recompute Pivots",
            count,
        )
    if foliage.lifted:
        report.warn(
            "LIFTED",
            f"Parts below level {UNREAL_LEVELS} ({foliage.lifted:,} of them) now hang on a higher "
            "ancestor, and will not follow what they grow from; join small twigs to their "
            "branches, or switch limit_levels off",
            foliage.lifted,
        )
