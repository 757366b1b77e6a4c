"""Makes the images, materials and objects of the example scenes."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike


def new_image(name: str, rgba: ArrayLike, *, is_data: bool = False) -> bpy.types.Image:
    """Makes an image. `rgba` is (height, width, 4) from 0 to 1, bottom row first."""
    texels = np.asarray(rgba, np.float32).clip(0, 1)
    height, width, _ = texels.shape
    image = bpy.data.images.new(name, width, height, alpha=True, is_data=is_data)
    image.pixels.foreach_set(texels.ravel())  # type: ignore[attr-defined]
    return image


def new_material(
    name: str, image: bpy.types.Image | None, *, cut_out: bool = False, closest: bool = True
) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    tree: Any = material.node_tree
    shader = principled(material)
    shader.inputs["Roughness"].default_value = 1.0
    if image is None:
        return material
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation = image, "Closest" if closest else "Linear"
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    if cut_out:
        rounded = tree.nodes.new("ShaderNodeMath")
        rounded.operation = "ROUND"
        tree.links.new(texture.outputs["Alpha"], rounded.inputs[0])
        tree.links.new(rounded.outputs[0], shader.inputs["Alpha"])
    return material


def principled(material: Any) -> Any:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def new_object(name: str, data: Any, location: Sequence[float] = (0, 0, 0)) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj
