"""What a capture leaves out of the scene, and the warnings that name it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import Report, listed, quoted
from ...snapshot import Mesh, Node
from ...snapshot.request import CaptureRequest

_WITH_SURFACE = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_LINKED_KINDS = (
    *("collections", "objects", "meshes", "curves", "armatures"),
    *("materials", "node_groups", "images", "actions"),
)


def in_closed_collections() -> set[Object]:
    """Returns the objects that a collection's closed eye hides. Blender still evaluates them."""
    layers = list(_layers(bpy.context.view_layer.layer_collection, True))
    closed = {obj for layer, is_open in layers if not is_open for obj in layer.collection.objects}
    for layer, is_open in layers if closed else ():
        if is_open and not layer.exclude:
            closed.difference_update(layer.collection.objects)
    return closed


def _layers(layer: bpy.types.LayerCollection, is_open: bool) -> Iterator[tuple[Any, bool]]:
    is_open = is_open and not layer.hide_viewport
    yield layer, is_open
    for child in layer.children:
        yield from _layers(child, is_open)


def warn_of_hidden(
    chosen: set[Object] | None, seen: Collection[Object], ignored: set[Object], report: Report
) -> None:
    wanted: Any = bpy.context.view_layer.objects if chosen is None else chosen
    if len(wanted) != len(seen) or bpy.context.scene.background_set:
        absent = (obj for obj in wanted if obj not in seen and obj not in ignored)
        names = sorted(o.name for o in absent if o.type in _WITH_SURFACE or o.instance_collection)
        if names:
            report.warn("HIDDEN", f"Left out, being hidden: {listed(names)}", len(names))
    if chosen is None and (names := _excluded_collections(seen)):
        report.warn(
            "EXCLUDED",
            f"Left out, being excluded from the view layer: the collections {listed(names)}",
            len(names),
        )


def _excluded_collections(seen: Collection[Object]) -> list[str]:
    """Returns the names of excluded collections, except those that are kept for instancing."""
    layers = _layers(bpy.context.view_layer.layer_collection, True)
    excluded = {layer.collection for layer, _ in layers if layer.exclude}
    for instanced in {obj.instance_collection for obj in seen} if excluded else ():
        if instanced:
            excluded -= {instanced, *instanced.children_recursive}
    return sorted(c.name for c in excluded if any(obj not in seen for obj in c.objects))


def faceless(
    nodes: Sequence[Node], meshes: Sequence[Mesh], maybe_meshes: set[str], needs: CaptureRequest
) -> set[str]:
    """Returns the names of objects that gave no faces, unless they are parents of some that did."""
    bare = {
        index
        for index, mesh in enumerate(meshes)
        if not (needs.loose_vertices or mesh.face_count)
        and len(mesh.positions)
        and mesh.loose_edges is None  # a format that asks for those answers for them
    }
    if not (bare or maybe_meshes):
        return set()
    drawn = [node for node in nodes if node.mesh is not None and node.mesh not in bare]
    carriers = {nodes[node.parent].name for node in drawn if node.parent is not None}
    names = maybe_meshes | {node.name for node in nodes if node.mesh in bare}
    return names - carriers - {node.name for node in drawn}


def with_strands(objects: Collection[Any]) -> set[str]:
    """Returns the names of objects whose particles are drawn as hair or dots."""
    return {
        obj.name
        for obj in (objects if bpy.data.particles else ())
        for modifier in obj.modifiers
        if modifier.type == "PARTICLE_SYSTEM"
        and modifier.show_viewport
        and modifier.particle_system.settings.render_type in ("HALO", "LINE", "PATH")
    }


def warn_of_no_surface(names: set[str], report: Report) -> None:
    if names:
        report.warn(
            "NO_SURFACE",
            f"Points, lines, hair, volumes and strokes have no faces, and were left out of "
            f"{listed(sorted(names))}; convert them to meshes with faces",
            len(names),
        )


def warn_of_missing_libraries(report: Report) -> None:
    """Warns of data that Blender could not link, and replaced with empty placeholders."""
    missing = defaultdict(list)
    for kind in _LINKED_KINDS if bpy.data.libraries else ():
        for item in getattr(bpy.data, kind)[:]:
            if item.is_missing and item.library:
                missing[item.library.filepath].append(item.name)
    for path, names in sorted(missing.items()):
        report.warn(
            "MISSING_LIBRARY",
            f"The library {quoted(path)} is missing or has changed, so these are empty: "
            f"{listed(dict.fromkeys(names))}; relocate it in the Outliner's Blender File view",
            len(names),
        )
