"""The model that a bake saves. For Godot it has the layers and materials that the shaders need."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....blender.context.model_files import model_file
from ....blender.context.simulations import caches_held
from ....blender.context.temporary_settings import override, unit_scale
from ....core.report import Report
from ....snapshot import ImageSource, Material, Mesh, Scene
from ..format.bake import MODEL_NODE
from ..format.glb_colors import finished_glbs
from ..format.godot_surfaces import Surface
from ..format.material_layers import has_vertex_colors, with_material_layers
from ..format.merge import merge_parts
from ..format.parts import find_parts
from ..format.rounded_normals import rounded_slots
from .merged_mesh import artists_material, merged_data

_DEFAULT = Material(name="Default")


class Model(NamedTuple):
    mesh: Mesh
    materials: list[Material | None]  # for each slot
    scene: Scene  # which lists their images
    images: ImageSource

    def shaded_as(self, scene: Scene, images: ImageSource) -> "Model":
        """Returns the model with the materials and their layers from a scene of the same parts."""
        shaded, slots = merge_parts(self.mesh.name, find_parts(scene), 1, Report())
        materials = [None if index is None else scene.materials[index] for index in slots]
        mesh = with_material_layers(self.mesh, shaded, materials)
        return Model(mesh, materials, scene, images)

    def with_rounded_normals(self) -> "Model":
        """Returns the model with the materials marked whose cards have rounded normals."""
        rounded = rounded_slots(self.mesh)
        materials = [
            replace(each or _DEFAULT, rounded_normals=True) if slot in rounded else each
            for slot, each in enumerate(self.materials)
        ]
        return self._replace(materials=materials)


class ModelFile(NamedTuple):
    model: Model
    path: Path  # a .glb or an .fbx
    surfaces: Sequence[Surface]  # of a .glb, for each slot; it refers to their texture files


def file_contents(files: Sequence[ModelFile], report: Report) -> dict[Path, bytes]:
    """Returns the bytes of files of one format.

    Adding objects, removing them and exporting glTF each cost as much as the whole scene, so all
    the models go through those together.
    """
    if not files:
        return {}
    is_glb = files[0].path.suffix == ".glb"
    scale = unit_scale() if is_glb else 1.0  # which only the FBX exporter applies itself
    made: list[Any] = []
    with caches_held():
        try:
            surfaces: dict[str, Surface] = {}
            objects = {_add_object(file, scale, surfaces, made): file for file in files}
            bpy.context.view_layer.update()
            if is_glb:
                return _glb_contents(objects, surfaces, report)
            return {file.path: _fbx_content(obj, file, report) for obj, file in objects.items()}
        finally:
            bpy.data.batch_remove(made)


def _add_object(
    file: ModelFile, scale: float, surfaces: dict[str, Surface], made: list[Any]
) -> Any:
    """Adds the model to the scene. Each surface gets a blank material, and goes by its name."""
    mesh, materials = file.model.mesh, file.model.materials
    slots = [artists_material(each) if each and each.blender_name else None for each in materials]
    for slot, surface in enumerate(file.surfaces):
        if slots[slot]:
            made.append(blank := bpy.data.materials.new("Surface"))
            slots[slot], surfaces[blank.name] = blank, surface
    mesh = replace(mesh, name="Meshport", positions=mesh.positions * np.float32(scale))
    made.append(data := merged_data(mesh, slots))
    made.append(obj := bpy.data.objects.new("Meshport", data))
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _glb_contents(
    objects: Mapping[Any, ModelFile], surfaces: Mapping[str, Surface], report: Report
) -> dict[Path, bytes]:
    contents: dict[Path, bytes] = {}
    for is_painted in (False, True):
        if own := [obj for obj, file in objects.items() if _is_painted(file.model) == is_painted]:
            glb = model_file(objects[own[0]].path, report, own, active_colors=is_painted)
            by_name = finished_glbs(glb, surfaces)
            contents |= {objects[obj].path: by_name[obj.name] for obj in own}
    return contents


def _is_painted(model: Model) -> bool:
    return any(each and has_vertex_colors(each) for each in model.materials)


def _fbx_content(obj: Any, file: ModelFile, report: Report) -> bytes:
    """Returns the file, whose object and mesh have the same name in every bake."""
    with ExitStack() as stack:
        namesake: Any = bpy.data.objects.get((MODEL_NODE, None))  # such as an imported earlier bake
        if namesake:
            override(stack, namesake, "name", f"{MODEL_NODE} aside")
        for owner in obj, obj.data:
            override(stack, owner, "name", MODEL_NODE)
        return model_file(file.path, report, [obj])
