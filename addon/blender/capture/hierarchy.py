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

# A node's mesh, its materials, and the other fields of its Node.
Shown = tuple[int | None, tuple[int | None, ...], dict[str, Any]]
# Copied out of an item of object_instances, which Blender reuses for the next:
# (name, place in object_instances, what it shows).
FoundNode = tuple[str, int, Shown]


class Origin(NamedTuple):
    """What a node was read from."""

    obj: Any  # for geometry that nodes instance, its instancer
    instancer: Any = None
    persistent_id: tuple[int, ...] = ()


_END_OF_PATH = 2**31 - 1


def instance_path(
    item: bpy.types.DepsgraphObjectInstance,
    instancer: Object,
    lineages: dict[Object, tuple[int, ...]],
) -> InstancePath:
    """Returns where an instance comes from. `lineages` keeps those that were worked out."""
    unknown, source = [], item.object.original
    while source is not None and source not in lineages:
        unknown.append(source)
        source = source.parent
    lineage = () if source is None else lineages[source]
    for source in reversed(unknown):
        lineage = lineages[source] = source.session_uid, *lineage
    path = tuple(step for step in item.persistent_id if step != _END_OF_PATH)
    return InstancePath(instancer.session_uid, path, lineage)


def arrange(
    objects: dict[Object, FoundNode], instances: dict[Object, list[FoundNode]], matrices: Any
) -> tuple[tuple[Node, ...], list[int]]:
    """Puts nodes in order: objects under their nearest exported ancestor, instances after.

    Returns them, and the place of each in `object_instances`.
    """
    parents = _exported_parents(objects)
    nodes: list[Node] = []
    places: list[int] = []
    rows = list(matrices)
    indices: dict[Object, int] = {}

    def add_instances(found: Sequence[FoundNode], parent: int | None) -> None:
        for name, place, (mesh, materials, fields) in found:
            nodes.append(Node(name, rows[place], mesh, materials, parent, **fields))
            places.append(place)

    ordered = sorted(objects, key=lambda obj: objects[obj][0])
    for obj in parents_first({obj: parents.get(obj) for obj in ordered}) if parents else ordered:
        indices[obj] = index = len(nodes)
        name, place, (mesh, materials, fields) = objects[obj]
        own = instances.get(obj)
        if own and mesh is None and _is_surface_of(obj, own[0], rows[place], rows):
            (_, _, (mesh, materials, _)), *own = own
        parent = indices[parents[obj]] if obj in parents else None
        nodes.append(Node(name, rows[place], mesh, materials, parent, **fields))
        places.append(place)
        if own:
            add_instances(own, index)
    for obj in sorted(instances.keys() - objects.keys(), key=lambda hidden: hidden.name):
        add_instances(instances[obj], None)
    if not np.isfinite(matrices).all():
        _refuse_non_finite(nodes)
    return tuple(nodes), places


def _exported_parents(objects: dict[Object, FoundNode]) -> dict[Object, Object]:
    """Returns the nearest ancestor among the objects, for those that have one."""
    parents = {}
    above: dict[Object, Object | None] = {}  # the same, for ancestors that are left out
    for obj in objects:
        if parent := obj.parent:
            passed = []
            while parent and parent not in objects:
                passed.append(parent)
                parent = above.get(parent, parent.parent)
            above.update(dict.fromkeys(passed, parent))
            if parent:
                parents[obj] = parent
    return parents


def _is_surface_of(obj: Object, instance: FoundNode, matrix: F64, rows: list[F64]) -> bool:
    """Tells whether the instance is the mesh of a curve or text, which Blender lists apart."""
    name, place, (_, _, fields) = instance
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
