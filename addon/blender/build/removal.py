"""Deletes objects that we built, together with the data that only they used."""

from collections.abc import Collection, Iterable
from typing import Any

import bpy
from bpy.types import Object

from ..actions import assigned_takes
from ..context.modes import object_mode


def remove_unused(data: Iterable[Any]) -> None:
    if unused := {item for item in data if item and not item.users}:
        bpy.data.batch_remove(unused)


def remove_objects(objects: Collection[Any]) -> None:
    """Deletes the objects. Their other children stay in the scene, where they are."""
    if not objects:
        return
    with object_mode(ends_posing=any(obj.mode == "POSE" for obj in objects)):
        doomed = set(objects)
        for child in [obj for obj in bpy.data.objects if obj.parent in doomed]:
            if child not in doomed:
                unparent(child)
        data = {obj.data for obj in objects}
        materials = {slot.material for obj in objects for slot in obj.material_slots}
        trees = [material.node_tree for material in materials if material and material.node_tree]
        images = {getattr(node, "image", None) for tree in trees for node in tree.nodes}
        actions = {take.action for obj in objects for take in assigned_takes(obj)}
        bpy.data.batch_remove(objects)
        for users_first in (data | actions, materials, images):
            remove_unused(users_first)


def unparent(obj: Object) -> None:
    """Clears an object's parent, and leaves the object where it is."""
    matrix = obj.matrix_world.copy()
    obj.parent, obj.parent_type, obj.parent_bone = None, "OBJECT", ""
    obj.matrix_parent_inverse.identity()
    obj.matrix_basis = matrix
