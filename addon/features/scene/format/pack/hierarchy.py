"""Plans a pack's nodes: one for each object and each bone, with its transform in each clip."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .....core.arrays import F64
from .....core.report import Report
from .....snapshot import Scene
from .....snapshot.axes import AXES, converted, inverted
from ...options import SceneOptions
from ..node_motion import NodeMotion
from ..nodes import FileNode, local_matrices, plan_nodes
from .builder import PACK
from .motion import Frames, Motion, bone_motions, split


@dataclass(slots=True)
class PackNode:
    name: str
    parent: int | None
    motion: Motion
    source: int | None = None  # the snapshot's node, unless it is a bone
    flags: int = 0
    properties: dict[str, object] | None = None
    rig: int | None = None  # that skins its mesh


class Rig(NamedTuple):
    """A skeleton in one place. The nodes of its bones follow its armature's."""

    skeleton: int
    armature: int


@dataclass
class Hierarchy:
    nodes: list[PackNode] = field(default_factory=list)  # parents first
    rigs: list[Rig] = field(default_factory=list)


def plan_hierarchy(scene: Scene, options: SceneOptions, report: Report) -> Hierarchy:
    """Takes the text form's nodes, but none for materials: a pack's node draws several."""
    planned = plan_nodes(scene, [[0]] * len(scene.meshes), options.is_flat, report)
    return _Planner(scene, AXES[options.axes]).plan(planned)


class _Planner:
    def __init__(self, scene: Scene, axes: F64) -> None:
        self._scene = scene
        self._axes = axes
        self._result = Hierarchy()
        self._bones: dict[int, list[tuple[Motion, int]]] = {}  # by skeleton

    def plan(self, planned: list[FileNode]) -> Hierarchy:
        scene, nodes = self._scene, self._result.nodes
        held = {
            i: b
            for i, n in enumerate(planned)
            if n.parent is not None and (b := scene.holding_bone(i))
        }
        tracks: dict[int, dict[int, F64]] = defaultdict(dict)
        if scene.clips:
            moving = NodeMotion(scene, planned, held)
            for number, clip in enumerate(scene.clips):
                for index, matrices in moving.local_matrices(clip).items():
                    tracks[index][number] = matrices
        armatures, rests = _find_armatures(planned), local_matrices(planned)
        places: list[int] = []
        rigs = {}
        for index, node in enumerate(planned):
            source, parent = node.source, None if node.parent is None else places[node.parent]
            if parent is not None and index in held:
                parent += 1 + held[index].bone
                rests[index] = inverted(scene.parent_space(index)) @ node.world
            places.append(len(nodes))
            motion = split(self._frames(rests[index], tracks[index]))
            flags = PACK["HIDDEN"] * source.hidden
            nodes.append(PackNode(node.name, parent, motion, index, flags, source.properties))
            if source.skeleton is not None:
                rigs[index] = self._add_bones(source.skeleton)
            elif source.skin and armatures[index] == index:
                rigs[index] = self._add_bones(source.skin.skeleton)
        for index, armature in armatures.items():
            nodes[places[index]].rig = rigs[armature]
        return self._result

    def _frames(self, rest: F64, clips: dict[int, F64]) -> Frames:
        """Returns them in the file's axes."""
        spans, end = {}, 1
        for number, values in clips.items():
            spans[number] = slice(end, end + len(values))
            end += len(values)
        return Frames(converted(np.concatenate([rest[None], *clips.values()]), self._axes), spans)

    def _add_bones(self, index: int) -> int:
        """Adds a rig below the last node, and returns its index."""
        nodes, rigs, skeleton = self._result.nodes, self._result.rigs, self._scene.skeletons[index]
        if index not in self._bones:
            clips = {
                number: track.values
                for number, clip in enumerate(self._scene.clips)
                for track in clip.tracks
                if track.property == "poses" and track.item == index
            }
            poses = self._frames(skeleton.pose, clips)
            self._bones[index] = bone_motions(skeleton, poses)
        armature = len(nodes) - 1
        for bone, (motion, flags) in zip(skeleton.bones, self._bones[index], strict=True):
            parent = armature if bone.parent is None else armature + 1 + bone.parent
            nodes.append(PackNode(bone.name, parent, motion, None, flags, bone.properties))
        rigs.append(Rig(index, armature))
        return len(rigs) - 1


def _find_armatures(planned: list[FileNode]) -> dict[int, int]:
    """Returns for each skinned node the node that holds its bones.

    That is the armature in the same place. If it is not exported, its first skinned node stands in.
    """
    candidates: dict[int, list[int]] = defaultdict(list)  # by skeleton
    for index, node in enumerate(planned):
        if node.source.skeleton is not None:
            candidates[node.source.skeleton].append(index)
    worlds, found = np.array([node.world for node in planned]), {}
    for index, node in enumerate(planned):
        if node.source.skin:
            own = candidates[node.source.skin.skeleton]
            distances = np.abs(worlds[own] - node.world).max(axis=(1, 2))
            if distances.min(initial=np.inf) <= 1e-5 * np.abs(node.world).max():
                found[index] = own[distances.argmin()]
            else:
                found[index] = index
                own.append(index)
    return found
