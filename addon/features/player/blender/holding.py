"""Builds items, puts them in a player's hands or on its head, and takes them off."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ....blender.build.bounces import allow_transparent_layers
from ....blender.build.objects import build
from ....blender.build.removal import remove_objects, unparent
from ....blender.context.scratch import update_hierarchy
from ....core.arrays import F64
from ....core.report import Error, Report, quoted
from ....snapshot.axes import translation
from ..format.held import placement
from ..format.model import POINTS_DOWN, UPSIDE_DOWN, Model
from ..format.space import TO_BLENDER_AXES
from ..options import AttachOptions
from .player import MIN_BOUNCES

GRIPS = "meshport_figure"  # on an imported model's root; saved files have this name
_HELD = "meshport_held"  # on an item: its own rotation and scale, from before it was attached
REMOVABLE = "meshport_removable"  # on an object that is deleted when it is taken off


def make_item(model: Model, report: Report) -> Any:
    root = build(model.scene, model.pictures, report).objects[0]
    grips = {hand: matrix.ravel().tolist() for hand, matrix in model.grips.items()}
    root[GRIPS] = {**grips, "held_by_grip": model.held_by_grip}
    if any(m.alpha.texture or m.hides_backs or m.additive for m in model.scene.materials):
        allow_transparent_layers(MIN_BOUNCES, report)
    return root


def mark_removable(root: Any) -> None:
    """Marks an item that was built only to be held, so that taking it off deletes it."""
    parts = () if root.type == "MESH" else root.children_recursive  # which searches the file
    for obj in (root, *parts):
        obj[REMOVABLE] = True


def held_items(holder: Any, bone: str) -> list[Any]:
    """Returns what `attach` has put on a bone."""
    on_bones = (child for child in holder.children if child.parent_type == "BONE")
    return [child for child in on_bones if child.parent_bone == bone and _HELD in child]


def take_off_others(item: Any) -> None:
    """Takes off whatever else is on the item's bone."""
    take_off([other for other in held_items(item.parent, item.parent_bone) if other != item])


def take_off(items: Collection[Any]) -> list[Any]:
    """Deletes the items that were built to be held. Returns the others, which stay in place."""
    for holder in {item.parent for item in items if REMOVABLE not in item or item.children}:
        update_hierarchy(holder)
    kept = [item for item in items if REMOVABLE not in item]
    made = {item for item in items if REMOVABLE in item}
    for item in kept:
        unparent(item)
    made |= {obj for item in made for obj in item.children_recursive if _is_part(obj, item)}
    remove_objects(made)
    return kept


def _is_part(obj: Any, item: Any) -> bool:
    """Tells whether an object was built with the item, and not added under it by the user."""
    while obj != item and REMOVABLE in obj:
        obj = obj.parent
    return bool(obj == item)


def bone_axes(bone: PoseBone) -> F64:
    return UPSIDE_DOWN if bone.bone.get(POINTS_DOWN) else np.eye(4)


def attach(item: Any, bone: PoseBone, options: AttachOptions, report: Report) -> None:
    holder = bone.id_data
    if item in _lineage(holder):
        raise Error(
            "BAD_INPUT",
            f"{quoted(item.name)} cannot be held by a bone of its own; choose another item",
        )
    _set_action_aside(item, report)
    if _HELD not in item:
        item[_HELD] = np.array(item.matrix_basis.to_3x3().to_4x4()).ravel().tolist()
    stored = dict(item.get(GRIPS, {}))
    by_grip = bool(stored.pop("held_by_grip", False))
    placed = placement(item.name, stored, by_grip, replace(options, bone=bone.name), report)
    # Blender hangs a child from the bone's tail, and in the bone's axes.
    to_pivot = translation((0, -bone.bone.length, 0)) @ bone_axes(bone) @ TO_BLENDER_AXES.T
    item.parent, item.parent_type, item.parent_bone = holder, "BONE", bone.name
    item.matrix_parent_inverse = Matrix(to_pivot.tolist())
    own = np.reshape(item[_HELD], (4, 4))
    item.matrix_basis = Matrix((placed @ own).tolist())
    update_hierarchy(holder)


def _lineage(obj: Any) -> Iterator[Any]:
    """Yields an object, and then its ancestors."""
    while obj is not None:
        yield obj
        obj = obj.parent


def _set_action_aside(item: Object, report: Report) -> None:
    """Unassigns the item's action, whose keys would pull it out of the hand on the next frame."""
    action = item.animation_data and item.animation_data.action
    if action:
        action.use_fake_user = True
        item.animation_data.action = None
        report.warn(
            "ANIMATION_DROPPED",
            f"{quoted(item.name)} no longer plays {quoted(action.name)}, which stays in the file",
        )
