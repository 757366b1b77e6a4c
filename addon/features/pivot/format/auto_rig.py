"""Finds the plants of a snapshot, and rigs each for one bake."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ....core.arrays import F64, Vec3
from ....core.report import Report
from ....snapshot import Mesh, Node, Scene
from ..options import FoliageOptions
from .parts import Parts, find_parts
from .rigging import rig_plant

PLANT_KEY = "_meshport_plant"  # among the properties of a part: the name of its plant
_NEAR = 0.02  # of an object's size: bounds this close count as overlapping
_FLATTEST = 0.25  # the height of a floor, as a share of its narrower side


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
    placed = enumerate(zip(pieces.meshes, pieces.matrices, strict=True))
    bounds = {index: mesh.bounds(matrix) for index, (mesh, matrix) in placed if mesh.face_count}
    floors = [] if options.roots == "cursor" else _find_floors(pieces, bounds)
    groups = _group_plants({index: box for index, box in bounds.items() if index not in floors})
    if options.roots == "cursor":
        groups = [[index for group in groups for index in group]]
    is_alone = len(groups) == 1 and not any(done)
    for group in groups + [[index] for index in floors]:
        name, is_floor = pieces.names[group[0]], group[0] in floors
        plant = rig_plant(
            name,
            _subset(pieces, group),
            options,
            cursor,
            report,
            is_floor=is_floor,
            is_alone=is_alone and not is_floor,
        )
        first, foliage = len(nodes), plant.foliage
        first_root = int(foliage.levels.argmin())  # whose name the files take
        for index, parent in enumerate(foliage.parents.tolist()):
            nodes.append(
                Node(
                    name if index == first_root else plant.names[index],
                    foliage.matrices[index],
                    len(meshes) + index,
                    plant.materials,
                    None if parent < 0 else first + parent,
                    properties=plant.properties[index] | {PLANT_KEY: name},
                )
            )
        meshes += plant.meshes
    return replace(scene, nodes=tuple(nodes), meshes=tuple(meshes))


def _find_floors(pieces: Parts, bounds: dict[int, F64]) -> list[int]:
    """Finds the flat, unbroken objects that others stand on."""
    boxes = np.array(list(bounds.values()))
    middles, bottoms, tops = boxes[:, :, :2].mean(axis=1), boxes[:, 0, 2], boxes[:, 1, 2]
    floors = []
    for index, (low, high) in bounds.items():
        size = high - low
        if not size[2] < _FLATTEST * size[:2].min():
            continue
        over = ((middles >= low[:2]) & (middles <= high[:2])).all(axis=1)
        slack = 0.25 * (tops - bottoms)
        stands = over & (bottoms <= high[2] + slack) & (tops - slack > low[2])
        stands[list(bounds).index(index)] = False
        carries_it = over & (bottoms < low[2] - slack)  # as a trunk does a flat crown
        if stands.any() and carries_it.sum() < stands.sum():
            cover = _level_area(pieces.meshes[index], pieces.matrices[index])
            floors += [index] if cover > 0.45 * size[0] * size[1] else []
    return floors


def _level_area(mesh: Mesh, matrix: F64) -> float:
    """Returns the area that the mesh covers from above, or 0 if it is mostly steep, as grass is."""
    if mesh.triangles is None:
        return 0.0
    a, b, c = (mesh.positions @ matrix[:3, :3].T)[mesh.corner_vertices[mesh.triangles.T]]
    normals = np.cross(b - a, c - a)
    level = float(np.abs(normals[:, 2]).sum())
    return level / 2 if level > 0.65 * np.linalg.norm(normals, axis=1).sum() else 0.0


def _group_plants(bounds: dict[int, F64]) -> list[list[int]]:
    """Groups pieces whose bounds overlap, as bark and leaves do, with the lowest piece first."""
    groups: list[list[int]] = []
    boxes = np.empty((0, 2, 3))
    for index, own in bounds.items():
        group, box = [index], own + _NEAR * (own[1] - own[0]).max() * np.array([[-1], [1]])
        while (met := ((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1)).any():
            corners = np.concatenate([box, *boxes[met]])
            box, boxes = np.array([corners.min(axis=0), corners.max(axis=0)]), boxes[~met]
            for place in np.flatnonzero(met)[::-1]:
                group += groups.pop(place)
        groups.append(group)
        boxes = np.concatenate([boxes, box[None]])
    return [sorted(group, key=lambda index: (bounds[index][0, 2], index)) for group in groups]


def _subset(pieces: Parts, group: list[int]) -> Parts:
    return Parts(
        names=[pieces.names[index] for index in group],
        nodes=[pieces.nodes[i]._replace(properties=dict(pieces.properties(i))) for i in group],
        meshes=[pieces.meshes[index] for index in group],
        parents=list(range(len(group))),
        levels=[0] * len(group),
        stored_orders=[None] * len(group),
        matrices=pieces.matrices[group],
    )
