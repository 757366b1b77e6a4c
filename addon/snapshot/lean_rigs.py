"""Drops the bones that move nothing. Poses are in the armature's space, so the rest keep theirs."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..core.arrays import F64
from .axes import is_singular
from .clip import Track
from .rig import Bone, BoneRef, Skeleton
from .scene import Node, Scene

_SHEAR = 1e-4  # the cosine between two axes that still counts as a right angle


def with_deforming_bones(scene: Scene, *, inherits_scale: bool) -> Scene:
    """Keeps only bones with weights or a child object, each under its nearest kept ancestor.

    A skeleton that moves nothing at all stays whole, since it is there for its clips. In a format
    that `inherits_scale`, a bone becomes a root if its new parent's scale would shear it.
    """
    kept = {index: sorted(bones) for index, bones in _used_bones(scene).items() if bones}
    places = {index: {old: new for new, old in enumerate(own)} for index, own in kept.items()}
    skeletons = list(scene.skeletons)
    all_poses = _all_poses(scene)
    for index, own in places.items():
        poses = np.concatenate(all_poses[index]) if inherits_scale else None
        skeletons[index] = _lean_skeleton(skeletons[index], own, poses)

    meshes = list(scene.meshes)
    variants: dict[int, dict[tuple[int, ...], int]] = defaultdict(dict)

    def renumbered(index: int, skeleton: int) -> int:
        """Returns the mesh with new bone numbers. Rigs that share a mesh may keep other bones."""
        known, bones, mesh = variants[index], tuple(kept.get(skeleton, ())), scene.meshes[index]
        if bones not in known:
            if bones and mesh.bones is not None and mesh.weights is not None:
                numbers = np.searchsorted(bones, mesh.bones) * (mesh.weights > 0)
                mesh = replace(mesh, bones=numbers.astype(np.int32))
            if known:
                meshes.append(mesh)
            known[bones] = len(meshes) - 1 if known else index
            meshes[known[bones]] = mesh
        return known[bones]

    def lean_node(node: Node) -> Node:
        if node.skin and node.mesh is not None:
            node = node._replace(mesh=renumbered(node.mesh, node.skin.skeleton))
        if held := node.parent_bone:
            bone = places[held.skeleton][held.bone]
            node = node._replace(parent_bone=BoneRef(held.skeleton, bone))
        return node

    def lean_track(track: Track) -> Track:
        if track.property != "poses" or track.item not in kept:
            return track
        return track._replace(values=track.values.take(kept[track.item], axis=1))

    nodes = tuple(map(lean_node, scene.nodes))
    clips = tuple(clip._replace(tracks=tuple(map(lean_track, clip.tracks))) for clip in scene.clips)
    return replace(
        scene, nodes=nodes, meshes=tuple(meshes), skeletons=tuple(skeletons), clips=clips
    )


def _used_bones(scene: Scene) -> dict[int, set[int]]:
    used: dict[int, set[int]] = defaultdict(set)
    skins = {(n.mesh, n.skin.skeleton) for n in scene.nodes if n.skin and n.mesh is not None}
    for index, skeleton in skins:
        mesh = scene.meshes[index]
        if mesh.bones is not None and mesh.weights is not None:
            used[skeleton].update(np.unique(mesh.bones[mesh.weights > 0]).tolist())
    for node in scene.nodes:
        if node.parent_bone:
            used[node.parent_bone.skeleton].add(node.parent_bone.bone)
    return used


def _all_poses(scene: Scene) -> list[list[F64]]:
    """Returns for each skeleton its present pose, and its poses in each clip."""
    poses = [[skeleton.pose[None]] for skeleton in scene.skeletons]
    for track in (track for clip in scene.clips for track in clip.tracks):
        if track.property == "poses":
            poses[track.item].append(track.values)
    return poses


def _lean_skeleton(skeleton: Skeleton, places: dict[int, int], poses: F64 | None) -> Skeleton:
    holders: dict[int | None, int | None] = {None: None}  # each bone, or its nearest kept ancestor
    bones: list[Bone] = []
    for index, bone in enumerate(skeleton.bones):
        parent = holders[bone.parent]
        holders[index] = index if index in places else parent
        if index not in places:
            continue
        is_new = parent is not None and parent != bone.parent
        if is_new and poses is not None and _shears(poses[:, parent], poses[:, index]):
            parent = None
        bones.append(bone._replace(parent=None if parent is None else places[parent]))
    kept = list(places)
    return replace(skeleton, bones=tuple(bones), rest=skeleton.rest[kept], pose=skeleton.pose[kept])


def _shears(parents: F64, children: F64) -> bool:
    """Tells whether on some frame no translation, rotation and scale lead to the child."""
    if is_singular(parents).any():
        return True
    axes = np.linalg.solve(parents[:, :3, :3], children[:, :3, :3])
    products = axes.transpose(0, 2, 1) @ axes
    lengths = np.linalg.norm(axes, axis=1)
    allowed = _SHEAR * lengths[:, :, None] * lengths[:, None]
    return bool((np.abs(products) * (1 - np.eye(3)) > allowed).any())
