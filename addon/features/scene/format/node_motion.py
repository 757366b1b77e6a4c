"""Turns a clip's transform tracks into the local matrices of the nodes that a file has.

Those differ from the snapshot's where a scene is flattened, and around a skinned mesh, whose node
goes where its armature goes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import zip_longest
from typing import Literal, NamedTuple

import numpy as np

from ....core.arrays import F64
from ....snapshot import Clip, Scene
from ....snapshot.axes import inverted
from ....snapshot.matrix_index import MatrixIndex, is_near
from .nodes import FileNode


class _Link(NamedTuple):
    """One step from a space to the one above it."""

    # From a node to its parent or its bone; from the bone that holds a node to its armature; or
    # from the armature of a skinned node to the world, if that armature has no node.
    kind: Literal["node", "bone", "armature"]
    node: int


class NodeMotion:
    """`on_bones` are the nodes whose local matrices lead to a bone of their parent."""

    def __init__(self, scene: Scene, nodes: list[FileNode], on_bones: Collection[int]) -> None:
        self._scene = scene
        self._present = cache(self._present_matrix)
        self._armatures: dict[int, MatrixIndex[int]] = defaultdict(MatrixIndex)  # by skeleton
        self._siblings: dict[tuple[int, int | None], int] = {}
        for index, source in enumerate(scene.nodes):
            if source.skeleton is not None:
                self._armatures[source.skeleton].add(source.matrix, index)
                self._siblings[source.skeleton, source.parent] = index
        anchors = [self._anchor(index) for index in range(len(scene.nodes))]
        # For each node, the links up from it and from its parent, to where they meet.
        self._paths: dict[int, tuple[list[_Link], list[_Link]]] = {}
        self._watchers: dict[tuple[str, int, str], set[int]] = defaultdict(set)
        for index, node in enumerate(nodes):
            space = None if node.parent is None else anchors[node.parent]
            space = _Link("bone", index) if index in on_bones else space
            self._paths[index] = up, down = self._meet(anchors[node.origin], space)
            for link in (*up, *down):
                self._watchers[self._track(link)].add(index)

    def local_matrices(self, clip: Clip) -> dict[int, F64]:
        """Returns for each node that the clip moves its (frames, 4, 4), in Blender's axes."""
        tracks: dict[tuple[str, int, str], F64] = {t[:3]: t.values for t in clip.tracks}

        def product(links: list[_Link]) -> F64:
            result = np.eye(4)
            for link in links:
                values = tracks.get(self._track(link))
                if values is not None and link.kind == "bone":
                    values = values[:, self._bone(link)[1]]
                result = (self._present(link) if values is None else values) @ result
            return result

        matrices = {}
        for index in sorted({index for key in tracks for index in self._watchers.get(key, ())}):
            up, down = self._paths[index]
            matrices[index] = inverted(product(down)) @ product(up) if down else product(up)
        return matrices

    def _anchor(self, index: int) -> _Link:
        """Returns the link whose space a node of the snapshot has in the file."""
        nodes = self._scene.nodes
        skin, parent = nodes[index].skin, nodes[index].parent
        if skin is None:
            return _Link("node", index)
        for own in parent, self._siblings.get((skin.skeleton, parent)):
            if own is None or nodes[own].skeleton != skin.skeleton:
                continue
            if is_near(nodes[own].matrix, skin.armature_world):
                return _Link("node", own)
        own = self._armatures[skin.skeleton].find(skin.armature_world)
        return _Link("armature", index) if own is None else _Link("node", own)

    def _meet(self, first: _Link, second: _Link | None) -> tuple[list[_Link], list[_Link]]:
        """Returns the links from each of two spaces up to the first one that both lie in."""
        ways: tuple[dict[_Link | None, None], ...] = {}, {}
        for steps in zip_longest(self._way_up(first), self._way_up(second)):
            for side, link in enumerate(steps):
                ways[side][link] = None
                if link in ways[1 - side]:
                    up, down = (list(way)[: list(way).index(link)] for way in ways)
                    return [*filter(None, up)], [*filter(None, down)]
        raise AssertionError("both ways end in the world")

    def _way_up(self, link: _Link | None) -> Iterator[_Link | None]:
        """Yields the link and those above it, and then None for the world."""
        while link:
            yield link
            parent = self._scene.nodes[link.node].parent
            if link.kind == "node" and self._scene.holding_bone(link.node):
                link = _Link("bone", link.node)
            else:
                link = None if link.kind == "armature" or parent is None else _Link("node", parent)
        yield None

    def _bone(self, link: _Link) -> tuple[int, int]:
        bone = self._scene.nodes[link.node].parent_bone
        assert bone
        return bone

    def _track(self, link: _Link) -> tuple[str, int, str]:
        if link.kind == "bone":
            return "skeleton", self._bone(link)[0], "poses"
        skin = self._scene.nodes[link.node].skin
        if link.kind == "armature" and skin:
            return "skeleton", skin.skeleton, "transform"
        return "node", link.node, "transform"

    def _present_matrix(self, link: _Link) -> F64:
        if link.kind == "bone":
            skeleton, bone = self._bone(link)
            return np.asarray(self._scene.skeletons[skeleton].pose[bone])
        skin = self._scene.nodes[link.node].skin
        if link.kind == "armature" and skin:
            return skin.armature_world
        return self._scene.local_matrix(link.node)
