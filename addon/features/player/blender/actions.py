"""Turns sampled bone tracks into actions, which stay with their armature."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.utils import escape_identifier

from ....core.arrays import F64
from ..format.mobs.tracks import BoneTrack

_CONSTANT, _LINEAR = 0, 1  # Keyframe.interpolation, as foreach_set takes it


def scene_rate() -> float:
    """Returns the scene's frames a second."""
    render = bpy.context.scene.render
    return float(render.fps / render.fps_base)


def add_action(
    armature: Any, name: str, frames: F64, tracks: Iterable[BoneTrack], *, loops: bool = False
) -> Any:
    """Makes an action with the tracks' values at `frames`, which rise and need not be whole.

    The action is stashed in a muted NLA track. So it is saved with the file, and exports give it
    to this armature alone. `play_action` makes it the active one.
    """
    animation = armature.animation_data or armature.animation_data_create()
    action: Any = bpy.data.actions.new(name)
    if hasattr(action, "slots"):
        slot = action.slots.new("OBJECT", armature.name)
        owner = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)
    else:
        owner, action.id_root = action, "OBJECT"
    groups: dict[str, Any] = {}
    for track in tracks:
        if track.bone not in groups:
            groups[track.bone] = owner.groups.new(track.bone)
        path = f'pose.bones["{escape_identifier(track.bone)}"].{track.property}'
        holds = np.zeros(len(frames), bool) if track.holds is None else track.holds
        for axis, values in enumerate(track.values.T):
            # Blender searches the action's curves in each of these two steps.
            curve = owner.fcurves.new(path, index=axis)
            curve.group = groups[track.bone]
            _set_keys(curve, frames, values, holds)
            if loops and len(curve.keyframe_points) > 1:
                curve.modifiers.new("CYCLES")
    action.use_frame_range, action.use_cyclic = True, loops
    action.frame_start, action.frame_end = frames[0], frames[-1]
    stash = animation.nla_tracks.new()
    stash.name, stash.mute = action.name, True
    strip = stash.strips.new(action.name, int(frames[0]), action)
    if hasattr(action, "slots"):
        strip.action_slot = slot
    return action


def play_action(armature: Any, action: Any) -> None:
    """Makes an action from `add_action` the active one, and shows it on the current frame."""
    animation = armature.animation_data
    animation.use_tweak_mode = False
    if animation.action and animation.action.users == 1:
        animation.action.use_fake_user = True  # the user's own, which would not be saved
    animation.action = action
    if getattr(action, "slots", None):
        animation.action_slot = action.slots[0]
    bpy.context.view_layer.update()


def _set_keys(curve: Any, frames: F64, values: F64, holds: Any) -> None:
    """Keys the samples, except those on the line between their neighbours."""
    values = np.broadcast_to(values, frames.shape)
    slopes = np.diff(values) / np.diff(frames)
    jumps = holds[:-1] & (slopes != 0)
    slopes[jumps] = 0
    needed = np.ones(len(frames), bool)
    needed[1:-1] = (np.abs(np.diff(slopes)) > 1e-10) | jumps[:-1] | jumps[1:]
    if np.ptp(values) < 1e-10:
        needed[1:] = False
    points = np.stack([frames, values], axis=1)[needed].astype(np.float32)
    modes = np.where(np.append(jumps, False), _CONSTANT, _LINEAR)[needed].astype(np.int32)
    curve.keyframe_points.add(len(points))
    curve.keyframe_points.foreach_set("co", points.ravel())
    curve.keyframe_points.foreach_set("interpolation", modes)
    curve.update()
