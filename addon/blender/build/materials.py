"""Images from PNG bytes, and materials from a snapshot's."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...model import Material, Texture
from ...report import Report, quoted


def build_image(name: str, png: bytes | None, report: Report) -> bpy.types.Image:
    """The file's own bytes are packed, so the .blend stands alone and no file is ever written."""
    image: Any = bpy.data.images.new(name, 8, 8, alpha=True)
    if png is not None:
        image.pack(data=png, data_len=len(png))
        image.source = "FILE"
        image.alpha_mode = "CHANNEL_PACKED"  # or a texel with alpha 0 would render black
    if png is not None and not image.size[0]:
        bpy.data.images.remove(image)
        report.warn(
            "BAD_PIXELS",
            f"Blender cannot decode {quoted(name)}, so a placeholder stands in; save it again",
        )
        return build_image(name, None, report)
    if png is None:
        image.generated_color = (1, 0, 1, 1)
    result: bpy.types.Image = image
    return result


def build_material(material: Material, images: Sequence[bpy.types.Image]) -> bpy.types.Material:
    """Of the textures, those of the base colour and of alpha."""
    result: Any = bpy.data.materials.new(material.name)
    if result.node_tree is None:
        result.use_nodes = True
    tree = result.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    inputs = shader.inputs
    inputs["Base Color"].default_value = (*material.base_color.factor, 1)
    inputs["Roughness"].default_value = material.roughness.value
    inputs["Metallic"].default_value = material.metallic.value
    inputs["Specular IOR Level"].default_value = material.specular.value
    inputs["Alpha"].default_value = material.alpha.value
    result.use_backface_culling = not material.double_sided
    result.surface_render_method = "DITHERED"  # needs no order
    result.use_transparent_shadow = True

    color, alpha = material.base_color.texture, material.alpha.texture
    node = _image_node(tree, color, images) if color else None
    if node:
        tree.links.new(node.outputs["Color"], inputs["Base Color"])
    if alpha:
        node = node if color and color.image == alpha.image else _image_node(tree, alpha, images)
        tree.links.new(_opacity(tree, node.outputs["Alpha"], material), inputs["Alpha"])
    built: bpy.types.Material = result
    return built


def _image_node(tree: Any, texture: Texture, images: Sequence[bpy.types.Image]) -> Any:
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image, node.extension, node.location = images[texture.image], texture.wrap, (-900, 300)
    node.interpolation = "Closest" if texture.closest else "Linear"
    return node


def _opacity(tree: Any, alpha: Any, material: Material) -> Any:
    def math(operation: str, a: Any, b: Any, x: int) -> Any:
        node = tree.nodes.new("ShaderNodeMath")
        node.operation, node.location = operation, (x, 50)
        tree.links.new(a, node.inputs[0])
        if isinstance(b, float):
            node.inputs[1].default_value = b
        else:
            tree.links.new(b, node.inputs[1])
        return node.outputs[0]

    if material.holes_below:
        is_there = math("GREATER_THAN", alpha, float(material.holes_below), -600)
        alpha = math("MULTIPLY", alpha, is_there, -420)
    if not material.double_sided:  # Cycles ignores backface culling
        geometry = tree.nodes.new("ShaderNodeNewGeometry")
        geometry.location = (-420, -150)
        alpha = math("SUBTRACT", alpha, geometry.outputs["Backfacing"], -240)
        alpha.node.use_clamp = True
    return alpha
