"""A scene's nodes, and the meshes, materials and skeletons that they refer to."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..core.arrays import F64
from .clip import Clip
from .lights_cameras import Camera, Light
from .material import Image, Material
from .mesh import Mesh
from .rig import BoneRef, Motion, Skeleton, SkinBinding
from .world import World


class InstancePath(NamedTuple):
    """Where an instance comes from. The numbers identify objects within one capture only."""

    instancer: int
    path: tuple[int, ...]  # its place in each nested instance, innermost first
    lineage: tuple[int, ...]  # the object that it is an instance of, then that one's ancestors


class Node(NamedTuple):
    """An object, or one instance of it. This is a tuple because scenes hold thousands."""

    name: str
    matrix: F64  # (4, 4), from the node's space to the world
    mesh: int | None = None
    materials: tuple[int | None, ...] = (None,)  # for each slot of the mesh; None if it is empty
    parent: int | None = None
    skin: SkinBinding | None = None  # the mesh is then at rest, and has weights
    morph_weights: tuple[float, ...] = ()  # for each of the mesh's morphs, which it does not hold
    skeleton: int | None = None  # if the node is an armature
    parent_bone: BoneRef | None = None
    light: Light | None = None
    camera: Camera | None = None
    is_active_camera: bool = False
    instance: InstancePath | None = None  # if that was asked for
    hidden: bool = False  # a capture leaves such objects out
    properties: dict[str, object] | None = None
    motions: tuple[Motion, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Scene:
    name: str
    nodes: tuple[Node, ...]  # parents first, then by name
    meshes: tuple[Mesh, ...]
    materials: tuple[Material, ...] = ()
    images: tuple[Image, ...] = ()
    skeletons: tuple[Skeleton, ...] = ()
    clips: tuple[Clip, ...] = ()
    world: World | None = None  # if that was asked for, and the scene has one
    unit_scale: float = 1.0  # the metres in one unit of all its lengths

    def material(self, index: int | None) -> Material:
        """Returns a slot's material, which for an empty slot has Blender's defaults."""
        return Material(name="default") if index is None else self.materials[index]

    def source_files(self) -> list[Path]:
        return [image.source_path for image in self.images if image.source_path]
