"""Captures Blender's evaluated scene as a snapshot."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ...core.report import Report
from ...snapshot import Material, Motion, Scene
from ...snapshot.request import CaptureRequest
from .. import arrays
from . import drivers, skipped_objects
from .hierarchy import FoundNode, arrange, instance_path
from .images import ImageLibrary
from .layers import SlotLayers
from .materials import read_material
from .meshes import MeshLibrary
from .motions import MotionSampler, Subject, subject_of
from .node_extras import ExtrasReader
from .rigs import RigLibrary
from .sampling_scene import SamplingScene

_WITHOUT_SURFACE = frozenset({"POINTCLOUD", "CURVE", "CURVES", "VOLUME", "GPENCIL", "GREASEPENCIL"})
_OF_POINTS = frozenset({"POINTCLOUD", "CURVES"})
_NO_SLOTS = (None,), (SlotLayers(),)

Slots = tuple[tuple[int | None, ...], tuple[SlotLayers, ...]]


_NO_EXTRAS: tuple[dict[str, Any], None] = {}, None


def capture(
    chosen: set[Object] | None,
    needs: CaptureRequest,
    report: Report,
    skinned: Mapping[Object, Any] | None = None,
    without: Iterable[Object] = (),
) -> tuple[Scene, ImageLibrary]:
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
    collector = _Collector(needs, report)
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
            found = collector.read(obj, place, item.show_self, *more)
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
    meshes = collector.meshes.finish()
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
        materials=tuple(collector.materials),
        images=tuple(collector.images.images),
        skeletons=skeletons,
    )
    return scene, collector.images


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


class _Collector:
    """Reads each mesh and material once, however many objects share it."""

    def __init__(self, needs: CaptureRequest, report: Report) -> None:
        self.meshes = MeshLibrary(needs, report)
        self.materials: list[Material] = []
        self.images = ImageLibrary(report)
        self.without_surface: set[str] = set()
        self.maybe_meshes: set[str] = set()  # curves and volumes, which may yet appear as meshes
        self._needs = needs
        self._report = report
        self._mesh_indices: dict[tuple[object, ...], int] = {}
        self._material_indices: dict[bpy.types.Material, int] = {}
        self._slots: dict[tuple[bpy.types.Material | None, ...], Slots] = {(): _NO_SLOTS}

    def read(
        self,
        obj: Any,
        place: int,
        is_shown: bool,
        fields: dict[str, Any],
        group_bones: tuple[int, ...] | None,
    ) -> FoundNode:
        name, kind = obj.name, obj.type
        if is_shown and kind == "MESH":
            materials, layers = self._read_slots(obj, name)
            data = obj.data
            # Geometry Nodes instances share their names, but not their geometry.
            key = arrays.address(data), layers, group_bones
            index = self._mesh_indices.get(key)
            if index is None:
                if data.is_editmode:  # by an object that is not the active one
                    index = self._read_edited(obj, name, layers, group_bones)
                else:
                    index = self.meshes.add(data, name, layers, group_bones)
                self._mesh_indices[key] = index
            return name, place, index, materials, fields
        # Curves and text with a surface appear a second time, as a mesh. Bare curves do not.
        if is_shown and kind == "CURVE" and self._needs.loose_edges and not len(obj.modifiers):
            return name, place, self._read_bare_curve(obj, name), (None,), fields
        # Nodes that turn a volume into a mesh leave it without grids.
        is_emptied = kind == "VOLUME" and len(obj.modifiers) and not len(obj.data.grids)
        if is_emptied or (kind == "CURVE" and obj.original.type in ("CURVE", "FONT")):
            self.maybe_meshes.add(name)
        elif kind in _WITHOUT_SURFACE and (kind not in _OF_POINTS or len(obj.data.points)):
            self.without_surface.add(name)
        return name, place, None, (None,), fields

    def _read_edited(
        self, obj: Object, name: str, layers: tuple[SlotLayers, ...], bones: tuple[int, ...] | None
    ) -> int:
        """Reads a mesh in edit mode through a copy, because only the copy has arrays."""
        try:
            return self.meshes.add(obj.to_mesh(), name, layers, bones)
        finally:
            obj.to_mesh_clear()

    def _read_bare_curve(self, obj: Object, name: str) -> int | None:
        try:
            data = obj.to_mesh()
            if data is None or len(data.polygons):
                return None
            return self.meshes.add(data, name, _NO_SLOTS[1])
        finally:
            obj.to_mesh_clear()

    def _read_slots(self, obj: Object, name: str) -> Slots:
        own = obj.material_slots
        # Indexing is twice as fast as setting up Blender's iterator.
        evaluated = (own[0].material,) if len(own) == 1 else tuple([s.material for s in own[:]])
        slots = self._slots.get(evaluated)
        if slots is None:
            indices = tuple(None if m is None else self._material(m, name) for m in evaluated)
            layers = (SlotLayers() if i is None else _layers(self.materials[i]) for i in indices)
            slots = self._slots[evaluated] = indices, tuple(layers)
        return slots

    def _material(self, evaluated: Any, object_name: str) -> int:
        original = evaluated.original
        index = self._material_indices.setdefault(original, len(self.materials))
        if index == len(self.materials):
            inputs = self._needs.material_inputs
            self.materials.append(
                read_material(original, object_name, inputs, self.images, self._report)
            )
        return index


def _layers(material: Material) -> SlotLayers:
    uv_map = next((texture.uv_map for texture in material.textures()), "")
    color = next((value.vertex_color for value in material.inputs() if value.vertex_color), "")
    return SlotLayers(uv_map, color)
