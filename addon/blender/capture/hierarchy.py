"""Puts what a capture found into the order of a snapshot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import F64
from ...core.report import Error, quoted
from ...core.trees import parents_first
from ...snapshot import InstancePath, Node

# Copied out of an item of object_instances, which Blender reuses for the next:
# (name, place in object_instances, mesh, materials, other fields of its Node).
FoundNode = tuple[str, int, int | None, tuple[int | None, ...], dict[str, Any]]


class Origin(NamedTuple):
    """What a node was read from."""

    obj: Any  # for geometry that nodes instance, its instancer
    instancer: Any = None
    persistent_id: tuple[int, ...] = ()


_END_OF_PATH = 2**31 - 1


def instance_path(item: bpy.types.DepsgraphObjectInstance, instancer: Object) -> InstancePath:
    lineage, source = [], item.object.original
    while source is not None:
        lineage.append(source.session_uid)
        source = source.parent
    path = tuple(step for step in item.persistent_id if step != _END_OF_PATH)
    return InstancePath(instancer.session_uid, path, tuple(lineage))


def arrange(
    objects: dict[Object, FoundNode], instances: dict[Object, list[FoundNode]], matrices: Any
) -> tuple[tuple[Node, ...], list[int]]:
    """Puts nodes in order: objects under their nearest exported ancestor, instances after.

    Returns them, and the place of each in `object_instances`.
    """
    parents: dict[Object, Object | None] = {}
    for obj in sorted(objects, key=objects.__getitem__):
        parent = obj.parent
        while parent is not None and parent not in objects:
            parent = parent.parent
        parents[obj] = parent

    nodes: list[Node] = []
    places: list[int] = []
    rows = list(matrices)
    indices: dict[Object | None, int] = {}
    for obj in parents_first(parents):
        indices[obj] = index = len(nodes)
        name, place, mesh, materials, fields = objects[obj]
        own: Sequence[FoundNode] = instances.get(obj, ())
        if own and mesh is None and _is_surface_of(obj, own[0], rows[place], rows):
            (_, _, mesh, materials, _), *own = own
        nodes.append(Node(name, rows[place], mesh, materials, indices.get(parents[obj]), **fields))
        places += [place, *(found[1] for found in own)] if own else [place]
        for name, place, mesh, materials, fields in own:
            nodes.append(Node(name, rows[place], mesh, materials, index, **fields))
    for obj in sorted(instances.keys() - objects.keys(), key=lambda hidden: hidden.name):
        for name, place, mesh, materials, fields in instances[obj]:
            nodes.append(Node(name, rows[place], mesh, materials, **fields))
            places.append(place)
    if not np.isfinite(matrices).all():
        _refuse_non_finite(nodes)
    return tuple(nodes), places


def _is_surface_of(obj: Object, instance: FoundNode, matrix: F64, rows: list[F64]) -> bool:
    """Tells whether the instance is the mesh of a curve or text, which Blender lists apart."""
    name, place, _, _, fields = instance
    if "instance" in fields and len(fields["instance"].path) > 1:  # scattered on the origin
        return False
    return obj.type != "MESH" and name == obj.name and np.array_equal(rows[place], matrix)


def _refuse_non_finite(nodes: list[Node]) -> None:
    for node in nodes:
        if not np.isfinite(node.matrix).all():
            raise Error(
                "NOT_FINITE",
                f"{quoted(node.name)}: its transform is NaN or infinite; clear it, "
                "or check its parents, constraints and drivers",
            )
