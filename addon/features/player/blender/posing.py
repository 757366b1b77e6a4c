"""Poses a player and what it holds, and reads the pose back."""

import math
from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Matrix

from ....blender.context.scratch import update_hierarchy
from ....core.report import Error, Report, listed, quoted
from ....snapshot.axes import translation
from ..format.model import REST_ANGLES
from ..format.poses import BonePose
from ..format.space import PIXELS_PER_BLOCK, rotation
from ..options import PLAYER_BONES
from .holding import GRIPS, bone_axes
from .rigging import ik_limbs, is_helper, target_locations

_DECIMALS = 3  # of the degrees and pixels that are read back


def named_bones(player: Any) -> list[PoseBone]:
    """Returns the player's pose bones, then those of the models that it holds."""
    own = player.pose.bones
    bones = [own[name] for name in PLAYER_BONES if name in own]
    bones += [bone for bone in own if bone.name not in PLAYER_BONES and not is_helper(bone)]
    for obj in player.children_recursive:
        if obj.type == "ARMATURE" and GRIPS in obj:
            bones += obj.pose.bones
    return bones


def apply_pose(player: Object, pose: Mapping[str, BonePose]) -> list[str]:
    """Poses the listed bones and puts the others at rest. Returns the names that match no bone."""
    unmatched = dict(pose)
    for bone in named_bones(player):
        _pose_bone(bone, unmatched.pop(bone.name, BonePose()))
    targets = {target.name for _, _, target in ik_limbs(player)}
    bones = player.pose.bones
    bases = {bone.name: np.array(bone.matrix_basis) for bone in bones if bone.name not in targets}
    for name, location in target_locations(player, bases).items():
        if name not in pose:
            bones[name].location = location.tolist()
    update_hierarchy(player)
    return list(unmatched)


def current_pose(player: Object, report: Report) -> dict[str, BonePose]:
    """Returns the bones that are not at rest, as keys and constraints have left them."""
    bpy.context.view_layer.update()
    targets = {target.name for _, _, target in ik_limbs(player)}
    pose, scaled = {}, []
    for bone in named_bones(player):
        if bone.name in pose or bone.name in targets:  # a name finds its first bone alone
            continue
        basis = bone.id_data.convert_space(
            pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL"
        )
        pose[bone.name] = _pose_of(bone, basis)
        if not np.allclose(basis.to_scale(), 1, atol=1e-3):
            scaled.append(bone.name)
    if scaled:
        message = f"A pose has no scale, so that of these bones is left out: {listed(scaled)}"
        report.warn("SCALE_NOT_SAVED", message, len(scaled))
    return {name: each for name, each in pose.items() if each != BonePose()}


def _pose_of(bone: Any, basis: Matrix) -> BonePose:
    axes, rest = bone_axes(bone), tuple(bone.bone.get(REST_ANGLES, (0, 0, 0)))
    matrix = rotation(rest) @ axes @ np.array(basis) @ axes
    near = np.radians(rest) + axes.diagonal()[:3] * bone.rotation_euler
    turned = Matrix(matrix.tolist()).to_euler("XYZ", Euler(near.tolist()))
    angles = np.fmod(np.degrees(turned[:]) - rest, 360)
    rows = np.round([angles, matrix[:3, 3] * PIXELS_PER_BLOCK], _DECIMALS) + 0.0
    return BonePose(*map(tuple, rows.tolist()))


def _pose_bone(bone: PoseBone, pose: BonePose) -> None:
    axes, rest = bone_axes(bone), bone.bone.get(REST_ANGLES)
    moved = np.divide(pose.translation, PIXELS_PER_BLOCK)
    if rest is None and bone.rotation_mode == "XYZ":  # keeps the angles as they were given
        signs = axes.diagonal()[:3]
        bone.location, bone.scale = moved * signs, (1, 1, 1)
        bone.rotation_euler = [math.radians(angle) + 0.0 for angle in pose.rotation * signs]
        return
    rest = tuple(rest or (0, 0, 0))
    turned = rotation(np.add(rest, pose.rotation).tolist())
    basis = axes @ rotation(rest).T @ translation(moved.tolist()) @ turned @ axes
    bone.matrix_basis = Matrix(basis.tolist())


def find_bone(player: Object, bone: str | int) -> PoseBone:
    """Returns one of `named_bones`. Only a held model's bone needs a search of all objects."""
    own = (each for each in player.pose.bones if each.name == bone and not is_helper(each))
    if found := next(own, None):
        return found
    bones = named_bones(player)
    if isinstance(bone, int) and not isinstance(bone, bool):
        found = bones[bone] if 0 <= bone < len(bones) else None
    else:
        found = next((candidate for candidate in bones if candidate.name == bone), None)
    if found is None:
        names = listed((candidate.name for candidate in bones), max_shown=40)
        raise Error("OUT_OF_RANGE", f"There is no bone {quoted(bone)}; the bones are {names}")
    return found
