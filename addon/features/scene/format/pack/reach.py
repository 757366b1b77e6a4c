"""How far each node reaches, which tells how far an error in its keys moves a vertex."""

from typing import NamedTuple

import numpy as np

from .....core.arrays import F64
from .....snapshot import Mesh, Scene, SkinBinding
from .builder import PACK
from .hierarchy import Hierarchy

_VIEW_REACH = 10.0  # metres, for what a light or a camera looks at


class Reach(NamedTuple):
    """Upper bounds over all clips."""

    radius: float  # of all that moves with the node, in its own space
    stretch: float  # of lengths, by its own scale and shear
    outer_stretch: float  # by all its ancestors'


def morph_lengths(mesh: Mesh) -> F64:
    """Returns how far each morph target moves its farthest vertex."""
    return np.array([_longest(morph.positions) for morph in mesh.morphs])


def find_reaches(scene: Scene, hierarchy: Hierarchy) -> list[Reach]:
    nodes = hierarchy.nodes
    radii = _own_radii(scene, hierarchy)
    stretches = [_stretch(**node.motion.fields) for node in nodes]
    for node in nodes:
        if node.parent is not None and node.flags & PACK["NO_PARENT_SCALE"]:
            stretches[node.parent] = max(stretches[node.parent], 1.0)
    for index in range(len(nodes) - 1, -1, -1):
        if (parent := nodes[index].parent) is not None:
            offset = _longest(nodes[index].motion.fields["translation"])
            radii[parent] = max(radii[parent], offset + stretches[index] * radii[index])
    outer: list[float] = []
    for node in nodes:
        if node.parent is None:
            outer.append(1.0)
        else:
            inherits = not node.flags & PACK["NO_PARENT_SCALE"]
            outer.append(outer[node.parent] * (stretches[node.parent] if inherits else 1))
    return [Reach(*each) for each in zip(radii, stretches, outer, strict=True)]


def _stretch(scale: F64, shear: F64, **_: F64) -> float:
    return float(np.abs(scale).max()) + _longest(shear * scale[:, [1, 2, 2]])


def _own_radii(scene: Scene, hierarchy: Hierarchy) -> list[float]:
    radii = np.zeros(len(hierarchy.nodes))
    of_meshes = [_longest(mesh.positions) + morph_lengths(mesh).sum() for mesh in scene.meshes]
    for skeleton, armature in hierarchy.rigs:
        lengths = [bone.length for bone in scene.skeletons[skeleton].bones]
        radii[armature + 1 : armature + 1 + len(lengths)] = lengths
    for index, node in enumerate(hierarchy.nodes):
        source = None if node.source is None else scene.nodes[node.source]
        if source and (source.light or source.camera):
            radii[index] = _VIEW_REACH
        elif source and source.mesh is not None:
            radii[index] = max(radii[index], of_meshes[source.mesh])
            if source.skin and node.rig is not None:
                armature = hierarchy.rigs[node.rig].armature
                found = _skin_radii(scene, scene.meshes[source.mesh], source.skin)
                rig = radii[armature : armature + len(found)]
                np.maximum(rig, found, out=rig)
    result: list[float] = radii.tolist()
    return result


def _skin_radii(scene: Scene, mesh: Mesh, skin: SkinBinding) -> F64:
    """Returns how far the vertices of the armature, and then of each bone, lie from its origin."""
    if mesh.bones is None or mesh.weights is None:  # it has no faces
        return np.zeros(1)
    heads = scene.skeletons[skin.skeleton].rest[:, :3, 3]
    points = mesh.positions @ skin.to_armature[:3, :3].T + skin.to_armature[:3, 3]
    vertices, influences = np.nonzero(mesh.weights)
    bones = mesh.bones[vertices, influences]
    radii = np.zeros(1 + len(heads))
    radii[0] = _longest(points)
    np.maximum.at(radii, 1 + bones, np.linalg.norm(points[vertices] - heads[bones], axis=1))
    radii += morph_lengths(mesh).sum() * np.linalg.norm(skin.to_armature[:3, :3], 2)
    return radii


def _longest(vectors: "np.typing.ArrayLike") -> float:
    return float(np.square(vectors, dtype=np.float64).sum(axis=1).max(initial=0) ** 0.5)
