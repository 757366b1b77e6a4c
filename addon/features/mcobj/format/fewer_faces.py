"""Removes the hidden faces of a block world and merges its flat ones, across all its objects."""

from dataclasses import replace
from functools import cache

import numpy as np

from .... import _native
from ....core.arrays import I32, U8
from ....core.report import Progress, Report, Steps
from ....snapshot import Attribute, Domain, ImageSource, Mesh, Node, Scene
from ....snapshot.mesh import Quads
from ..options import ObjOptions
from .block_materials import BlockMaterial, BlockMaterials
from .placement import Placement

_KEPT, _HIDDEN, _MERGED = (_native.FACE_FATES[name] for name in ("kept", "hidden", "merged"))
_EVERYWHERE = (-(2**31),) * 3, (2**31 - 1,) * 3

# (block type, material). Only faces of one kind are merged.
_Kind = tuple[str | None, int | None]


def with_fewer_faces(
    scene: Scene, images: ImageSource, placement: Placement, options: ObjOptions, report: Report
) -> Steps[Scene]:
    """Applies `remove_hidden_faces` and `merge_faces`. Returns the scene that is left.

    Faces outside the selection hide nothing, and stay for the crop to drop.
    """
    header = placement.header
    meshes = [_with_vertex_colors(mesh) for mesh in scene.meshes]
    placed = [
        (index, n, meshes[n.mesh]) for index, n in enumerate(scene.nodes) if n.mesh is not None
    ]
    types = (placement.block_types if header.has_split_blocks else None) or {}
    kinds: dict[_Kind, int] = {}

    @cache
    def slot_kinds(block_type: str | None, materials: tuple[int | None, ...]) -> I32:
        numbers = [kinds.setdefault((block_type, each), len(kinds)) for each in materials]
        return np.array(numbers, np.int32)

    objects = tuple(
        (mesh.handle, node.matrix, slot_kinds(types.get(node.name), node.materials))
        for _, node, mesh in placed
    )
    reader, materials = BlockMaterials(scene.images, images), []
    for _, index in kinds:
        material = scene.material(index)
        is_atlas = header.texture_type == "ATLAS" and bool(material.textures())
        repeats = reader.repeats(material) and not is_atlas
        if options.remove_hidden_faces:
            materials.append(reader.describe(material, repeats))
            yield Progress(0.0, "Finding hidden faces")
        else:
            materials.append(BlockMaterial(False, repeats))
    selection = header.export_bounds_min, header.export_bounds_max
    found = _native.optimise_faces(
        objects,
        tuple(materials),
        placement.to_blocks,
        *(selection if placement.crops else _EVERYWHERE),
        options.remove_hidden_faces,
        options.merge_faces,
    )
    if options.remove_hidden_faces:
        report.count("faces_hidden", int(np.count_nonzero(found.fates == _HIDDEN)))
    if options.merge_faces:
        report.count("faces_merged", int(np.count_nonzero(found.fates == _MERGED)))
        report.count("rectangles", len(found.quads.faces))
    return (yield from _rebuilt(replace(scene, meshes=tuple(meshes)), placed, found))


def _with_vertex_colors(mesh: Mesh) -> Mesh:
    """Averages the colours as the file holds them, while all faces are still there."""
    if not mesh.color_sets:
        return mesh
    return replace(mesh, color_sets=(Attribute(mesh.per_vertex(mesh.color_sets[0]), Domain.POINT),))


def _rebuilt(
    scene: Scene, placed: list[tuple[int, Node, Mesh]], found: "_native.OptimisedFaces"
) -> Steps[Scene]:
    """Gives each changed node its new mesh. Instances that lost the same faces share one."""
    nodes, meshes, quads = list(scene.nodes), list(scene.meshes), found.quads
    quad_starts = np.searchsorted(quads.objects, np.arange(len(placed) + 1)).tolist()
    made: dict[object, int | None] = {}
    end = 0
    for number, (index, node, mesh) in enumerate(placed):
        start, end = end, end + mesh.face_count
        fates = found.fates[start:end]
        own = slice(quad_starts[number], quad_starts[number + 1])
        key = number if own.start < own.stop else (node.mesh, fates.tobytes())
        if key not in made:
            added = Quads(
                quads.faces[own], quads.vertices[own], quads.positions[own], quads.uvs[own]
            )
            left = _what_is_left(mesh, fates, added)
            if left is None or left is mesh:
                made[key] = None if left is None else node.mesh
            else:
                made[key] = len(meshes)
                meshes.append(left)
                yield Progress(0.0, "Removing faces")
        nodes[index] = node._replace(mesh=made[key])
    return replace(scene, nodes=tuple(nodes), meshes=tuple(meshes))


def _what_is_left(mesh: Mesh, fates: U8, added: Quads) -> Mesh | None:
    kept = np.flatnonzero(fates == _KEPT).astype(np.uint32)
    if len(kept) == mesh.face_count:
        return mesh
    left = mesh.with_faces(kept, added)
    return left if len(left.positions) else None
