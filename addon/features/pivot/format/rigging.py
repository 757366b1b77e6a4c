"""Cuts one plant into parts, each with a mesh in the space of its pivot."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .... import _native
from ....core.arrays import F32, F64, U32, Vec3
from ....core.report import Report, listed, quoted
from ....snapshot import Attribute, Domain, Mesh
from ..options import ORDER_KEY, STIFFNESS_KEY, FoliageOptions
from .foliage import Foliage, find_foliage, limit_levels
from .limbs import cut_limbs
from .merge import merge_parts
from .parts import UNREAL_LEVELS, Parts
from .seams import WELDED_KEY, welded_parts

# A ball of a bush and a rock have one shape, so only their names tell them apart.
_PLANT_NAME = re.compile(r"bush|shrub|hedge|cact|plant|tree|lea[fv]|foliage", re.IGNORECASE)
_ROCK_NAME = re.compile(r"rock|stone|boulder|pebble", re.IGNORECASE)
_TALL = 1.3  # in widths: a cactus or a fir is taller
_FLAT = 0.01  # in widths
_FEW_LEAVES = 0.1  # sheets smaller than this share of the lumps are details
_FREE_CARD = 0.08  # a floating card up to this share of the plant's height gives as usual
_DOWNWARD = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])


class Plant(NamedTuple):
    names: list[str]
    meshes: list[Mesh]
    materials: tuple[int | None, ...]  # for each slot, of every part
    foliage: Foliage
    properties: list[dict[str, object]]  # each part's custom properties


def rig_plant(
    name: str,
    pieces: Parts,
    options: FoliageOptions,
    cursor: Vec3,
    report: Report,
    shading: str | None = None,
    *,
    is_floor: bool = False,
    is_alone: bool = True,
) -> Plant:
    """Joins the pieces and cuts them into parented parts.

    A `shading` of "POINT" (smooth) or "FACE" (flat) replaces their normals. A floor stands still,
    and so does a low, shapeless lump that is not alone in the bake.
    """
    whole, materials = _joined(name, pieces, report)
    at_cursor = options.roots == "cursor"
    foliage = find_foliage(whole, np.eye(4), np.array(cursor, np.float64) if at_cursor else None)
    if not is_floor:
        foliage = cut_limbs(whole, foliage)
    is_shapeless = _is_shapeless(whole, foliage) and not _PLANT_NAME.search(name)
    if is_floor or (is_shapeless and (not is_alone or _ROCK_NAME.search(name))):
        foliage.shapes[:] = _native.PART_STILL
        foliage = foliage._replace(detached=foliage.detached[:0])
    if is_shapeless and is_alone:
        _warn_no_plant(name, "has no stem, branch or leaf", report)
    elif not (at_cursor or is_floor or is_shapeless) and _hovers(whole, foliage, pieces):
        _warn_no_plant(name, "has no stem, and is far above the ground", report)
    if options.limit_levels:
        foliage = limit_levels(foliage, UNREAL_LEVELS)
    names = [""] * len(foliage.faces)
    digits = max(4, len(str(len(names) - 1)))  # Blender is slow to add a name out of order
    for number, index in enumerate(np.argsort(foliage.levels, kind="stable").tolist()):
        names[index] = f"{name}_{number:0{digits}}"
    properties = _inherited_properties(pieces, foliage)
    _hold_still(whole, foliage, properties)
    _calm_floating_cards(whole, foliage, properties)
    welded = np.flatnonzero(welded_parts(whole, foliage.faces)).tolist()
    for index in welded:
        properties[index][WELDED_KEY] = name
    if shading == "FACE" or (shading and not welded):  # smooth shading would show the cuts
        whole = replace(whole, normals=None, smooth=shading == "POINT")
    local = _in_own_spaces(whole, foliage)
    meshes = [local.take_faces(faces) for faces in foliage.faces]
    _warn_detached(foliage, names, report)
    return Plant(names, meshes, tuple(materials), foliage, properties)


def _is_shapeless(whole: Mesh, foliage: Foliage) -> bool:
    """Whether it is flat, or a low heap of lumps with no limb, leaves or pot of a plant."""
    size = np.ptp(whole.bounds(np.eye(4)), axis=0)
    if size[2] < _FLAT * size[:2].max():
        return True
    is_lump = foliage.shapes == _native.PART_LUMP
    is_sheet = np.isin(foliage.shapes, (_native.PART_SHEET, _native.PART_FLOATING))
    is_heap = is_lump.any() and np.count_nonzero(is_lump | is_sheet) == len(foliage.faces)
    if not is_heap or size[2] >= _TALL * size[:2].max():
        return False
    spans = np.array([np.ptp(whole.take_faces(f).positions, axis=0).max() for f in foliage.faces])
    return bool((spans[is_sheet] ** 2).sum() < _FEW_LEAVES * (spans[is_lump] ** 2).sum())


def _hovers(whole: Mesh, foliage: Foliage, pieces: Parts) -> bool:
    """Whether it has no wood, and is far above both the world's floor and its objects' origins."""
    if np.isin(foliage.shapes, (_native.PART_WOOD, _native.PART_STILL)).any():
        return False
    low, high = whole.bounds(np.eye(4))
    ground = max(0.0, pieces.matrices[:, 2, 3].min())
    return bool(low[2] - ground > 0.5 * (high - low).max())


def _inherited_properties(pieces: Parts, foliage: Foliage) -> list[dict[str, object]]:
    """Returns for each part a copy of the custom properties of the object that it is cut from."""
    own = [
        {key: value for key, value in pieces.properties(index).items() if key != ORDER_KEY}
        for index in range(len(pieces.meshes))
    ]
    ends = np.cumsum([mesh.face_count for mesh in pieces.meshes])
    sources = np.searchsorted(ends, [faces[0] for faces in foliage.faces], side="right")
    return [own[source].copy() for source in sources.tolist()]


def _hold_still(whole: Mesh, foliage: Foliage, properties: list[dict[str, object]]) -> None:
    """Makes the still parts stiff, unless an artist's stiffness says that nothing would move.

    Their axes point down from their bottoms, where a shader that knows no stiffness finds
    nothing to bend.
    """
    still = np.flatnonzero(foliage.shapes == _native.PART_STILL).tolist()
    if len(still) == len(properties):
        still = [index for index in still if STIFFNESS_KEY not in properties[index]]
    if not still:
        return
    heights = whole.positions[:, 2].take(whole.corner_vertices)
    bottoms = np.minimum.reduceat(heights, whole.face_starts[:-1].astype(np.intp))
    for index in still:
        properties[index][STIFFNESS_KEY] = 1.0
        foliage.matrices[index, :3, :3] = _DOWNWARD
        foliage.matrices[index, 2, 3] = bottoms[foliage.faces[index]].min()


def _calm_floating_cards(
    whole: Mesh, foliage: Foliage, properties: list[dict[str, object]]
) -> None:
    """Stiffens large cards that have no twig to turn on, so that they do not part the crown."""
    cards = np.flatnonzero(foliage.shapes == _native.PART_FLOATING).tolist()
    if not cards:
        return
    faces = [foliage.faces[index] for index in cards]
    starts = np.cumsum([0, *map(len, faces[:-1])])
    corners, firsts = whole.positions[whole.corner_vertices], whole.face_starts[:-1].astype(np.intp)
    low, high = (
        extreme.reduceat(extreme.reduceat(corners, firsts)[np.concatenate(faces)], starts)
        for extreme in (np.minimum, np.maximum)
    )
    sizes, most = (high - low).max(axis=1), _FREE_CARD * float(np.ptp(corners[:, 2]))
    for index, size in zip(cards, sizes.tolist(), strict=True):
        if size > most:
            properties[index].setdefault(STIFFNESS_KEY, min(round(1 - most / size, 2), 0.9))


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
    """Moves every part into its pivot's space at once. Parts get their own copies of a vertex."""
    by_face = np.empty(whole.face_count, np.intp)
    sizes = [len(faces) for faces in foliage.faces]
    by_face[np.concatenate(foliage.faces)] = np.repeat(np.arange(len(sizes)), sizes)
    by_corner = by_face[whole.corner_faces()]
    by_vertex = np.zeros(len(whole.positions), np.intp)
    by_vertex[whole.corner_vertices] = by_corner
    if len(shared := np.flatnonzero(by_vertex.take(whole.corner_vertices) != by_corner)):
        pairs = by_corner[shared] * len(by_vertex) + whole.corner_vertices[shared]
        copies, numbers = np.unique(pairs, return_inverse=True)
        owners, originals = np.divmod(copies, len(by_vertex))
        corners = whole.corner_vertices.copy()
        corners[shared] = len(by_vertex) + numbers
        rows = np.append(np.arange(len(by_vertex)), originals)
        colors = tuple(
            Attribute(own.values[rows], own.domain) if own.domain == Domain.POINT else own
            for own in whole.color_sets
        )
        whole = replace(
            whole, positions=whole.positions[rows], corner_vertices=corners, color_sets=colors
        )
        by_vertex = np.append(by_vertex, owners)

    def turned(vectors: F32 | F64, owners: NDArray[np.intp]) -> F32:
        axes = (foliage.matrices[:, :3, axis].take(owners, axis=0) for axis in range(3))
        columns = [np.einsum("ij,ij->i", vectors, axis) for axis in axes]
        return np.column_stack(columns).astype(np.float32)

    positions = turned(whole.positions - foliage.matrices[by_vertex, :3, 3], by_vertex)
    normals = whole.normals and Attribute(turned(whole.normals.values, by_corner), Domain.CORNER)
    return replace(whole, positions=positions, normals=normals, triangles=None)


def _warn_no_plant(name: str, reason: str, report: Report) -> None:
    report.warn(
        "NOT_A_PLANT",
        f"{quoted(name)} {reason}, so it is rigged to hold together as a whole; if it is part of "
        f"a plant, rig it with the rest, and if it should not move, set its {STIFFNESS_KEY} to 1",
    )


def _warn_detached(foliage: Foliage, names: list[str], report: Report) -> None:
    if count := len(foliage.detached):
        report.warn(
            "DETACHED",
            f"These parts touch nothing and are far from the rest, so each hangs on the nearest: "
            f"{listed(names[index] for index in foliage.detached)}; move them into what they grow "
            "from and rig again, or reparent them and use Recompute Pivots",
            count,
        )
