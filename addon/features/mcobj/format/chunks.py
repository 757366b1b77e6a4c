"""Cuts an imported world into Minecraft's chunks, the columns of 16 x 16 blocks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .... import _native
from ....core.arrays import F64
from ....core.report import Error, quoted
from ....snapshot import Mesh, Node, Scene
from .obj_file import equal_rows

_WIDTH = 16  # blocks
_MAX_CHUNKS = 65_536


def cut_into_chunks(scene: Scene, to_blocks: F64) -> Scene:
    """Returns the scene with a node for each chunk. `to_blocks` maps its meshes' coordinates."""
    nodes: list[Node] = []
    meshes = []
    for node, whole in zip(scene.nodes, scene.meshes, strict=True):
        for piece in _pieces(whole, to_blocks):
            slots = np.zeros(1, np.int32) if piece.face_slots is None else piece.face_slots
            used, renumbered = np.unique(slots, return_inverse=True)
            materials = tuple(node.materials[slot] for slot in used.tolist())
            nodes.append(node._replace(name=piece.name, mesh=len(nodes), materials=materials))
            face_slots = renumbered.astype(np.int32) if len(used) > 1 else None
            meshes.append(replace(piece, face_slots=face_slots))
    return replace(scene, nodes=tuple(nodes), meshes=tuple(meshes))


def _pieces(mesh: Mesh, to_blocks: F64) -> Iterator[Mesh]:
    """Yields the faces of each chunk, and then the loose edges together."""
    if not mesh.face_count:
        yield mesh
        return
    columns = _native.block_columns(mesh.handle, to_blocks, _WIDTH)
    chunks = equal_rows(columns)
    if len(chunks) > _MAX_CHUNKS:
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(mesh.name)} covers {len(chunks):,} chunks, and the limit is {_MAX_CHUNKS:,}; "
            "choose another split, or export the world in parts",
        )
    for faces in chunks:
        x, z = columns[faces[0]].tolist()
        yield replace(mesh.take_faces(faces), name=f"chunk_{x}_{z}")
    if mesh.loose_edges is not None:
        vertices, ends = np.unique(mesh.loose_edges, return_inverse=True)
        no_faces = np.zeros(0, np.int32), np.zeros(1, np.uint32)
        edges = ends.astype(np.int32).reshape(-1, 2)
        yield Mesh(mesh.name, mesh.positions[vertices], *no_faces, loose_edges=edges)
