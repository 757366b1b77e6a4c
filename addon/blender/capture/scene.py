"""Captures Blender's evaluated scene as a snapshot."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...core.report import Report
from ...snapshot import Motion, Scene
from ...snapshot.request import CaptureRequest
from .. import arrays
from . import drivers, skipped_objects
from .bake_sources import BakeSource
from .collector import Collector, ObjectSurface
from .hierarchy import FoundNode, arrange, instance_path
from .images import ImageLibrary
from .motions import MotionSampler, Subject, subject_of
from .node_extras import ExtrasReader
from .rigs import RigLibrary
from .sampling_scene import SamplingScene

_NO_EXTRAS: tuple[dict[str, Any], None] = {}, None


class Captured(NamedTuple):
    """A snapshot whose materials may have stand-ins, and what baking needs to replace those."""

    scene: Scene
    images: ImageLibrary
    surfaces: list[ObjectSurface]  # one for each of the scene's materials
    sources: dict[int, BakeSource]  # by mesh, for those with a material that is not plain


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
    objects: dict[Object, FoundNode] = {}
    instances: dict[Object, list[FoundNode]] = defaultdict(list)
    copies: list[tuple[Any, Any, dict[str, Any]]] = []
    place, has_instances = -1, False
    for place, item in enumerate(depsgraph.object_instances):
        obj, instancer = item.object, item.parent
        has_instances = has_instances or instancer is not None
        owner = (obj if instancer is None else instancer).original
        if (chosen is None or owner in chosen) and not (skipped and owner in skipped):
            # Geometry that Geometry Nodes instance goes by the name of their object.
            is_object = extras and not (instancer and obj.original == owner)
            more = extras.read(obj, item, instancer is not None) if is_object else _NO_EXTRAS
            if instancer and needs.instance_paths:
                more = {**more[0], "instance": instance_path(item, owner)}, more[1]
            found = collector.read(item, obj, place, *more)
            if instancer:
                instances[owner].append(found)
                if needs.motions and is_object:
                    copies.append((obj.original, owner, more[0]))
            else:
                objects[owner] = found

    seen = objects.keys() | instances.keys() if instances else objects
    skipped_objects.warn_of_hidden(chosen, seen, ignored, report)
    skipped_objects.warn_of_missing_libraries(report)
    matrices = arrays.instance_matrices(depsgraph, place + 1, has_instances=has_instances)
    meshes = collector.finish()
    with SamplingScene() as sampling:
        rig_motions = {}
        if needs.motions and bpy.data.actions:
            sampler = MotionSampler(needs, sampling, report)
            rig_motions = _add_motions(objects, copies, rigs.armatures(), skinned, needs, sampler)
        skeletons = rigs.finish(needs, rig_motions, sampling)
    drivers.warn_of_blocked_drivers(report)
    drivers.warn_of_direct_reads(sampling.objects_played, report)
    nodes = arrange(objects, instances, matrices)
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
        skeletons=skeletons,
    )
    return Captured(scene, collector.images, collector.surfaces, collector.sources)


def _add_motions(
    objects: dict[Object, FoundNode],
    copies: list[tuple[Any, Any, dict[str, Any]]],
    armatures: list[Object],
    skinned: Mapping[Object, Any],
    needs: CaptureRequest,
    sampler: MotionSampler,
) -> dict[Object, tuple[Motion, ...]]:
    """Samples each object's animation into its node's fields.

    Returns the animation of armatures that have no node. `copies` has the object, instancer and
    fields of each instance.
    """
    wanted = [(subject_of(obj, objects, needs), found[-1]) for obj, found in objects.items()]
    still = set()
    for obj, instancer, fields in copies:
        if instancer.instance_type == "COLLECTION":
            wanted.append((Subject(obj), fields))
        if instancer.instance_type != "COLLECTION" or obj.is_instancer:
            still.add(obj)
    bare = [Subject(armature) for armature in armatures if armature not in objects]
    subjects = dict.fromkeys([*(subject for subject, _ in wanted), *bare])
    sampler.warn_of_still_instances(still)
    sampler.warn_of_loose_skins(
        {s.obj: skinned[s.obj].object for s in subjects if s.obj in skinned}
    )
    motions = sampler.sample(subjects, bpy.context.evaluated_depsgraph_get())
    for subject, fields in wanted:
        if subject in motions:
            fields["motions"] = tuple(motions[subject])
    return {subject.obj: tuple(motions.get(subject, ())) for subject in bare}
