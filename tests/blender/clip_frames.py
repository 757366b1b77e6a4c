"""What Blender itself shows on each frame of a clip. It shares no code with the sampler."""

import math
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.kdtree import KDTree


@contextmanager
def playing(name):
    """Has Blender play the action of this name alone, or the scene as it stands for "Timeline".

    Yields the clip's frames, for `points_on`. While an action plays, rigs that have other actions
    are at rest, and all else stays as on the current frame. Afterwards the scene is as it was.
    """
    scene = bpy.context.scene
    with ExitStack() as stack:
        stack.callback(scene.frame_set, scene.frame_current)
        if name == "Timeline" and name not in bpy.data.actions:
            yield range(scene.frame_start, scene.frame_end + 1)
            return
        action = bpy.data.actions[name]
        bpy.context.view_layer.update()
        owners = _owners()
        is_spare = not any(user.action == action for owner in owners for user in _users(owner))
        for owner in owners:
            _play_alone(stack, owner, action, is_spare)
        start, end = action.frame_range
        yield range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)


def points_on(frame):
    """The world position of every vertex that is part of a visible face on a frame, in metres."""
    bpy.context.scene.frame_set(frame)
    found = [np.empty((0, 3))]
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.object.type == "MESH" and item.show_self:
            mesh, world = item.object.data, np.array(item.matrix_world)
            positions = np.empty(3 * len(mesh.vertices), np.float32)
            corners = np.empty(len(mesh.loops), np.int32)
            mesh.vertices.foreach_get("co", positions)
            mesh.loops.foreach_get("vertex_index", corners)
            used = positions.reshape(-1, 3)[np.unique(corners)]
            found.append(used @ world[:3, :3].T + world[:3, 3])
    units = bpy.context.scene.unit_settings
    return np.concatenate(found) * (1 if units.system == "NONE" else units.scale_length)


def distance(first, second):
    """How far the worst point of either set is from the other set."""
    if not (len(first) and len(second)):
        return math.inf if len(first) or len(second) else 0.0
    worst = 0.0
    for points, others in (first, second), (second, first):
        tree = KDTree(len(others))
        for index, point in enumerate(others.tolist()):
            tree.insert(point, index)
        tree.balance()
        worst = max(worst, *(tree.find(point)[2] for point in points.tolist()))
    return worst


def _owners():
    data = bpy.data
    owners = [*data.objects, *data.shape_keys, *data.lights, *data.cameras, *data.materials]
    owners += [material.node_tree for material in data.materials if material.node_tree]
    return [owner for owner in owners if owner.animation_data or getattr(owner, "pose", None)]


def _users(owner):
    animation = owner.animation_data
    strips = [s for track in animation.nla_tracks for s in track.strips] if animation else []
    return [user for user in (animation, *strips) if user and user.action]


def _set(stack, holder, name, value):
    earlier = getattr(holder, name)
    stack.callback(
        setattr, holder, name, earlier.copy() if isinstance(earlier, Matrix) else earlier
    )
    setattr(holder, name, value)


def _play_alone(stack, owner, action, is_spare):
    users, pose = _users(owner), getattr(owner, "pose", None)
    own = next((user for user in users if user.action == action), None)
    slot = getattr(own, "action_slot", None)
    plays = own or (is_spare and pose)
    if plays and isinstance(owner, bpy.types.Object):
        for name in ("location", "rotation_euler", "rotation_quaternion", "scale"):
            stack.callback(setattr, owner, name, getattr(owner, name)[:])
    for bone in pose.bones if pose and (plays or users) else ():
        _set(stack, bone, "matrix_basis", Matrix())
    animation = owner.animation_data or owner.animation_data_create()
    if getattr(animation, "action_slot", None):
        stack.callback(setattr, animation, "action_slot", animation.action_slot)
    _set(stack, animation, "use_nla", False)
    _set(stack, animation, "action", action if plays else None)
    if plays and hasattr(animation, "action_slot"):
        animation.action_slot = slot if own else animation.action_suitable_slots[0]
