"""The scenegraph: objects and bones at rest, as translation, rotation and scale."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from .... import _native
from ....core.arrays import F64
from ....core.names import one_line, unique_names
from ....core.report import Error, Report, quoted
from ....core.trees import parents_first
from ....snapshot import Node, Scene
from ....snapshot.axes import is_singular
from ....snapshot.matrix_index import MatrixIndex
from ..options import BILLBOARD_KEY, BILLBOARDS


@dataclass(eq=False, slots=True)
class VmdNode:
    name: str
    world: F64  # in the file's space; after fitting, the one that its transform really gives
    parent: "VmdNode | None" = None
    is_bone: bool = False
    billboard: int = 0
    index: int = -1
    exact_world: F64 | None = None  # its world before fitting
    mover: tuple[str, int] | None = None  # the target of the transform tracks that it follows


@dataclass(eq=False)
class Rig:
    node: VmdNode
    bones: list[VmdNode]


@dataclass(eq=False)
class Shape:
    """An object's mesh, and the node that draws it."""

    source: Node
    node: VmdNode
    to_world: F64  # from the mesh's own space, in Blender's axes, to the file's world at rest
    rig: Rig | None = None  # None if the mesh is rigid


class Scenegraph:
    def __init__(
        self, builder: "_native.VmdBuilder", scene: Scene, to_file: F64, report: Report
    ) -> None:
        self.shapes: list[Shape] = []
        self.armature_worlds: dict[int, F64] = {}  # of the skeletons that no object stands for
        self._scene = scene
        self._to_file = to_file
        self._from_file = np.linalg.inv(to_file)
        self._report = report
        self._unordered: list[VmdNode] = []
        self._rigs: dict[int, list[Rig]] = defaultdict(list)  # by skeleton
        self._rigs_by_world: dict[int, MatrixIndex[Rig]] = defaultdict(MatrixIndex)

        placed = self._place_objects()
        parents = {node.parent for node in self._unordered}
        for source, (node, at_rest) in zip(scene.nodes, placed, strict=True):
            if source.mesh is not None and scene.meshes[source.mesh].face_count:
                self.shapes.append(self._shape(source, node, at_rest, node in parents))
        self.nodes = parents_first({node: node.parent for node in self._unordered})
        for index, node in enumerate(self.nodes):
            node.index = index
        self._add_to(builder)

    def note_center(self, parent: VmdNode, offset: F64) -> None:
        """Notes the child node that the builder gave to a mesh far from its origin."""
        world = parent.world.copy()
        world[:3, 3] += world[:3, :3] @ offset
        self.nodes.append(VmdNode(f"{parent.name}_center", world, parent, index=len(self.nodes)))

    def rigs(self) -> list[tuple[int, Rig]]:
        """Returns each rig with the index of its skeleton."""
        return [(index, rig) for index, own in self._rigs.items() for rig in own]

    def names(self) -> list[str]:
        """Returns a unique name for each node. On a clash the bone keeps its name."""
        ranked = sorted(self.nodes, key=lambda node: not node.is_bone)
        names = unique_names([node.name for node in ranked], one_line)
        return [name for _, name in sorted(zip((n.index for n in ranked), names, strict=True))]

    def _add(self, name: str, world: F64, parent: VmdNode | None) -> VmdNode:
        self._unordered.append(VmdNode(name, self._to_file @ world @ self._from_file, parent))
        return self._unordered[-1]

    def _place_objects(self) -> list[tuple[VmdNode, F64 | None]]:
        """Adds a node for each object.

        Returns each node with the matrix that takes it back to rest if a posed bone has moved it,
        and otherwise with None.
        """
        placed: list[tuple[VmdNode, F64 | None]] = []
        rigs: dict[int | None, Rig] = {}
        for index, source in enumerate(self._scene.nodes):
            parent, at_rest = (None, None) if source.parent is None else placed[source.parent]
            bone, holder = source.parent_bone, self._scene.nodes[source.parent or 0]
            if bone and source.parent in rigs and holder.skeleton == bone.skeleton:
                parent = rigs[source.parent].bones[bone.bone]
                posed = holder.matrix @ self._scene.skeletons[bone.skeleton].pose[bone.bone]
                if not is_singular(posed):
                    at_rest = self._from_file @ parent.world @ self._to_file @ np.linalg.inv(posed)
            node = self._add(source.name, _moved(source.matrix, at_rest), parent)
            node.billboard, node.mover = _billboard(source), ("node", index)
            placed.append((node, at_rest))
            if source.skeleton is not None:
                rigs[index] = self._add_rig(source.skeleton, node, source.matrix, at_rest)
        return placed

    def _add_rig(self, index: int, node: VmdNode, world: F64, at_rest: F64 | None) -> Rig:
        skeleton = self._scene.skeletons[index]
        rig = Rig(node, [])
        for bone, rest in zip(skeleton.bones, _moved(world, at_rest) @ skeleton.rest, strict=True):
            parent = node if bone.parent is None else rig.bones[bone.parent]
            rig.bones.append(self._add(bone.name, rest, parent))
            rig.bones[-1].is_bone = True
        self._rigs[index].append(rig)
        self._rigs_by_world[index].add(world, rig)
        return rig

    def _find_rig(self, skeleton: int, world: F64) -> Rig:
        """Finds the instance of an armature at `world`. A hidden armature gets its nodes now."""
        if rig := self._rigs_by_world[skeleton].find(world):
            return rig
        node = self._add(self._scene.skeletons[skeleton].name, world, None)
        node.mover = "skeleton", skeleton
        self.armature_worlds.setdefault(skeleton, world)
        return self._add_rig(skeleton, node, world, None)

    def _shape(self, source: Node, node: VmdNode, at_rest: F64 | None, is_parent: bool) -> Shape:
        if source.skin is None or source.mesh is None:
            return Shape(source, node, self._to_file @ _moved(source.matrix, at_rest))
        rig = self._find_rig(source.skin.skeleton, source.skin.armature_world)
        to_world = rig.node.world @ self._to_file @ source.skin.to_armature
        mesh = self._scene.meshes[source.mesh]
        if count := len(mesh.unweighted_vertices()):
            self._report.warn(
                "UNWEIGHTED_VERTICES",
                f"{quoted(source.name)}: {count} vertices have no weight, and were bound to the "
                "armature's own node; paint them if they should move",
                count,
            )
        assert mesh.bones is not None
        assert mesh.weights is not None
        owners = np.where(mesh.weights[:, 0] > 0, mesh.bones[:, 0], -1)
        if mesh.weights[:, 1].any() or (owners != owners[0]).any():
            return Shape(source, node, to_world, rig)
        owner = rig.node if owners[0] < 0 else rig.bones[owners[0]]
        if is_parent:  # its children do not follow the bone
            node = self._add(f"{source.name}_mesh", _moved(source.matrix, at_rest), None)
        node.parent, node.mover = owner, None
        return Shape(source, node, to_world)

    def _add_to(self, builder: "_native.VmdBuilder") -> None:
        parents = [node.parent.index if node.parent else -1 for node in self.nodes]
        wanted = np.array([node.world for node in self.nodes]).reshape(-1, 4, 4)
        try:
            worlds = _native.vmd_add_nodes(
                builder,
                wanted,
                np.array(parents, np.int32),
                np.array([node.billboard for node in self.nodes], np.uint8),
                np.array([node.is_bone for node in self.nodes], np.uint8),
            )
        except _native.Fault:
            farthest = self.nodes[int(np.abs(wanted).max(axis=(1, 2)).argmax())]
            raise Error(
                "OUT_OF_RANGE",
                f"{quoted(farthest.name)}: its transform is too large; check its scale",
            ) from None
        for node, world in zip(self.nodes, worlds, strict=True):
            node.exact_world, node.world = node.world, world


def _moved(world: F64, at_rest: F64 | None) -> F64:
    return world if at_rest is None else at_rest @ world


def _billboard(source: Node) -> int:
    value = (source.properties or {}).get(BILLBOARD_KEY, "none")
    if str(value).lower() not in BILLBOARDS:
        raise Error(
            "BAD_INPUT",
            f"{quoted(source.name)}: {BILLBOARD_KEY} is {quoted(value)}; "
            f"make it one of {', '.join(BILLBOARDS)}",
        )
    return _native.VMD_BILLBOARDS[str(value).lower()]
