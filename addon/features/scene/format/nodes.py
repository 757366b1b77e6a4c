"""Plans the .node files: one for each object, and one for each material if it has several."""

from dataclasses import dataclass, field

import numpy as np

from ....core.arrays import F64
from ....core.names import unique_names
from ....core.report import Error, Report, listed, quoted
from ....snapshot import Node, Scene
from ....snapshot.axes import is_singular

_IDENTITY = np.eye(4)


@dataclass(slots=True)
class FileNode:
    name: str
    source: Node
    origin: int  # the index of that in the snapshot
    world: F64
    parent: int | None
    slot: int | None = None  # of the source's mesh, if this node draws one
    is_part: bool = False  # it draws one material of an object that has several
    children: list[int] = field(default_factory=list)


def plan_nodes(
    scene: Scene, slots: list[list[int]], is_flat: bool, report: Report
) -> list[FileNode]:
    """Returns the nodes to write. Each object keeps the index of its snapshot node.

    `slots` has the used material slots of each mesh.
    """
    nodes = [
        FileNode(node.name, node, index, _world(node), None if is_flat else node.parent)
        for index, node in enumerate(scene.nodes)
    ]
    flattened = is_singular(np.array([node.world for node in nodes])).tolist()
    orphans = []
    for index, node in enumerate(nodes[:]):
        if node.parent is not None and flattened[node.parent]:
            orphans.append(node.name)
            node.parent = None
        used = [] if node.source.mesh is None else slots[node.source.mesh]
        if len(used) == 1:
            node.slot = used[0]
            continue
        for slot in used:
            name = f"{node.name}_{scene.material(node.source.materials[slot]).name}"
            parent = None if is_flat else index
            nodes.append(FileNode(name, node.source, index, node.world, parent, slot, True))
    if orphans:
        report.warn(
            "SINGULAR_PARENT",
            f"Made roots, because their parents are scaled to zero: {listed(orphans)}",
            len(orphans),
        )
    for index, name in enumerate(unique_names([node.name for node in nodes])):
        nodes[index].name = name
        if (parent := nodes[index].parent) is not None:
            nodes[parent].children.append(index)
    return nodes


def local_matrices(nodes: list[FileNode]) -> F64:
    worlds = np.array([node.world for node in nodes])
    parents = np.array([-1 if node.parent is None else node.parent for node in nodes])
    result = worlds.copy()
    same = (parents >= 0) & (worlds == worlds[parents]).all(axis=(1, 2))
    apart = (parents >= 0) & ~same
    result[same] = _IDENTITY
    result[apart] = np.linalg.solve(worlds[parents[apart]], worlds[apart])
    for index in np.flatnonzero(~(np.abs(result) < 3e38).all(axis=(1, 2))):
        raise Error(
            "OUT_OF_RANGE",
            f"{quoted(nodes[index].name)}: its transform is too large; check its parent's scale",
        )
    return result


def _world(node: Node) -> F64:
    """Returns a node's world matrix. A skinned mesh is written in its armature's space."""
    return node.skin.armature_world if node.skin else node.matrix
