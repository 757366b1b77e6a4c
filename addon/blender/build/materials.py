"""Builds images from PNG bytes or files, and materials from a snapshot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy

from ...core.report import Report, quoted
from ...snapshot import Channel, Image, Input, Material, Texture, UvTransform


def build_image(name: str, png: bytes | None, report: Report) -> bpy.types.Image:
    """Packs PNG bytes as an image, so that the .blend stands alone. None gives a pink image."""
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


def load_image(source: Image, report: Report) -> bpy.types.Image:
    """Loads an image that stays linked to its file, as Blender's own importers do."""
    try:
        image: Any = bpy.data.images.load(str(source.source_path))
    except (RuntimeError, ValueError, TypeError):  # the last two for a path that is not Unicode
        image = None
    if image is None or not image.size[0]:
        report.warn(
            "BAD_PIXELS",
            f"Blender cannot read {quoted(source.source_path)}, so it shows as pink; "
            "check its permissions, or save it again as PNG",
        )
    if image is None:
        return build_image(source.name, None, report)
    image.buffers_free()
    image.alpha_mode = "CHANNEL_PACKED"
    if source.is_data:
        image.colorspace_settings.is_data = True
    result: bpy.types.Image = image
    return result


_SOCKETS = {
    "base_color": "Base Color",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "ior": "IOR",
    "specular": "Specular IOR Level",
    "anisotropy": "Anisotropic",
    "anisotropy_rotation": "Anisotropic Rotation",
    "transmission": "Transmission Weight",
    "coat": "Coat Weight",
    "coat_roughness": "Coat Roughness",
    "sheen": "Sheen Weight",
    "emission": "Emission Color",
}


def build_material(material: Material, images: Mapping[int, bpy.types.Image]) -> bpy.types.Material:
    """Builds a Principled material. Each input is a value, or a texture times a value."""
    result: Any = bpy.data.materials.new(material.name)
    if result.node_tree is None:
        result.use_nodes = True
    result.use_backface_culling = not material.double_sided
    result.surface_render_method = "DITHERED"  # needs no order
    result.use_transparent_shadow = True
    if material.base_color.is_constant:  # for the solid view
        result.diffuse_color = (*material.base_color.factor, material.alpha.value)

    tree = result.node_tree
    inputs = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    nodes = _Nodes(tree, images)
    for key, name in _SOCKETS.items():
        if getattr(material, key) != getattr(Material, key):
            nodes.feed(inputs[name], getattr(material, key))
    inputs["Emission Strength"].default_value = material.emission_strength
    alpha = nodes.feed(inputs["Alpha"], material.alpha)
    if alpha:
        tree.links.new(_opacity(tree, alpha, material), inputs["Alpha"])
    if material.normal.texture:
        normal_map = nodes.add("ShaderNodeNormalMap", -240, -400)
        nodes.feed(normal_map.inputs["Color"], material.normal)
        normal_map.inputs["Strength"].default_value = material.normal_strength
        tree.links.new(normal_map.outputs[0], inputs["Normal"])
    if nodes.first_image:
        tree.nodes.active = nodes.first_image  # the one that the solid view shows
    built: bpy.types.Material = result
    return built


class _Nodes:
    """Adds the nodes that feed a shader, in a row for each image."""

    def __init__(self, tree: bpy.types.NodeTree, images: Mapping[int, bpy.types.Image]) -> None:
        self._tree = tree
        self._images = images
        self._image_nodes: dict[Texture, Any] = {}

    @property
    def first_image(self) -> Any:
        return next(iter(self._image_nodes.values()), None)

    def add(self, kind: str, x: float, y: float) -> Any:
        node = self._tree.nodes.new(kind)
        node.location = x, y
        return node

    def feed(self, socket: Any, value: Input) -> Any:
        """Gives the socket its value or its texture. Returns the output that it linked, if any."""
        socket.default_value = (*value.factor, 1) if socket.type == "RGBA" else value.value
        if value.texture is None:
            return None
        node = self._image_node(replace(value.texture, channel=Channel.COLOR))
        output = node.outputs["Alpha" if value.texture.channel == Channel.ALPHA else "Color"]
        if value.factor != (1, 1, 1):
            tint = self.add("ShaderNodeMixRGB", -600, node.location.y)
            tint.blend_type = "MULTIPLY"
            tint.inputs[0].default_value = 1
            tint.inputs[2].default_value = (*value.factor, 1)
            self._tree.links.new(output, tint.inputs[1])
            output = tint.outputs[0]
        self._tree.links.new(output, socket)
        return output

    def _image_node(self, texture: Texture) -> Any:
        if texture not in self._image_nodes:
            y = 300 - 320 * len(self._image_nodes)
            node = self._image_nodes[texture] = self.add("ShaderNodeTexImage", -900, y)
            node.image, node.extension = self._images[texture.image], texture.wrap
            node.interpolation = "Closest" if texture.closest else "Linear"
            if texture.transform != UvTransform():
                self._tree.links.new(self._mapped_uvs(texture.transform, y), node.inputs["Vector"])
        return self._image_nodes[texture]

    def _mapped_uvs(self, transform: UvTransform, y: float) -> Any:
        mapping = self.add("ShaderNodeMapping", -1100, y)
        mapping.inputs["Location"].default_value = transform.u0, transform.v0, 0
        mapping.inputs["Scale"].default_value = transform.uu, transform.vv, 1
        uvs = self.add("ShaderNodeTexCoord", -1300, y).outputs["UV"]
        self._tree.links.new(uvs, mapping.inputs["Vector"])
        return mapping.outputs[0]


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
