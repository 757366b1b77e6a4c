"""Gives a player one of the game's movements as an action."""

import hashlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ....blender.actions import assigned_takes
from ....core.arrays import F64
from ....snapshot.axes import translation
from ..format import anatomy
from ..format.clips import Loop, sample_loop
from ..format.mobs.tracks import BoneTrack
from ..format.space import PIXELS_PER_BLOCK, TO_BLENDER_AXES
from ..options import PLAYER_BONES
from .actions import add_action, play_action, scene_rate
from .holding import bone_axes
from .rigging import ik_limbs, target_locations

_DIGEST = "meshport_clip"  # on an action: a hash of the keys that it was made with
_IK_KEYS_PER_FRAME = 4  # a target's straight path between two keys cuts the limb's arc


def animate(player: Any, clip: str, *, short: bool) -> Any:
    """Plays a clip on the player, and returns its action. One that it already has is used again."""
    loop = sample_loop(clip, scene_rate(), _holding_arms(player), short=short)
    frames, tracks = _tracks(player, _channels(player, loop))
    hashed = hashlib.sha256()
    for track in tracks:
        hashed.update(f"{track.bone}.{track.property}".encode() + track.values.tobytes())
    digest = hashed.hexdigest()
    earlier = (take.action for take in assigned_takes(player))
    action = next((action for action in earlier if action.get(_DIGEST) == digest), None)
    if action is None:
        action = add_action(player, clip, frames, tracks, loops=True)
        action[_DIGEST] = digest
    play_action(player, action)
    return action


def fit_timeline(action: Any) -> None:
    """Makes the scene play one loop. The last frame repeats the first, so it is left out."""
    bpy.context.scene.frame_end = int(action.frame_end) - 1


def _holding_arms(player: Any) -> list[str]:
    holders = {child.parent_bone for child in player.children if child.parent_type == "BONE"}
    return [f"{side}_arm" for side in ("right", "left") if f"{side}_hand" in holders]


def _channels(player: Any, loop: Loop) -> dict[str, F64]:
    """Returns each bone's XYZ angles and location on each frame, in Blender's terms."""
    bones = player.pose.bones
    lower_halves = [limb.lower_half for limb in anatomy.limbs(slim=False)]
    still = np.zeros_like(loop.motion["head"])
    motion = dict.fromkeys((*PLAYER_BONES, *lower_halves, "hips", "spine"), still) | loop.motion
    motion = {name: rows for name, rows in motion.items() if name in bones}
    if not np.array_equal(loop.placement, np.eye(4)):
        for name in ["hips"] if any(ik_limbs(player)) else motion.keys() & loop.motion.keys():
            head = TO_BLENDER_AXES[:3, :3].T @ bones[name].bone.head_local * PIXELS_PER_BLOCK
            local = translation(-head) @ loop.placement @ translation(head)
            motion[name] = _rows(local @ _matrices(motion[name]))
    channels = {}
    for name, rows in motion.items():
        signs = np.tile(bone_axes(bones[name]).diagonal()[:3], 2)
        channels[name] = rows * signs * np.repeat((np.pi / 180, 1 / PIXELS_PER_BLOCK), 3)
    return channels


def _matrices(rows: F64, *, degrees: bool = True) -> F64:
    """Turns rows of XYZ angles and a move into matrices."""
    angles = np.radians(rows[:, :3]) if degrees else rows[:, :3]
    result = np.tile(np.eye(4), (len(rows), 1, 1))
    for axis, angle in enumerate(angles.T):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        turn = np.tile(np.eye(4), (len(rows), 1, 1))
        turn[:, a, a] = turn[:, b, b] = np.cos(angle)
        turn[:, a, b], turn[:, b, a] = -np.sin(angle), np.sin(angle)
        result = turn @ result
    result[:, :3, 3] = rows[:, 3:]
    return result


def _rows(matrices: F64) -> F64:
    return np.hstack([np.degrees(_eulers(matrices, "XYZ")), matrices[:, :3, 3]])


def _eulers(matrices: F64, order: Any) -> F64:
    """Returns angles that make no jumps from one matrix to the next."""
    angles = [Euler((0, 0, 0), order)]
    for matrix in matrices.tolist():
        angles.append(Matrix(matrix).to_euler(order, angles[-1]))
    return np.array(angles[1:], float)


def _tracks(player: Any, channels: dict[str, F64]) -> tuple[F64, list[BoneTrack]]:
    count = len(next(iter(channels.values())))
    frames = whole = np.arange(1.0, count + 1)
    tracks = []
    if any(ik_limbs(player)):
        frames = np.linspace(1, count, (count - 1) * _IK_KEYS_PER_FRAME + 1)
        channels = {
            name: np.stack([np.interp(frames, whole, column) for column in rows.T], axis=1)
            for name, rows in channels.items()
        }
        bases = {name: _matrices(rows, degrees=False) for name, rows in channels.items()}
        targets = target_locations(player, bases)
        tracks = [BoneTrack(name, "location", values) for name, values in targets.items()]
    for name, rows in channels.items():
        tracks += _bone_tracks(player.pose.bones[name], rows)
    return frames, tracks


def _bone_tracks(bone: Any, rows: F64) -> Iterator[BoneTrack]:
    """Yields the tracks of a bone, in whichever rotation mode the user has given it."""
    yield BoneTrack(bone.name, "location", rows[:, 3:])
    mode = bone.rotation_mode
    if mode == "XYZ":
        yield BoneTrack(bone.name, "rotation_euler", rows[:, :3])
    elif mode not in ("QUATERNION", "AXIS_ANGLE"):
        yield BoneTrack(bone.name, "rotation_euler", _eulers(_matrices(rows, degrees=False), mode))
    else:
        turns = [Euler(angles).to_quaternion() for angles in rows[:, :3].tolist()]
        values = turns if mode == "QUATERNION" else [(turn.angle, *turn.axis[:]) for turn in turns]
        yield BoneTrack(bone.name, f"rotation_{mode.lower()}", np.array(values, float))
