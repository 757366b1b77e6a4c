"""Makes and moves bones, which Blender allows only in edit mode."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Matrix

from ...snapshot import Skeleton
from ..context.temporary_settings import override


def add_bones(armature: Any, skeleton: Skeleton) -> list[str]:
    """Adds the skeleton's bones. Returns their names, which Blender may have shortened."""
    with _edit_bones(armature) as bones:
        made: list[Any] = []
        for bone, rest in zip(skeleton.bones, skeleton.rest, strict=True):
            made.append(bones.new(bone.name))
            _place(made[-1], bone.length, rest)
            made[-1].parent = None if bone.parent is None else made[bone.parent]
        names = [bone.name for bone in made]
    for name, bone in zip(names, skeleton.bones, strict=True):
        armature.pose.bones[name].rotation_mode = "XYZ"
        for key, value in (bone.properties or {}).items():
            armature.data.bones[name][key] = value
    return names


def move_bones(armature: bpy.types.Object, skeleton: Skeleton) -> None:
    """Moves the armature's bones to where the skeleton has bones of the same names."""
    with _edit_bones(armature) as bones:
        for bone, rest in zip(skeleton.bones, skeleton.rest, strict=True):
            if bone.name in bones:
                _place(bones[bone.name], bone.length, rest)


def _place(bone: bpy.types.EditBone, length: float, rest: Any) -> None:
    bone.head, bone.tail = (0, 0, 0), (0, length, 0)
    bone.matrix = Matrix(rest.tolist())


@contextmanager
def _edit_bones(armature: Any) -> Iterator[Any]:
    """Yields the edit bones, and then restores the active object and its mode."""
    objects = bpy.context.view_layer.objects
    set_mode: Any = bpy.ops.object.mode_set
    with ExitStack() as stack:
        if objects.active and objects.active.mode != "OBJECT":
            stack.callback(set_mode, mode=objects.active.mode)
            set_mode(mode="OBJECT")
        if not armature.visible_get():
            # Linking it here gets past a hidden or excluded collection.
            top = bpy.context.scene.collection.objects
            if armature.name not in top:
                top.link(armature)
                stack.callback(top.unlink, armature)
            override(stack, armature, "hide_viewport", False)
            stack.callback(armature.hide_set, armature.hide_get())
            armature.hide_set(False)
        override(stack, objects, "active", armature)
        override(stack, armature.data, "use_mirror_x", False)
        set_mode(mode="EDIT")
        stack.callback(set_mode, mode="OBJECT")
        yield armature.data.edit_bones
