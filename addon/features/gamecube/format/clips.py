"""The clips of a model: one for each action, with all that it moves and changes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64
from ....core.names import one_line, unique_names
from ....core.report import Progress, Report, Steps, faults_of, listed, quoted
from ....snapshot import Scene
from ....snapshot.axes import is_singular
from .graph import Scenegraph, VmdNode
from .looks import Looks


class _NodeMotion(NamedTuple):
    """Nodes that move together: by `changes` @ `undo` on each frame, in the space of `space`."""

    space: VmdNode
    nodes: list[VmdNode]
    changes: F64  # (frames, nodes, 4, 4)
    undo: F64


class Clips:
    def __init__(
        self, scene: Scene, graph: Scenegraph, looks: Looks, to_file: F64, report: Report
    ) -> None:
        self.stats: dict[str, dict[str, float]] = {}
        self._scene = scene
        self._graph = graph
        self._looks = looks
        self._to_file = to_file
        self._report = report
        self._movers: dict[int, list[_NodeMotion]] = defaultdict(list)  # by clip of the scene
        tracks: dict[tuple[object, ...], list[tuple[int, F64]]] = defaultdict(list)
        for number, clip in enumerate(scene.clips):
            for track in clip.tracks:
                tracks[track[:3]].append((number, track.values))
        for index, rig in graph.rigs():
            skeleton, own = scene.skeletons[index], tracks["skeleton", index, "poses"]
            own = sorted(own, key=lambda each: each[0] != skeleton.first_clip)
            for number, poses in own if self._can_animate(rig.node) else ():
                mover = _NodeMotion(rig.node, rig.bones, poses, np.linalg.inv(skeleton.rest))
                self._movers[number].append(mover)
        flat = set()
        for node in graph.nodes if tracks else ():
            if node.mover and (own := tracks[(*node.mover, "transform")]):
                if not self._can_animate(node):
                    flat.add(node.name)
                    continue
                to_own = np.linalg.inv(self._present(*node.mover))
                for number, places in own:
                    changes = (to_own @ places)[:, None]
                    self._movers[number].append(_NodeMotion(node, [node], changes, np.eye(4)))
        for number in looks.clips:
            self._movers.setdefault(number, [])
        if flat:
            report.warn(
                "ZERO_SCALE",
                "Scaled to zero on the current frame, and so left without motion: "
                f"{listed(sorted(flat))}; export from a frame where they have a size",
                len(flat),
            )

    def __len__(self) -> int:
        return len(self._movers)

    def encode(self, builder: "_native.VmdBuilder", size: float, share: float) -> Steps[None]:
        """Adds every clip, so that no vertex is off by more than `share` of `size`.

        Call it once the scenegraph is complete.
        """
        boxes = self._boxes()
        sources = [self._scene.clips[number] for number in self._movers]
        names = unique_names([source.name for source in sources], one_line)
        for name, source, (number, movers) in zip(
            names, sources, self._movers.items(), strict=True
        ):
            yield Progress(len(self.stats) / len(names), "Encoding clips")
            moved = np.array([node.index for mover in movers for node in mover.nodes], np.int32)
            order = moved.argsort()
            still = np.empty((source.frame_count, 0, 4, 4))
            motions = np.concatenate([still, *map(self._motions, movers)], axis=1)
            with faults_of(name):
                self._looks.add_to(builder, number)
                added = _native.vmd_add_clip(
                    builder,
                    name.encode(errors="replace"),
                    source.rate,
                    moved[order],
                    motions.take(order, axis=1),
                    boxes,
                    size,
                    share,
                )
            if added.is_approximate:
                node = self._graph.nodes[added.worst_node]
                self._warn_of_error(name, node, added.worst_error, share * size)
            self.stats[name] = {
                "frames": source.frame_count,
                "tracks": added.tracks,
                "keys": added.keys,
                "bytes": added.size,
                "worst_error": added.worst_error,
            }

    def _present(self, target: str, item: int) -> F64:
        """Returns the transform that a target's tracks replace."""
        if target == "node":
            return self._scene.local_matrix(item)
        return self._graph.armature_worlds[item]

    def _can_animate(self, node: VmdNode) -> bool:
        """Tells whether the node can be animated. One that is flat at rest has lost its shape."""
        return not (node.exact_world is None or is_singular(node.exact_world))

    def _motions(self, mover: _NodeMotion) -> F64:
        assert mover.space.exact_world is not None
        space = mover.space.exact_world @ self._to_file
        motions: F64 = space @ mover.changes @ (mover.undo @ np.linalg.inv(space))
        return motions

    def _boxes(self) -> F64:
        """Returns for each node the bounds of the vertices that it moves directly, at rest."""
        boxes = np.empty((len(self._graph.nodes), 2, 3))
        boxes[:, 0], boxes[:, 1] = 1e300, -1e300
        for shape in self._graph.shapes:
            assert shape.source.mesh is not None
            mesh = self._scene.meshes[shape.source.mesh]
            if rig := shape.rig:
                owners = [node.index for node in (*rig.bones, rig.node)]
                own = _native.vmd_bone_boxes(mesh.handle, shape.to_world, len(rig.bones))
            else:
                owners, own = [shape.node.index], np.array([mesh.bounds(shape.to_world)])
            used = own[:, 0, 0] <= own[:, 1, 0]
            places, own = np.array(owners)[used], own[used]
            boxes[places, 0] = np.minimum(boxes[places, 0], own[:, 0])
            boxes[places, 1] = np.maximum(boxes[places, 1], own[:, 1])
        return boxes

    def _warn_of_error(self, clip: str, node: VmdNode, error: float, tolerance: float) -> None:
        self._report.warn(
            "CLIP_APPROXIMATED",
            f"{quoted(node.name)} is off by up to {error:.3g} in the clip {quoted(clip)}, where "
            f"the tolerance is {tolerance:.3g}: keys hold no shear, and only 65,536 steps; "
            "scale it and its parents evenly, or let it travel less far",
        )
