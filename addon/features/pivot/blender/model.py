"""The model that a bake saves. For Godot it has the layers and materials that the shaders need."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from ....blender.context.model_files import model_file
from ....blender.context.simulations import caches_held
from ....core.report import Report
from ....snapshot import ImageSource, Material, Mesh, Scene
from ..format.bake import MODEL_NODE
from ..format.glb_colors import with_float_colors
from ..format.material_layers import has_vertex_colors, with_material_layers
from ..format.merge import merge_parts
from ..format.parts import find_parts
from .merged_mesh import artists_material, temporary_object
from .stand_ins import StandIns


class Model(NamedTuple):
    mesh: Mesh
    materials: list[Material | None]  # for each slot
    scene: Scene  # which lists their images
    images: ImageSource
    baked: frozenset[tuple[str, str]] = frozenset()  # Blender's materials, by name and library

    def shaded_as(self, scene: Scene, images: ImageSource) -> "Model":
        """Returns the model with the materials and their layers from a scene of the same parts."""
        shaded, slots = merge_parts(self.mesh.name, find_parts(scene), 1, Report())
        materials = [None if index is None else scene.materials[index] for index in slots]
        mesh = with_material_layers(self.mesh, shaded, materials)
        return Model(mesh, materials, scene, images, self.baked)


def model_bytes(model: Model, path: Path, scale: float, report: Report) -> bytes:
    """Returns the model as a file in the format of `path`."""
    is_painted = any(each and has_vertex_colors(each) for each in model.materials)
    with caches_held(), ExitStack() as stack:
        # A stand-in takes its original's name, so all are looked up first.
        slots = [artists_material(each) for each in model.materials]
        stand_ins = StandIns(model.scene, model.images, stack, report)
        for slot, each in enumerate(model.materials):
            if each and (
                (each.blender_name, each.library) in model.baked or has_vertex_colors(each)
            ):
                slots[slot] = stand_ins.build(each)
        obj = stack.enter_context(temporary_object(MODEL_NODE, model.mesh, slots, scale))
        content = model_file(path, report, [obj], active_colors=is_painted)
    return with_float_colors(content) if is_painted else content
