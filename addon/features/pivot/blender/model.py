"""The model that a bake saves. For Godot it has the layers and materials that the shaders need."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import bpy

from ....blender.context.model_files import model_file
from ....blender.context.simulations import caches_held
from ....core.report import Report
from ....snapshot import ImageSource, Material, Mesh, Scene
from ..format.bake import MODEL_NODE
from ..format.glb_colors import finished_glb
from ..format.godot_surfaces import Surface
from ..format.material_layers import has_vertex_colors, with_material_layers
from ..format.merge import merge_parts
from ..format.parts import find_parts
from ..format.rounded_normals import rounded_slots
from .merged_mesh import artists_material, temporary_object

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


def model_bytes(
    model: Model, path: Path, scale: float, report: Report, surfaces: Sequence[Surface] = ()
) -> bytes:
    """Returns the model as a file in the format of `path`.

    A .glb takes a surface for each slot, and refers to their texture files.
    """
    is_painted = any(each and has_vertex_colors(each) for each in model.materials)
    with caches_held(), ExitStack() as stack:
        slots = [
            artists_material(each) if each and each.blender_name else None
            for each in model.materials
        ]
        named = {}
        for slot, surface in enumerate(surfaces):
            if slots[slot]:
                slots[slot] = blank = bpy.data.materials.new("Surface")
                stack.callback(bpy.data.materials.remove, blank)
                named[blank.name] = surface
        obj = stack.enter_context(temporary_object(MODEL_NODE, model.mesh, slots, scale))
        content = model_file(path, report, [obj], active_colors=is_painted)
    return finished_glb(content, named) if surfaces else content
