"""Armatures and their animation. All matrices lead from a bone's space to the armature's."""

from dataclasses import dataclass
from typing import NamedTuple

from ..core.arrays import F64


class Bone(NamedTuple):
    name: str
    parent: int | None
    length: float = 1.0
    properties: dict[str, object] | None = None


class Clip(NamedTuple):
    name: str
    rate: float  # frames a second
    poses: F64  # (frames, bones, 4, 4)


class Motion(NamedTuple):
    """What an action does to a whole object, relative to its parent node."""

    name: str
    rate: float
    changes: F64  # (frames, 4, 4), in its own space: its matrix becomes matrix @ change


@dataclass(frozen=True, kw_only=True, eq=False)
class Skeleton:
    name: str
    bones: tuple[Bone, ...]  # parents first; a capture gives them depth first
    rest: F64  # (bones, 4, 4)
    pose: F64  # likewise, as the armature stands
    clips: tuple[Clip, ...] = ()  # the active one first
    motions: tuple[Motion, ...] = ()  # in the world, of an armature that has no node


class SkinBinding(NamedTuple):
    """Ties the weights of a node's mesh to a skeleton."""

    skeleton: int
    to_armature: F64  # (4, 4), from the mesh's space
    armature_world: F64


class BoneRef(NamedTuple):
    skeleton: int
    bone: int
