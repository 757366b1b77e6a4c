"""Brings a changed file into the coordinates of its earlier import.

An exporter centres each selection anew, so the same block has other coordinates in every file.
"""

from dataclasses import replace

import numpy as np

from ....core.arrays import F64
from ....snapshot import Mesh, Scene
from .header import Header
from .import_placement import FAR
from .world import blocks_to_scene

_FRAME_KEYS = ("exporter", "export_offset", "block_scale", "block_origin_offset", "z_up")


def reframed(scene: Scene, header: Header, earlier: Header) -> tuple[Scene, Header]:
    """Returns the meshes with each block where `earlier` has it, and the header that says so.

    Another world, or a distant part of this one, keeps its own offset. It would be out of sight.
    """
    kept = replace(header, **{key: getattr(earlier, key) for key in _FRAME_KEYS})
    distance = np.abs(np.subtract(header.export_offset, earlier.export_offset)).max()
    lows = np.maximum(header.export_bounds_min, earlier.export_bounds_min)
    is_apart = (lows > np.minimum(header.export_bounds_max, earlier.export_bounds_max)).any()
    if (is_apart and header.world_name != earlier.world_name) or distance > 2 * FAR:
        kept = replace(kept, export_offset=header.export_offset)
    matrix = blocks_to_scene(kept, np.eye(4)) @ np.linalg.inv(blocks_to_scene(header, np.eye(4)))
    if not np.allclose(matrix, np.eye(4), rtol=0, atol=1e-9):
        scale = kept.block_scale / header.block_scale
        scene = replace(scene, meshes=tuple(_moved(mesh, matrix, scale) for mesh in scene.meshes))
    return scene, kept


def _moved(mesh: Mesh, matrix: F64, scale: float) -> Mesh:
    linear, normals = matrix[:3, :3].T, mesh.normals
    return replace(
        mesh,
        positions=(mesh.positions @ linear + matrix[:3, 3]).astype(np.float32),
        normals=normals
        and normals._replace(values=(normals.values @ linear / scale).astype(np.float32)),
        face_lifts=None if mesh.face_lifts is None else mesh.face_lifts * np.float32(scale),
    )
