"""A scene's nodes, and the meshes, materials and skeletons that they refer to."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import F64
from .axes import inverted
from .clip import Clip
from .lights_cameras import Camera, Light
from .material import Image, Material
from .mesh import Mesh
from .rig import BoneRef, Skeleton, SkinBinding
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
    hidden: bool = False  # a capture leaves such objects out, unless a clip may show them
    properties: dict[str, object] | None = None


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

    def holding_bone(self, index: int) -> BoneRef | None:
        """Returns the bone that holds a node, if its parent node is that bone's armature."""
        bone, parent = self.nodes[index].parent_bone, self.nodes[index].parent
        is_held = bone and parent is not None and self.nodes[parent].skeleton == bone.skeleton
        return bone if is_held else None

    def parent_space(self, index: int) -> F64:
        """Returns the world matrix of the space that a node's transform tracks lead to."""
        parent, bone = self.nodes[index].parent, self.holding_bone(index)
        space = np.eye(4) if parent is None else self.nodes[parent].matrix
        return space @ self.skeletons[bone.skeleton].pose[bone.bone] if bone else space

    def local_matrix(self, index: int) -> F64:
        """Returns a node's transform as a track would hold it."""
        node = self.nodes[index]
        return (
            node.matrix if node.parent is None else inverted(self.parent_space(index)) @ node.matrix
        )

    def source_files(self) -> list[Path]:
        return [image.source_path for image in self.images if image.source_path]
