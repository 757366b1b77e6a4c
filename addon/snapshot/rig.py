"""Armatures. All matrices lead from a bone's space to the armature's."""

from dataclasses import dataclass
from typing import NamedTuple

from ..core.arrays import F64


class Bone(NamedTuple):
    name: str
    parent: int | None
    length: float = 1.0
    properties: dict[str, object] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Skeleton:
    name: str
    bones: tuple[Bone, ...]  # parents first; a capture gives them depth first
    rest: F64  # (bones, 4, 4)
    pose: F64  # likewise, as the armature stands
    first_clip: int | None = None  # of the scene's clips: its active action, or else its first


class SkinBinding(NamedTuple):
    """Ties the weights of a node's mesh to a skeleton."""

    skeleton: int
    to_armature: F64  # (4, 4), from the mesh's space
    armature_world: F64


class BoneRef(NamedTuple):
    skeleton: int
    bone: int
