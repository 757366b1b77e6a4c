"""Finds the plants of a snapshot, and rigs each for one bake."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ....core.arrays import Vec3
from ....core.report import Error, Report
from ....snapshot import Node, Scene
from ..options import FoliageOptions
from .parts import Parts, find_parts
from .rigging import rig_plant

PLANT_KEY = "_meshport_plant"  # among the properties of a part: the name of its plant
_NEAR = 0.02  # of an object's size: bounds this close count as overlapping


def rig_scene(
    scene: Scene, rigged: Collection[str], options: FoliageOptions, cursor: Vec3, report: Report
) -> Scene:
    """Returns the scene with each plant replaced by its parts. Nodes named in `rigged` stay."""
    done = [node.name in rigged for node in scene.nodes]
    kept = [n if d else n._replace(mesh=None) for n, d in zip(scene.nodes, done, strict=True)]
    rest = [n._replace(mesh=None) if d else n for n, d in zip(scene.nodes, done, strict=True)]
    if not any(n.mesh is not None and scene.meshes[n.mesh].face_count for n in rest):
        return scene
    pieces = find_parts(replace(scene, nodes=tuple(rest)))
    nodes, meshes = kept, list(scene.meshes)
    refusals = []
    groups = _group_plants(pieces)
    if options.roots == "cursor":
        groups = [[index for group in groups for index in group]]
    for group in groups:
        name = pieces.names[group[0]]
        try:
            plant = rig_plant(name, _subset(pieces, group), options, cursor, report)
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


def _group_plants(pieces: Parts) -> list[list[int]]:
    """Groups pieces whose bounds overlap, as bark and leaves do, with the lowest piece first."""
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


def _subset(pieces: Parts, group: list[int]) -> Parts:
    return Parts(
        names=[pieces.names[index] for index in group],
        nodes=[pieces.nodes[index] for index in group],
        meshes=[pieces.meshes[index] for index in group],
        parents=list(range(len(group))),
        levels=[0] * len(group),
        stored_orders=[None] * len(group),
        matrices=pieces.matrices[group],
    )
