"""Captures Blender's evaluated scene as a snapshot."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ... import _native
from ...core.report import Report
from ...snapshot import Scene
from ...snapshot.request import CaptureRequest
from .. import arrays
from . import drivers, skipped_objects
from .bake_sources import BakeSource
from .collector import Collector, ObjectSurface
from .hierarchy import Origin, Shown, arrange, instance_path
from .images import ImageLibrary
from .node_extras import ExtrasReader
from .rigs import RigLibrary

_NO_EXTRAS: tuple[dict[str, Any], None] = {}, None


class Captured(NamedTuple):
    """A snapshot whose materials may have stand-ins, and what baking needs to replace those."""

    scene: Scene
    images: ImageLibrary
    surfaces: list[ObjectSurface]  # one for each of the scene's materials
    sources: dict[int, BakeSource]  # by mesh, for those with a material that is not plain
    origins: list[Origin]  # of each node, if clips were asked for
    armatures: list[Object]  # of each skeleton


def capture(
    chosen: set[Object] | None,
    needs: CaptureRequest,
    report: Report,
    skinned: Mapping[Object, Any] | None = None,
    without: Iterable[Object] = (),
) -> Captured:
    """Captures the visible objects among `chosen`, or the whole scene, with their instances.

    `skinned` maps objects to their Armature modifiers, as `evaluation` yields them; such an object
    brings its armature along. Objects in `without` are left out with no warning.
    """
    skinned = skinned or {}
    if chosen is not None:
        chosen = chosen | {skinned[obj].object for obj in chosen if obj in skinned}
    depsgraph = bpy.context.evaluated_depsgraph_get()
    ignored = set(without)
    skipped = ignored | skipped_objects.in_closed_collections() if chosen is None else ignored
    rigs = RigLibrary(depsgraph, report)
    extras = ExtrasReader(rigs, skinned, needs, report) if needs.node_extras else None
    collector = Collector(depsgraph, needs, report)
    origins: dict[int, Origin] = {}
    lineages: dict[Object, tuple[int, ...]] = {}
    has_clips = needs.clips != "none"

    def read(
        item: Any, obj: Any, owner: Any, name: str, place: int, data: Any, contents: tuple[Any, ...]
    ) -> Shown:
        fields, group_bones = _NO_EXTRAS
        is_instance = item.is_instance
        # Geometry that Geometry Nodes instance goes by the name of their object.
        if extras and not (is_instance and obj.original == owner):
            fields, group_bones = extras.read(obj, item, is_instance)
        if is_instance and needs.instance_paths:
            fields = {**fields, "instance": instance_path(item, owner, lineages)}
        if has_clips:
            copy = (obj.original, owner, item.persistent_id[:]) if is_instance else (owner,)
            origins[place] = Origin(*copy)
        return collector.read(item, obj, name, data, contents, fields, group_bones)

    items = depsgraph.object_instances
    found = _native.walk_objects(items, chosen, skipped, collector.alike, arrays.address, read)
    objects, instances = found.objects, found.instances
    seen = objects.keys() | instances.keys() if instances else objects
    skipped_objects.warn_of_hidden(chosen, seen, ignored, report)
    skipped_objects.warn_of_missing_libraries(report)
    matrices = arrays.instance_matrices(depsgraph, found.count, has_instances=found.has_instances)
    meshes = collector.finish()
    drivers.warn_of_blocked_drivers(report)
    nodes, places = arrange(objects, instances, matrices)
    faceless = skipped_objects.faceless(nodes, meshes, collector.maybe_meshes, needs)
    skipped_objects.warn_of_no_surface(
        collector.without_surface | faceless | skipped_objects.with_strands(seen), report
    )
    scene = Scene(
        name=Path(bpy.data.filepath).stem or bpy.context.scene.name,
        nodes=nodes,
        meshes=meshes,
        materials=tuple(each.surface.material for each in collector.surfaces),
        images=tuple(collector.images.images),
        skeletons=rigs.finish(),
    )
    ordered = [origins[place] for place in places] if origins else []
    return Captured(
        scene, collector.images, collector.surfaces, collector.sources, ordered, rigs.armatures()
    )
