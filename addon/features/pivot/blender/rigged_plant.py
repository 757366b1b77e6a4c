"""A rigged plant in the scene: its parts, and the hidden objects that they were cut from."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Object

from ....blender.context.temporary_settings import override
from ....core.report import Error, listed, quoted

# Exports leave out custom properties that start with _.
SOURCE = "_meshport_source"  # on a part: the first object that it was cut from
CANDIDATES = "_meshport_candidates"  # on a close call: its two likely parents
COMPANIONS = "_meshport_rigged_with"  # on that first object: the others


def rigged_parts() -> list[Any]:
    everything: list[Any] = bpy.context.scene.objects[:]
    return [obj for obj in everything if SOURCE in obj and not obj.library]


def plant_name(root: str) -> str:
    """Returns the name of a rig's first part without its number. Other names stay as they are."""
    first = re.fullmatch(r"(.+)_0{4,}", root)
    return first[1] if first and any(part.name == root for part in rigged_parts()) else root


def sources_of(objects: Collection[Any]) -> list[Any]:
    """Returns the objects, with each part replaced by the objects that it was cut from."""
    present = set(bpy.context.scene.objects)
    found: dict[Any, None] = {}
    for obj in objects:
        first = obj.get(SOURCE)
        if SOURCE not in obj:
            found[obj] = None
        elif first not in present:
            raise Error(
                "NOT_FOUND",
                f"{quoted(obj.name)} is a part, and the mesh that it was cut from is gone; "
                "use Recompute Pivots, or rig another mesh",
            )
        elif first not in found:
            found |= dict.fromkeys(own for own in rigged_together(first) if own in present)
    return list(found)


def replaced_sources(chosen: set[Object] | None) -> set[Object]:
    """Returns the objects whose parts a bake takes, so that it can leave them out."""
    taken = (p for p in rigged_parts() if (chosen is None or p in chosen) and p.visible_get())
    return {
        own for first in {part[SOURCE] for part in taken} if first for own in rigged_together(first)
    }


def rigged_together(first: Any) -> list[Object]:
    return [first, *filter(None, first.get(COMPANIONS, {}).values())]


@contextmanager
def temporarily_visible(objects: Collection[Object]) -> Iterator[None]:
    """Shows the objects until the block ends, because Blender evaluates only visible ones."""
    bpy.context.view_layer.update()
    present = set(bpy.context.view_layer.objects)
    with ExitStack() as stack:
        for obj in present.intersection(objects):
            override(stack, obj, "hide_viewport", False)
            if obj.hide_get():
                obj.hide_set(False)
                stack.callback(obj.hide_set, True)
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        seen = {(item.parent or item.object).original for item in instances}
        if hidden := [obj.name for obj in objects if obj not in seen]:
            raise Error(
                "HIDDEN",
                f"These are in no visible collection of this view layer: {listed(hidden)}; "
                "show their collection",
            )
        yield
