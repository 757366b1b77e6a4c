"""Plans how to part the faces of a world that overlap in one plane, which would render black."""

from dataclasses import replace

import numpy as np

from .... import _native
from ....core.report import Report
from ....snapshot import Material, Scene

_STEP = 2.0**-10  # of a block; a power of two is added and taken away without rounding
_LEAST_STEP = 2.0**-21  # of the largest coordinate, which is a few roundings of float32
_SOLID, _SEE_THROUGH, _OVERLAY = range(3)  # the order of drawing


def with_overlaps_parted(scene: Scene, block_size: float, report: Report) -> Scene:
    """Gives the meshes their `face_lifts`, and hides the backs of plants that have two sides.

    Each mesh must belong to the node of the same index, and all must share one space.
    """
    reach = max(max(mesh.positions.max(), -mesh.positions.min()) for mesh in scene.meshes)
    step = max(_STEP * block_size, _LEAST_STEP * float(reach))
    orders = np.array([*map(_draw_order, scene.materials), _SOLID], np.int32)
    unnamed = len(scene.materials)
    slots = [
        np.array([unnamed if index is None else index for index in node.materials], np.int32)
        for node in scene.nodes
    ]
    described = tuple((m.handle, s, orders[s]) for m, s in zip(scene.meshes, slots, strict=True))
    levels, has_twin = _native.find_overlaps(described, block_size, step / 4)
    report.count("lifted_faces", int(np.count_nonzero(levels)))
    if not levels.any():
        return scene

    meshes, end = [], 0
    has_lone_face = np.zeros(len(orders), np.bool_)
    for mesh, used in zip(scene.meshes, slots, strict=True):
        start, end = end, end + mesh.face_count
        own, is_lone = levels[start:end], has_twin[start:end] == 0
        meshes.append(replace(mesh, face_lifts=own * np.float32(step)) if own.any() else mesh)
        if is_lone.any():
            has_lone_face[used[0 if mesh.face_slots is None else mesh.face_slots[is_lone]]] = True
    # Otherwise the far side of a plant would show through the holes of the near one.
    materials = (
        material if is_lone or order == _SOLID else replace(material, double_sided=False)
        for material, is_lone, order in zip(scene.materials, has_lone_face, orders, strict=False)
    )
    return replace(scene, meshes=tuple(meshes), materials=tuple(materials))


def _draw_order(material: Material) -> int:
    """Returns when the game draws a material. Exporters sort faces by material, not by that."""
    if "overlay" in material.name.lower():
        return _OVERLAY
    return _SOLID if material.alpha == Material.alpha else _SEE_THROUGH
