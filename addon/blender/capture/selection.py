"""Chooses the objects to export."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object

from ...core.names import valid_text
from ...core.report import Error, listed, quoted


def choose_objects(
    objects: Iterable[Object] | None, *, selected_only: bool, collection: str | None
) -> set[Object] | None:
    """Returns the objects that meet every condition given, or None for the whole scene."""
    groups: list[set[Object]] = []
    if objects is not None:
        groups.append(_originals(objects))
    if selected_only:
        groups.append(set(bpy.context.view_layer.objects.selected))
    if collection is not None:
        found: Any = bpy.data.collections.get(valid_text(collection))
        if found is None:
            names = listed(bpy.data.collections.keys(), max_shown=10) or "none"
            raise Error(
                "NOT_FOUND", f"No collection is named {quoted(collection)}; there are {names}"
            )
        groups.append(set(found.all_objects))
    return set.intersection(*groups) if groups else None


def _originals(objects: object) -> set[Object]:
    items: list[Any] = list(objects) if isinstance(objects, Iterable) else [objects]
    for item in items:
        if not isinstance(item, Object):
            raise Error(
                "BAD_OPTION", f"objects holds {item!r}; it must be a list of Blender objects"
            )
    return {item.original for item in items}
