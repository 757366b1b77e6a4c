"""Builds a plant's parts as objects, and removes those of an earlier rig."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ....blender.build.meshes import fill_mesh
from ....blender.build.objects import undone_on_failure
from ....core.report import Report, quoted
from ....snapshot import Scene
from ..format.rigging import Plant
from .rigged_plant import CANDIDATES, COMPANIONS, SOURCE, rigged_parts, rigged_together

_RIG = "_meshport_rig"  # on the parts' collection


def plain_shading(sources: Sequence[Any], scene: Scene) -> str | None:
    """Finds whether plain shading reproduces the sources' normals.

    Returns "POINT" for smooth, "FACE" for flat, or None if the parts need custom normals.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(depsgraph).data for obj in sources]
    kinds: set[str | None] = {
        None if mesh.has_custom_normals else mesh.normals_domain for mesh in meshes
    }
    for node in scene.nodes:
        scales = np.linalg.svd(node.matrix[:3, :3], compute_uv=False)
        if node.instance or scales[-1] < 0.9999 * scales[0]:
            return None
    return kinds.pop() if kinds in ({"POINT"}, {"FACE"}) else None


def add_rig(plant: Plant, scene: Scene, sources: Sequence[Object], report: Report) -> list[Any]:
    """Adds the parts in place of any earlier rig of the sources. Returns them, parents first.

    If building fails, the scene stays as it was.
    """
    order = np.argsort(plant.foliage.levels, kind="stable").tolist()
    name = f"{sources[0].name} Parts"
    with undone_on_failure() as made:
        collection: Any = bpy.data.collections.new(name)
        made.append(collection)
        collection[_RIG] = True
        meshes = _build_meshes(plant, order, scene, made)
        parts = _build_objects(plant, meshes, made)
        for part in parts:
            part[SOURCE] = sources[0]
            collection.objects.link(part)
    if _remove_earlier(sources, report):  # which frees the names
        collection.name = name
        for index, part in zip(order, parts, strict=True):
            part.name = part.data.name = plant.names[index]
    _source_collection(sources[0]).children.link(collection)
    if not sources[0].library:
        sources[0][COMPANIONS] = {str(place): obj for place, obj in enumerate(sources[1:])}
    for source in sources:
        _set_hidden(source, True)
    return parts


def _build_meshes(plant: Plant, order: list[int], scene: Scene, made: list[Any]) -> dict[int, Any]:
    library: Any = bpy.data.materials
    used = [None if index is None else scene.materials[index] for index in plant.materials]
    slots: list[Any] = [m and library[m.name, m.library or None] for m in used] if any(used) else []
    # Adding a slot visits every object of the file, so all meshes come before the first object.
    # Blender sorts each new name in from the end, so the names must rise.
    meshes = {}
    for index in order:
        data = meshes[index] = bpy.data.meshes.new(plant.names[index])
        made.append(data)
        for material in slots:
            data.materials.append(material)
        fill_mesh(data, plant.meshes[index])
    return meshes


def _build_objects(plant: Plant, meshes: dict[int, Any], made: list[Any]) -> list[Object]:
    """Makes and parents the objects as Ctrl+P does, so each one's transform is its world matrix."""
    foliage = plant.foliage
    matrices = [Matrix(rows) for rows in foliage.matrices.tolist()]
    parents = foliage.parents.tolist()
    parts: dict[int, Any] = {}
    for index, data in meshes.items():
        part = parts[index] = bpy.data.objects.new(plant.names[index], data)
        made.append(part)
        part.matrix_world = matrices[index]  # right at once, without an evaluation
        for key, value in plant.properties[index].items():
            part[key] = value
        if (parent := parents[index]) >= 0:
            part.parent = parts[parent]
            part.matrix_parent_inverse = matrices[parent].inverted()
    for index in np.flatnonzero((foliage.runners_up >= 0) & (foliage.parents >= 0)).tolist():
        other = parts[int(foliage.runners_up[index])]
        parts[index][CANDIDATES] = {"first": parts[parents[index]], "second": other}
    return list(parts.values())


def _remove_earlier(sources: Sequence[Object], report: Report) -> bool:
    parts, wanted = rigged_parts(), set(sources)
    firsts = {
        f for f in {p[SOURCE] for p in parts} if f and not wanted.isdisjoint(rigged_together(f))
    }
    earlier = {part for part in parts if part[SOURCE] in firsts}
    if not earlier:
        return False
    everything: list[Any] = bpy.data.objects[:]
    for obj in everything:
        if obj.parent in earlier and obj not in earlier:
            place = obj.matrix_world.copy()
            obj.parent = None
            obj.matrix_world = place
    present = set(bpy.context.view_layer.objects)
    for source in {own for first in firsts for own in rigged_together(first)} & present - wanted:
        _set_hidden(source, False)
    collections: list[Any] = bpy.data.collections[:]
    emptied = [
        c
        for c in collections
        if _RIG in c and not c.children and c.objects and earlier.issuperset(c.objects)
    ]
    meshes = {part.data for part in earlier if part.data and part.data.users == 1}
    bpy.data.batch_remove([*earlier, *meshes, *emptied])
    report.warn(
        "REPLACED",
        f"{quoted(sources[0].name)} was rigged before, and its {len(earlier):,} earlier parts were "
        "replaced; undo to get back corrections that were made to them",
    )
    return True


def _source_collection(source: Object) -> Collection:
    """Returns the source's collection, so that a bake of that collection finds the parts."""
    scene = bpy.context.scene
    own = (c for c in source.users_collection if not (c.library or c.override_library))
    return next((c for c in own if c in scene.collection.children_recursive), scene.collection)


def _set_hidden(source: Object, hidden: bool) -> None:
    if hidden:
        source.select_set(False)
    source.hide_set(hidden)
    if not source.library:
        source.hide_render = hidden
