"""Works on a few objects apart from the user's scene, at a cost that does not grow with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object


@contextmanager
def scratch_scene(objects: Sequence[Object]) -> Iterator[Any]:
    """Yields a scene with only these objects. Nothing may refer to it when the block ends."""
    scene = bpy.data.scenes.new("Meshport")
    members = scene.collection.objects
    try:
        scene.frame_current = bpy.context.scene.frame_current
        for obj in objects:
            members.link(obj)
        yield scene
    finally:
        for obj in members[:]:
            members.unlink(obj)
        scene.user_clear()
        bpy.data.scenes.remove(scene, do_unlink=False)  # unlinking would search the whole file


def update_hierarchy(root: Object) -> None:
    """Brings the matrices of an object, its bones and its descendants up to date.

    After an object is added, updating the view layer rebuilds the whole scene's dependencies. So a
    small part of the scene that depends on nothing else is evaluated by itself.
    """
    family = [root, *root.children_recursive]
    is_small = 2 * len(family) < len(bpy.data.objects)
    if is_small and not root.parent and all(_is_self_contained(obj, root) for obj in family):
        with scratch_scene(family) as scene:
            scene.view_layers[0].update()
    else:
        bpy.context.view_layer.update()


def _is_self_contained(obj: Any, root: Object) -> bool:
    """Tells whether an object is still, and follows nothing but its parent and the root."""
    bones = obj.pose.bones if obj.pose else ()
    constraints = [constraint for owner in (obj, *bones) for constraint in owner.constraints]
    targets = {getattr(c, key, None) for c in constraints for key in ("target", "pole_target")}
    return (
        not (obj.animation_data or obj.rigid_body)
        and all(modifier.type == "ARMATURE" for modifier in obj.modifiers)
        and targets <= {None, obj, root}
    )
