"""Makes and moves bones, which Blender allows only in edit mode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Matrix

from ...snapshot import Skeleton
from ..context.modes import object_mode
from ..context.scratch import scratch_scene
from ..context.temporary_settings import override


def add_bones(armature: Any, skeleton: Skeleton) -> list[str]:
    """Gives a new armature its bones. Returns their names, which Blender may have shortened."""
    with edit_bones(armature) as bones:
        made: list[Any] = []
        for bone, rest in zip(skeleton.bones, skeleton.rest, strict=True):
            made.append(bones.new(bone.name))
            place_bone(made[-1], bone.length, rest)
            made[-1].parent = None if bone.parent is None else made[bone.parent]
        names = [bone.name for bone in made]
    for name, bone in zip(names, skeleton.bones, strict=True):
        armature.pose.bones[name].rotation_mode = "XYZ"
        for key, value in (bone.properties or {}).items():
            armature.data.bones[name][key] = value
    return names


def move_bones(armature: bpy.types.Object, skeleton: Skeleton) -> None:
    """Moves the armature's bones to where the skeleton has bones of the same names."""
    with edit_bones(armature) as bones:
        for bone, rest in zip(skeleton.bones, skeleton.rest, strict=True):
            if bone.name in bones:
                place_bone(bones[bone.name], bone.length, rest)


def place_bone(bone: bpy.types.EditBone, length: float, rest: Any) -> None:
    """Gives an edit bone its length, and its rest matrix in the armature's space."""
    bone.head, bone.tail = (0, 0, 0), (0, length, 0)
    bone.matrix = Matrix(rest.tolist())


@contextmanager
def edit_bones(armature: Any) -> Iterator[Any]:
    """Yields the edit bones, in a scratch scene, because a change of mode evaluates its scene."""
    set_mode: Any = bpy.ops.object.mode_set
    context: Any = bpy.context
    with ExitStack() as stack:
        if armature.data.is_editmode:
            stack.enter_context(object_mode())
        if armature.data.bones:
            # One in use may be hidden or in Pose Mode, and evaluating it would undo unkeyed poses.
            armature = bpy.data.objects.new("Meshport", armature.data)
            stack.callback(bpy.data.objects.remove, armature, do_unlink=False)
        scene = stack.enter_context(scratch_scene([armature]))
        layer = scene.view_layers[0]
        layer.objects.active = armature
        members = dict.fromkeys(("object", "active_object"), armature)
        stack.enter_context(context.temp_override(scene=scene, view_layer=layer, **members))
        override(stack, armature.data, "use_mirror_x", False)
        set_mode(mode="EDIT")
        stack.callback(set_mode, mode="OBJECT")
        yield armature.data.edit_bones
