"""Adds to the game's bones: mitres at the joints, and an animator's controls.

All of it is Blender's own constraints, so it works without the add-on.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from ....blender.build.armatures import edit_bones, move_bones, place_bone
from ....core.arrays import F64
from ....snapshot import Skeleton
from ..format import anatomy
from ..format.anatomy import Limb
from ..format.controls import control_joints, parents_of_game_bones, target_name, tip_name
from ..format.model import Joint, assemble
from .player import PLAYER

IK = "IK"  # the constraint's name
_HELPER = "meshport_helper"  # on a bone that follows others, and is never posed
_SIDEWAYS_STIFFNESS = 0.99


def complete_rig(player: Any, rig: str = "game") -> None:
    """Adds the bones and constraints that the player lacks. What it has is kept."""
    stored, bones = player[PLAYER], player.data.bones
    limbs = anatomy.limbs(stored.get("arms") == "slim")
    bending = [limb for limb in limbs if limb.lower_half in bones and limb.name in bones]
    joints = anatomy.joints(limbs, bool(bending))
    wanted = {limb.mitre for limb in bending} - set(bones.keys())
    if rig == "animator":
        controls = control_joints(limbs, joints)
        wanted |= {joint.name for joint in controls}
        joints += controls
    if wanted:
        _add_bones(player, _skeleton(joints), wanted)
    for limb in bending:
        _constrain_mitre(player, limb)
    if rig == "animator":
        for limb in limbs[2:]:
            _add_ik(player, limb)
        _add_shapes(player)


def refit_rig(player: Any) -> None:
    """Brings the rig up to date after a change of skin, which may have moved the arms."""
    complete_rig(player)
    if not any(ik_limbs(player)):
        return
    limbs = anatomy.limbs(player[PLAYER].get("arms") == "slim")
    joints = anatomy.joints(limbs, limbs[2].lower_half in player.data.bones)
    controls = control_joints(limbs, joints)
    moved = [
        joint._replace(parent=None)
        for joint in controls
        if "hand" in joint.name or "arm" in joint.name
    ]
    move_bones(player, _skeleton(moved))


def is_helper(bone: Any) -> bool:
    return _HELPER in bone.bone


def ik_limbs(player: Any) -> Iterator[tuple[Limb, Any, Any]]:
    """Yields each limb that has IK, with the pose bones of its tip and its target."""
    bones = player.pose.bones
    for limb in anatomy.limbs(slim=False)[2:]:
        tip, target = bones.get(tip_name(limb)), bones.get(target_name(limb))
        if tip and target and IK in tip.constraints:
            yield limb, tip, target


def target_locations(player: Any, bases: Mapping[str, F64]) -> dict[str, F64]:
    """Returns the locations that put the IK targets where `bases` put the limbs' ends.

    The solver starts from the limbs' own angles, so it then leaves them as they are. A basis is
    one matrix, or one for each frame. The targets themselves have none.
    """
    found = {}
    for _, tip, target in ik_limbs(player):
        relative = np.linalg.inv(_posed(target.bone, bases)) @ _posed(tip.bone, bases)
        found[target.name] = (relative @ (0, tip.bone.length, 0, 1))[..., :3]
    return found


def _posed(bone: Any, bases: Mapping[str, F64]) -> F64:
    """Returns a bone's matrix in the armature's space, without constraints."""
    matrix: F64 = np.array(bone.matrix_local) @ bases.get(bone.name, np.eye(4))
    if parent := bone.parent:
        matrix = _posed(parent, bases) @ np.linalg.inv(parent.matrix_local) @ matrix
    return matrix


def _skeleton(joints: list[Joint]) -> Skeleton:
    return assemble("", joints, [], [], []).scene.skeletons[0]


def _add_bones(player: Any, skeleton: Skeleton, names: set[str]) -> None:
    added = [
        pair for pair in zip(skeleton.bones, skeleton.rest, strict=True) if pair[0].name in names
    ]
    with edit_bones(player) as bones:
        for bone, rest in added:
            made = bones.new(bone.name)
            place_bone(made, bone.length, rest)
            made.parent = None if bone.parent is None else bones[skeleton.bones[bone.parent].name]
        if "spine" in names:
            for child, parent in parents_of_game_bones().items():
                bones[child].parent = bones[parent]
    for bone, _ in added:
        player.pose.bones[bone.name].rotation_mode = "XYZ"
        for key, value in (bone.properties or {}).items():
            player.data.bones[bone.name][key] = value


def _hide_as_helper(bone: Any) -> None:
    groups = bone.id_data.data.collections
    helpers = groups.get("Helpers") or groups.new("Helpers")
    helpers.is_visible = False
    helpers.assign(bone)
    bone.bone[_HELPER] = True


def _constrain(bone: Any, kind: str, target: str) -> Any:
    constraint = bone.constraints.new(kind)
    constraint.target, constraint.subtarget = bone.id_data, target
    return constraint


def _constrain_mitre(player: Any, limb: Limb) -> None:
    """Turns the mitre bone by half of the fold, and widens it by 1 / cos of that half.

    Its head goes half way to the limb's end, which is on the bisector at that cosine of its
    length. Stretching back to the joint while keeping its volume gives the widening.
    """
    bone = player.pose.bones[limb.mitre]
    if bone.constraints:
        return
    follow = _constrain(bone, "COPY_LOCATION", limb.lower_half)
    follow.head_tail, follow.influence = 1, 0.5
    stretch = _constrain(bone, "STRETCH_TO", limb.lower_half)
    stretch.rest_length, stretch.volume, stretch.keep_axis = bone.bone.length, "VOLUME_Z", "SWING_Y"
    stretch.use_bulge_max, stretch.bulge_max = True, anatomy.MAX_MITRE
    _hide_as_helper(bone)


def _add_ik(player: Any, limb: Limb) -> None:
    bones = player.pose.bones
    tip, target = bones[tip_name(limb)], bones[target_name(limb)]
    solver = _constrain(tip, "IK", target.name)
    solver.name, solver.use_stretch = IK, False
    solver.chain_count = 3 if limb.lower_half in bones else 2
    tip.lock_ik_x = tip.lock_ik_y = tip.lock_ik_z = True
    if lower := bones.get(limb.lower_half):
        lower.ik_stiffness_y = lower.ik_stiffness_z = _SIDEWAYS_STIFFNESS
    tip.bone.use_deform = target.bone.use_deform = False
    target.lock_rotation = target.lock_scale = True, True, True
    _hide_as_helper(tip)


def _add_shapes(player: Any) -> None:
    """Draws the controls as squares, since several of them start at one point."""
    sizes = {"root": 8.0, "hips": 4.0, "spine": 3.0}
    sizes |= {target.name: 1.5 for _, _, target in ik_limbs(player)}
    shape = _square()
    for name, size in sizes.items():
        bone = player.pose.bones[name]
        bone.custom_shape, bone.use_custom_shape_bone_size = shape, False
        bone.custom_shape_scale_xyz = (size / 8,) * 3
        bone.color.palette = "THEME04" if name.endswith("_ik") else "THEME09"
    player.pose.bones["spine"].custom_shape_translation.y = 0.375


def _square() -> Any:
    """Returns the controls' shape, which all players share and which is in no scene."""
    name = "Meshport Control"
    objects: Any = bpy.data.objects
    if found := objects.get((name, None)):
        return found
    mesh = bpy.data.meshes.new(name)
    corners = [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]
    mesh.from_pydata(corners, [(0, 1), (1, 2), (2, 3), (3, 0)], [])
    return bpy.data.objects.new(name, mesh)
