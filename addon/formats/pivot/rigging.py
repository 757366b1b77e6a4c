"""A snapshot's plants as parts, each with a mesh in the space of its pivot."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import F32, F64, U32, Vec3
from ...model import Attribute, Domain, Mesh, Node, Scene
from ...report import Error, Report, listed
from .foliage import Foliage, find_foliage
from .merge import merge_parts
from .options import FoliageOptions
from .parts import Parts, find_parts

_UNREAL_LEVELS = 4
_NEAR = 0.02  # of an object's size: bounds this close count as overlapping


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
    """All the pieces together. A `shading` of POINT or FACE takes the place of their normals."""
    whole, materials = _joined(name, pieces, report)
    foliage = find_foliage(
        whole,
        np.eye(4),
        np.array(cursor, np.float64) if options.roots == "cursor" else None,
        _UNREAL_LEVELS if options.limit_levels else None,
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


def rig_scene(
    scene: Scene, rigged: Collection[str], options: FoliageOptions, cursor: Vec3, report: Report
) -> Scene:
    """Each plant gives way to its parts. The nodes named in `rigged` are parts already."""
    done = [node.name in rigged for node in scene.nodes]
    kept = [n if d else n._replace(mesh=None) for n, d in zip(scene.nodes, done, strict=True)]
    rest = [n._replace(mesh=None) if d else n for n, d in zip(scene.nodes, done, strict=True)]
    if not any(n.mesh is not None and scene.meshes[n.mesh].face_count for n in rest):
        return scene
    pieces = find_parts(replace(scene, nodes=tuple(rest)))
    nodes, meshes = kept, list(scene.meshes)
    refusals = []
    groups = _plants(pieces)
    if options.roots == "cursor":
        groups = [[index for group in groups for index in group]]
    for group in groups:
        name = pieces.names[group[0]]
        try:
            plant = rig_plant(name, _only(pieces, group), options, cursor, report)
        except Error as error:
            if error.code != "ONE_PART":
                raise
            refusals.append(error)
            nodes += [pieces.nodes[index]._replace(parent=None, instance=None) for index in group]
            report.warn("ONE_PART", f"Baked as it is: {error}")
            continue
        first, foliage = len(nodes), plant.foliage
        first_root = int(foliage.levels.argmin())  # whose name the files take
        for index, parent in enumerate(foliage.parents.tolist()):
            own = name if index == first_root else plant.names[index]
            above = None if parent < 0 else first + parent
            nodes.append(
                Node(own, foliage.matrices[index], len(meshes) + index, plant.materials, above)
            )
        meshes += plant.meshes
    if len(refusals) == len(groups) and not any(done):
        raise refusals[0]
    return replace(scene, nodes=tuple(nodes), meshes=tuple(meshes))


def _plants(pieces: Parts) -> list[list[int]]:
    """Pieces whose bounds overlap, as bark and leaves do, are one plant. Its lowest is first."""
    groups: list[list[int]] = []
    boxes = np.empty((0, 2, 3))
    bottoms = {}
    for index, (mesh, matrix) in enumerate(zip(pieces.meshes, pieces.matrices, strict=True)):
        if not mesh.face_count:
            continue
        group, box = [index], mesh.bounds(matrix)
        bottoms[index] = box[0, 2]
        box = box + _NEAR * (box[1] - box[0]).max() * np.array([[-1], [1]])
        while (met := ((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1)).any():
            corners = np.concatenate([box, *boxes[met]])
            box, boxes = np.array([corners.min(axis=0), corners.max(axis=0)]), boxes[~met]
            for place in np.flatnonzero(met)[::-1]:
                group += groups.pop(place)
        groups.append(group)
        boxes = np.concatenate([boxes, box[None]])
    return [sorted(group, key=lambda index: (bottoms[index], index)) for group in groups]


def _only(pieces: Parts, group: list[int]) -> Parts:
    return Parts(
        names=[pieces.names[index] for index in group],
        nodes=[pieces.nodes[index] for index in group],
        meshes=[pieces.meshes[index] for index in group],
        parents=list(range(len(group))),
        levels=[0] * len(group),
        stored_orders=[None] * len(group),
        matrices=pieces.matrices[group],
    )


def _joined(name: str, pieces: Parts, report: Report) -> tuple[Mesh, list[int | None]]:
    """In world space, and with triangles."""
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
    """Where a merge puts each corner of a mirrored mesh."""
    firsts, ends = mesh.face_starts[:-1], mesh.face_starts[1:]
    corners = np.arange(len(mesh.corner_vertices), dtype=np.uint32)
    places: U32 = (firsts + ends)[mesh.corner_faces()] - corners
    places[firsts] = firsts
    return places


def _in_own_spaces(whole: Mesh, foliage: Foliage) -> Mesh:
    """All parts at a stroke, which works because they share no vertex."""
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
            f"Parts below level {_UNREAL_LEVELS} ({foliage.lifted:,} of them) now hang on a higher "
            "ancestor, and will not follow what they grow from; join small twigs to their "
            "branches, or switch limit_levels off",
            foliage.lifted,
        )
