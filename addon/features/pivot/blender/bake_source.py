"""Reads what a pivot bake needs from the scene: each plant's parts, and its models."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ....blender.capture.scene import Captured, capture
from ....blender.export import Export
from ....core.arrays import F64
from ....core.report import Report, Steps
from ....snapshot import ImageSource, Material, Scene
from ....snapshot.request import CaptureRequest
from ..format.auto_rig import rig_scene
from ..format.bake import lod_ending
from ..format.godot_surfaces import SUPPORT
from ..format.material_layers import needs_own_layers, with_named_layers
from ..format.merge import merge_parts
from ..format.parts import Parts, find_parts
from ..format.plants import Plant, find_plants, without_lod
from ..options import FoliageOptions, PivotOptions
from .lods import FinestLevel
from .merged_mesh import cursor_location, merged_objects
from .model import Model
from .rigged_plant import SOURCE, plant_name, replaced_sources, rigged_parts

_REQUEST = CaptureRequest(colors=True, named_layers=True, properties=True, instance_paths=True)


def capture_parts(
    chosen: Iterable[Object] | None, report: Report, request: CaptureRequest = _REQUEST
) -> Captured:
    objects = None if chosen is None else set(chosen)
    return capture(objects, request, report, without=merged_objects() | replaced_sources(objects))


class Subject(NamedTuple):
    """What gets one set of textures."""

    name: str
    parts: Parts  # of the finest level
    origin: F64  # in the scene
    plant: Plant | None  # None for the whole scene as it is


class BakeSource:
    def __init__(self, export: Export, options: PivotOptions) -> None:
        self._export, self._options = export, options
        self._has_materials = options.target == "godot" and options.save_model
        materials = SUPPORT if self._has_materials else None
        self._request = replace(_REQUEST, triangles=options.auto_rig, materials=materials)
        self._captured = capture_parts(export.objects, export.report, self._request)
        self.scene = _with_one_index_each(self._captured.scene)
        self.images: ImageSource = self._captured.images
        self._shaded: Scene | None = None
        self._sources = {part.name: getattr(part[SOURCE], "name", "") for part in rigged_parts()}

    @property
    def shown(self) -> Scene:
        """The scene that has the models' materials, and lists `images`."""
        return self._shaded or self.scene

    def subjects(self) -> list[Subject]:
        plants = find_plants(self.scene, self._sources, separate=self._options.separate)
        return [self._subject(plant) for plant in plants] or [self._subject(None)]

    def bake_materials(self) -> Steps[None]:
        """Captures the parts again, with the layers that their materials use, and bakes those."""
        first = self._captured
        if not (self._has_materials and (first.sources or needs_own_layers(first.scene))):
            return
        request = replace(self._request, named_layers=False, distinct_meshes=True)
        # The first capture has given the warnings, and its images go on giving them.
        captured = capture_parts(self._export.objects, Report(), request)
        captured = captured._replace(images=first.images)
        scene, self.images = yield from self._export.bake(captured, request, self._options)
        self._shaded = with_named_layers(scene)

    def merge(self, subject: Subject, name: str) -> list[Model]:
        """Returns each level of detail as one mesh, with the artist's layers and materials."""
        uv_layer, report = self._options.uv_layer, self._export.report
        levels = [merge_parts(name, subject.parts, uv_layer, report)]
        if (plant := subject.plant) and len(plant.levels) > 1 and self._options.save_model:
            finest = FinestLevel(subject.parts, levels[0])
            for level in range(1, len(plant.levels)):
                parts = find_parts(plant.scene(self.scene, level))
                coarse = merge_parts(name + lod_ending(level), parts, uv_layer, report)
                levels.append(coarse._replace(mesh=finest.with_lookup(coarse, uv_layer)))
        scene, images = self.scene, self._captured.images
        return [
            Model(mesh, [None if i is None else scene.materials[i] for i in slots], scene, images)
            for mesh, slots in levels
        ]

    def shade(self, merged: Model, subject: Subject, level: int) -> Model:
        """Returns a merged level as it is saved."""
        if self._shaded:
            scene = self._level(self._shaded, subject.plant, level, Report())
            merged = merged.shaded_as(scene, self.images)
        return merged.with_rounded_normals() if self._has_materials else merged

    def _subject(self, plant: Plant | None) -> Subject:
        parts = find_parts(self._level(self.scene, plant, 0, self._export.report))
        name = plant_name(parts.names[0])
        if plant and len(plant.levels) > 1:
            name = without_lod(name)
        return Subject(name, parts, plant.origin if plant else np.zeros(3), plant)

    def _level(self, scene: Scene, plant: Plant | None, level: int, report: Report) -> Scene:
        options, (x, y, z) = self._options, cursor_location()
        if plant:
            scene, (x, y, z) = plant.scene(scene, level), ((x, y, z) - plant.origin).tolist()
        if level or not options.auto_rig:
            return scene
        rigging = FoliageOptions(roots=options.roots, limit_levels=options.limit_levels)
        return rig_scene(scene, self._sources.keys(), rigging, (x, y, z), report)


def _with_one_index_each(scene: Scene) -> Scene:
    """Gives each of Blender's materials one index again, where objects have told it apart."""
    firsts: dict[Material, int] = {}
    indices = {i: firsts.setdefault(each, i) for i, each in enumerate(scene.materials)}
    if len(firsts) == len(indices):
        return scene
    slots = (tuple(i if i is None else indices[i] for i in node.materials) for node in scene.nodes)
    nodes = (node._replace(materials=own) for node, own in zip(scene.nodes, slots, strict=True))
    return replace(scene, nodes=tuple(nodes))
