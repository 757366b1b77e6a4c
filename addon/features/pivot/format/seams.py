"""Keeps a rigged plant from tearing where its parts meet.

A shader moves a corner by its texel alone, so corners that share a place and a texel never part.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .... import _native
from ....core.arrays import F32, U32
from ....snapshot import Mesh
from .parts import Parts

WELDED_KEY = "PivotWelded"  # on a part that shares vertices with another: their plant's name

_SAME = 1e-6  # of the plant's size: vertices this near are at one place
# In a bake each part comes back through a float32 matrix of its own.
_DRIFT = 5e-5  # of the plant's size
_FAR_DRIFT = 2e-6  # of its distance from the origin


def welded_parts(mesh: Mesh, faces: Sequence[U32]) -> NDArray[np.bool_]:
    """Finds the parts that have a vertex at one place with another part, given their faces."""
    by_face = np.empty(mesh.face_count, np.int32)
    by_face[np.concatenate(faces)] = np.repeat(np.arange(len(faces)), [len(f) for f in faces])
    owners = np.repeat(by_face, np.diff(mesh.face_starts))
    places = _first_at_place(mesh.positions, _SAME, 0).take(mesh.corner_vertices)
    any_owner = np.empty(len(mesh.positions), np.int32)
    any_owner[places] = owners
    others = any_owner.take(places)
    differs = others != owners
    welded = np.zeros(len(faces), np.bool_)
    welded[owners[differs]] = welded[others[differs]] = True
    return welded


def closed_seams(parts: Parts, positions: F32) -> tuple[F32, NDArray[np.intp]]:
    """Closes the seams between welded parts, given all parts' vertices in the world.

    Returns the positions, and the part whose texel each vertex takes. A place belongs to the part
    there that is nearest to the root.
    """
    counts = [len(mesh.positions) for mesh in parts.meshes]
    owners = np.repeat(np.arange(len(counts)), counts)
    starts = np.cumsum([0, *counts]).tolist()
    positions = positions.copy()
    for plant in _welded_plants(parts):
        vertices = np.concatenate([np.arange(starts[part], starts[part + 1]) for part in plant])
        firsts = vertices[_first_at_place(positions[vertices], _DRIFT, _FAR_DRIFT)]
        joins = owners[firsts] != owners[vertices]
        vertices, firsts = vertices[joins], firsts[joins]
        positions[vertices], owners[vertices] = positions[firsts], owners[firsts]
    return positions, owners


def lookup_uvs(parts: Parts) -> list[F32]:
    """Returns each part's lookup UVs, with a row for each of its corners."""
    placed = zip(parts.meshes, parts.matrices, strict=True)
    positions = np.concatenate([m.positions @ at[:3, :3].T + at[:3, 3] for m, at in placed])
    _, owners = closed_seams(parts, positions.astype(np.float32))
    ends = np.cumsum([len(mesh.positions) for mesh in parts.meshes])[:-1]
    by_part = zip(np.split(parts.lookup_uvs()[owners], ends), parts.meshes, strict=True)
    return [uvs[mesh.corner_vertices] for uvs, mesh in by_part]


def _welded_plants(parts: Parts) -> Iterator[list[int]]:
    """Yields the welded parts of each plant, by level."""
    plants: dict[str, list[int]] = {}
    for index, node in enumerate(parts.nodes):
        if node.properties and WELDED_KEY in node.properties:
            plants.setdefault(str(node.properties[WELDED_KEY]), []).append(index)
    return (sorted(plant, key=parts.levels.__getitem__) for plant in plants.values())


def _first_at_place(positions: F32, of_size: float, of_distance: float) -> U32:
    columns = np.ascontiguousarray(positions.T)
    bounds = np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)
    tolerance = of_size * np.ptp(bounds, axis=0).max() + of_distance * np.abs(bounds).max()
    return _native.first_at_place(positions, max(tolerance, 1e-30))
