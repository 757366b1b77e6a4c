"""Finds where objects lie, also hidden ones and those inside collection instances."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import Depsgraph, Object
from mathutils import Matrix


class ObjectSet(NamedTuple):
    """The objects of the scene, or of one collection instance."""

    objects: list[Any]
    matrix: Matrix  # from their world space to the scene's
    is_wanted: Callable[[Object], bool]


def object_sets(is_wanted: Callable[[Object], bool]) -> Iterator[ObjectSet]:
    """Yields the scene's objects, then those of each collection that a wanted object instances.

    A collection with several instances is yielded once, at the place of the first.
    """
    waiting = deque([ObjectSet(bpy.context.scene.objects[:], Matrix(), is_wanted)])
    seen = set()
    while waiting:
        outer = waiting.popleft()
        yield outer
        for obj in outer.objects:
            collection = obj.instance_collection
            is_new = collection and collection not in seen and obj.instance_type == "COLLECTION"
            if is_new and outer.is_wanted(obj):
                seen.add(collection)
                matrix = outer.matrix @ world_matrix(obj, bpy.context.evaluated_depsgraph_get())
                matrix @= Matrix.Translation(-collection.instance_offset)
                waiting.append(ObjectSet(collection.all_objects[:], matrix, _is_enabled))


def world_matrix(obj: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns the object's matrix. Blender's own goes stale while the object is disabled."""
    evaluated = obj.evaluated_get(depsgraph)
    if evaluated.is_evaluated:
        return evaluated.matrix_world
    if obj.parent is None:
        return obj.matrix_basis
    return world_matrix(obj.parent, depsgraph) @ obj.matrix_parent_inverse @ obj.matrix_basis


def _is_enabled(obj: Object) -> bool:
    return not obj.hide_viewport
