"""Converts a snapshot's lengths to metres."""

from dataclasses import replace

import numpy as np

from ..core.arrays import F64
from .clip import Clip, Track
from .lights_cameras import Camera, Light
from .mesh import Mesh
from .rig import Skeleton
from .scene import Node, Scene

_MATRICES = "transform", "poses"
_LENGTHS = "light.reach", "camera.ortho_height", "camera.near", "camera.far"


def in_metres(scene: Scene) -> Scene:
    """Returns the scene with a unit scale of 1. It looks the same, and nothing gains a scale."""
    unit = scene.unit_scale
    if unit == 1:
        return scene
    return replace(
        scene,
        nodes=tuple(_node(node, unit) for node in scene.nodes),
        meshes=tuple(_mesh(mesh, unit) for mesh in scene.meshes),
        skeletons=tuple(_skeleton(skeleton, unit) for skeleton in scene.skeletons),
        clips=tuple(_clip(clip, scene) for clip in scene.clips),
        unit_scale=1.0,
    )


def _moved(matrices: F64, unit: float) -> F64:
    result = matrices.copy()
    result[..., :3, 3] *= unit
    return result


def _node(node: Node, unit: float) -> Node:
    skin = node.skin and node.skin._replace(
        to_armature=_moved(node.skin.to_armature, unit),
        armature_world=_moved(node.skin.armature_world, unit),
    )
    return node._replace(
        matrix=_moved(node.matrix, unit),
        skin=skin,
        light=node.light and _light(node.light, unit),
        camera=node.camera and _camera(node.camera, unit),
    )


def _power_factor(light: Light, unit: float) -> float:
    """Returns what keeps surfaces as bright, when their distances from the light change."""
    return 1.0 if light.kind == "SUN" else unit**2


def _light(light: Light, unit: float) -> Light:
    width, height = light.size
    return replace(
        light,
        energy=light.energy * _power_factor(light, unit),
        reach=light.reach * unit,
        size=(width * unit, height * unit),
    )


def _camera(camera: Camera, unit: float) -> Camera:
    height = camera.ortho_height and camera.ortho_height * unit
    return replace(camera, near=camera.near * unit, far=camera.far * unit, ortho_height=height)


def _mesh(mesh: Mesh, unit: float) -> Mesh:
    factor = np.float32(unit)
    with np.errstate(over="ignore"):  # Mesh refuses a position that has become infinite
        morphs = tuple(each._replace(positions=each.positions * factor) for each in mesh.morphs)
        return replace(mesh, positions=mesh.positions * factor, morphs=morphs)


def _skeleton(skeleton: Skeleton, unit: float) -> Skeleton:
    return replace(
        skeleton,
        bones=tuple(bone._replace(length=bone.length * unit) for bone in skeleton.bones),
        rest=_moved(skeleton.rest, unit),
        pose=_moved(skeleton.pose, unit),
    )


def _clip(clip: Clip, scene: Scene) -> Clip:
    return clip._replace(tracks=tuple(t._replace(values=_values(t, scene)) for t in clip.tracks))


def _values(track: Track, scene: Scene) -> F64:
    unit = scene.unit_scale
    if track.property in _MATRICES:
        return _moved(track.values, unit)
    if track.property == "light.energy" and (light := scene.nodes[track.item].light):
        return track.values * _power_factor(light, unit)
    return track.values * unit if track.property in _LENGTHS else track.values
