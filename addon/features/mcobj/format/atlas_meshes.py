"""Gives meshes the UVs, faces and materials that they need on an atlas, or on its tiles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .... import _native
from ....core.arrays import F32, F64, I32
from ....core.report import Error, quoted
from ....snapshot import Attribute, Domain, Material, Mesh, Node, Scene

MAX_REPEATS = 4_000_000

Slots = tuple[int | None, ...]


def face_slots(mesh: Mesh) -> I32:
    return np.zeros(mesh.face_count, np.int32) if mesh.face_slots is None else mesh.face_slots


def with_uvs(mesh: Mesh, uvs: F32) -> Mesh:
    return replace(mesh, uv_sets=(Attribute(uvs, Domain.CORNER),), uv_names=())


def with_slots(mesh: Mesh, choices: I32, materials: Sequence[int | None]) -> tuple[Mesh, Slots]:
    """Gives each face the material `materials[choice]`. Returns the mesh and its slots."""
    slots = tuple(dict.fromkeys(materials))
    numbers = {material: slot for slot, material in enumerate(slots)}
    table = np.array([numbers[material] for material in materials], np.int32)
    return replace(mesh, face_slots=table[choices]), slots


def with_changes(
    scene: Scene, changes: dict[int, tuple[Mesh, Slots]], materials: Sequence[Material]
) -> Scene:
    """Returns a scene in which some nodes, by index, have other meshes and slots.

    It drops the materials that no node has any more, which would keep their names taken.
    """
    meshes: dict[Mesh, int] = {}
    nodes: list[Node] = []
    for index, node in enumerate(scene.nodes):
        if node.mesh is None:
            nodes.append(node)
            continue
        mesh, slots = changes.get(index, (scene.meshes[node.mesh], node.materials))
        nodes.append(node._replace(mesh=meshes.setdefault(mesh, len(meshes)), materials=slots))
    kept = sorted({index for node in nodes for index in node.materials if index is not None})
    numbers: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return replace(
        scene,
        nodes=tuple(n._replace(materials=tuple(map(numbers.get, n.materials))) for n in nodes),
        meshes=tuple(meshes),
        materials=tuple(materials[index] for index in kept),
    )


def onto_atlas(mesh: Mesh, tiles: F64, *, triangulate: bool) -> Mesh:
    """Moves a mesh's UVs into an atlas, and cuts the faces that repeat their tile.

    `tiles` has an mp_slot_tile of native/mcobj/atlas.h for each slot.
    """
    mesh = mesh.triangulated() if triangulate else mesh
    result = _native.atlas_faces(mesh.handle, tiles, MAX_REPEATS)
    if result is None:
        raise Error(
            "TOO_LARGE",
            f"{quoted(mesh.name)} repeats its textures more than {MAX_REPEATS:,} times, and an "
            "atlas needs a face for each; scale its UVs down, or export without an atlas",
        )
    if isinstance(result, np.ndarray):
        return with_uvs(mesh, result)
    pieces = _from_pieces(mesh, result)
    return _with_fans(pieces) if triangulate else pieces


def _from_pieces(mesh: Mesh, pieces: "_native.CutFaces") -> Mesh:
    sources, weights = pieces.sources, pieces.weights

    def mixed(by_corner: F32) -> F32:
        first = by_corner[sources[:, 0]]  # differences from it keep a flat face exactly flat
        steps = ((by_corner[sources[:, k]] - first) * weights[:, k, None] for k in (1, 2, 3))
        result: F32 = first + sum(steps, np.zeros_like(first))
        return result

    def carried(attribute: Attribute) -> Attribute:
        if attribute.domain == Domain.FACE:
            return Attribute(attribute.values[pieces.faces], Domain.FACE)
        return Attribute(mixed(mesh.per_corner(attribute)), Domain.CORNER)

    vertices = mesh.corner_vertices[sources[np.arange(len(sources)), weights.argmax(axis=1)]]
    is_new = weights.max(axis=1) < 1
    vertices[is_new] = len(mesh.positions) + np.arange(is_new.sum())
    normals = mesh.normals and carried(mesh.normals)
    if normals:
        lengths = np.linalg.norm(normals.values, axis=1, keepdims=True)
        normals = normals._replace(values=normals.values / lengths.clip(min=1e-12))
    return Mesh(
        mesh.name,
        np.concatenate([mesh.positions, mixed(mesh.positions[mesh.corner_vertices])[is_new]]),
        vertices,
        np.concatenate([[0], pieces.sizes.cumsum()]).astype(np.uint32),
        face_slots=face_slots(mesh)[pieces.faces],
        face_smoothing=None if mesh.face_smoothing is None else mesh.face_smoothing[pieces.faces],
        smooth=mesh.smooth,
        loose_edges=mesh.loose_edges,
        normals=normals,
        uv_sets=(Attribute(pieces.uvs, Domain.CORNER),),
        color_sets=tuple(map(carried, mesh.color_sets)),
    )


def _with_fans(mesh: Mesh) -> Mesh:
    """Gives triangles to a mesh of convex faces."""
    faces = np.repeat(np.arange(mesh.face_count), np.diff(mesh.face_starts) - 2)
    second = np.arange(len(faces)) + 2 * faces + 1
    triangles = np.stack([mesh.face_starts[faces], second, second + 1], axis=1)
    return replace(mesh, triangles=triangles.astype(np.uint32))
