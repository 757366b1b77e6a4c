"""Builds images from PNG bytes or files, and materials from a snapshot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy

from ...core.arrays import Vec3
from ...core.report import Report, quoted
from ...snapshot import Channel, Image, Input, Material, Texture, UvTransform
from .flipbooks import flipbook_uvs

_WHITE = 1.0, 1.0, 1.0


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
    """Loads an image that stays linked to its file, as Blender's own importers do.

    One whose file is missing keeps the path, for Find Missing Files.
    """
    image = _read_image(source, report) if source.on_disk else _missing_image(source)
    if image is None:
        return build_image(source.name, None, report)
    image.alpha_mode = "CHANNEL_PACKED"
    if source.is_data:
        image.colorspace_settings.is_data = True
    result: bpy.types.Image = image
    return result


def _missing_image(source: Image) -> Any:
    image = bpy.data.images.new(source.name + source.suffix, 1, 1)
    image.source, image.filepath_raw = "FILE", str(source.source_path)
    return image


def _read_image(source: Image, report: Report) -> Any:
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
    if image is not None:
        image.buffers_free()
    return image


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
    """Builds a Principled material. An export reads each input back without baking."""
    result: Any = bpy.data.materials.new(material.name)
    if result.node_tree is None:
        result.use_nodes = True
    result.use_backface_culling = not material.double_sided
    result.surface_render_method = "DITHERED"  # needs no order
    result.use_transparent_shadow = True
    if material.base_color.is_constant:  # for the solid view
        result.diffuse_color = (*material.base_color.factor, material.alpha.value)

    tree = result.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    inputs = shader.inputs
    nodes = _Nodes(tree, images)
    for key, name in _SOCKETS.items():
        if getattr(material, key) != getattr(Material, key):
            nodes.feed(inputs[name], getattr(material, key))
    inputs["Emission Strength"].default_value = material.emission_strength
    alpha = nodes.feed(inputs["Alpha"], material.alpha)
    if alpha:
        tree.links.new(_opacity(tree, alpha, material), inputs["Alpha"])
        for link in alpha.links:  # an export takes these values if the image is missing
            if link.to_socket.type == "VALUE":
                link.to_socket.default_value = _without_image(material.alpha)[0]
    if material.normal.texture:
        normal_map = nodes.add("ShaderNodeNormalMap", -240, -400)
        nodes.feed(normal_map.inputs["Color"], material.normal)
        normal_map.inputs["Strength"].default_value = material.normal_strength
        tree.links.new(normal_map.outputs[0], inputs["Normal"])
    _let_rays_pass(tree, shader, material)
    if nodes.first_image:
        tree.nodes.active = nodes.first_image  # the one that the solid view shows
    built: bpy.types.Material = result
    return built


def _let_rays_pass(tree: Any, shader: Any, material: Material) -> None:
    """Adds the transparency that is no alpha, and so leaves the material opaque in exports."""
    hides_backs = material.hides_backs and not shader.inputs["Alpha"].is_linked
    if not (hides_backs or material.lets_light_through or material.additive):
        return
    output, surface = shader.outputs[0].links[0].to_node, shader.outputs[0]
    x = shader.location.x + 300

    def add(kind: str, y: float, *sources: Any) -> Any:
        node = tree.nodes.new(kind)
        node.location = x, y
        for source, socket in zip(sources, node.inputs, strict=False):
            tree.links.new(source, socket)
        return node.outputs

    clear = add("ShaderNodeBsdfTransparent", 100)[0]
    if material.additive:
        for link in shader.inputs["Alpha"].links:
            tree.links.new(link.from_socket, shader.inputs["Emission Strength"])
            tree.links.remove(link)
        surface = add("ShaderNodeAddShader", 300, surface, clear)[0]
    passing = [add("ShaderNodeNewGeometry", 600)["Backfacing"]] if hides_backs else []
    if material.lets_light_through:
        rays = add("ShaderNodeLightPath", 1000)
        passing += rays["Is Shadow Ray"], rays["Is Diffuse Ray"]
    for passes in passing:
        x += 200
        surface = add("ShaderNodeMixShader", 300, passes, surface, clear)[0]
    output.location.x = x + 200
    tree.links.new(surface, output.inputs["Surface"])


def _without_image(value: Input) -> Vec3:
    """Returns what an input comes to while it has no texture, or that texture's file is missing."""
    parts = zip(value.offset, value.factor, value.stand_in or _WHITE, strict=True)
    red, green, blue = (offset + factor * texel for offset, factor, texel in parts)
    return red, green, blue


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
        plain = _without_image(value)
        socket.default_value = (*plain, 1) if socket.type == "RGBA" else plain[0]
        output = value.texture and self._textured(value, value.texture)
        if value.vertex_color:
            layer = self.add("ShaderNodeVertexColor", -600, 520)
            output = self._blend("MULTIPLY", -300, 420, (output, plain), (layer.outputs[0], _WHITE))
        if output:
            self._tree.links.new(output, socket)
        return output

    def _textured(self, value: Input, texture: Texture) -> Any:
        """Returns the output that gives offset + factor x texture."""
        node = self._image_node(replace(texture, channel=Channel.COLOR))
        output = node.outputs["Alpha" if texture.channel == Channel.ALPHA else "Color"]
        texel, y = (output, value.stand_in or _WHITE), node.location.y
        if value.offset == _WHITE and value.factor == (-1, -1, -1):
            return self._blend("SUBTRACT", -600, y, (None, _WHITE), texel)
        if value.factor != _WHITE:
            return self._blend("MULTIPLY", -600, y, texel, (None, value.factor))
        return output

    def _blend(self, mode: str, x: float, y: float, *colors: tuple[Any, Vec3]) -> Any:
        """Adds a Mix node. Each colour is an output or None, and the socket's own value."""
        node = self.add("ShaderNodeMixRGB", x, y)
        node.blend_type = mode
        node.inputs[0].default_value = 1
        for socket, (output, own) in zip(node.inputs[1:], colors, strict=True):
            socket.default_value = (*own, 1)
            if output:
                self._tree.links.new(output, socket)
        return node.outputs[0]

    def _image_node(self, texture: Texture) -> Any:
        if texture not in self._image_nodes:
            y = 300 - 320 * len(self._image_nodes)
            node = self._image_nodes[texture] = self.add("ShaderNodeTexImage", -900, y)
            node.image, node.extension = self._images[texture.image], texture.wrap
            node.interpolation = "Closest" if texture.closest else "Linear"
            if texture.transform != UvTransform() or texture.flipbook:
                self._tree.links.new(self._uvs(texture, y), node.inputs["Vector"])
        return self._image_nodes[texture]

    def _uvs(self, texture: Texture, y: float) -> Any:
        x = -1500 if texture.flipbook else -1100
        uvs = self.add("ShaderNodeTexCoord", x - 200, y).outputs["UV"]
        if (transform := texture.transform) != UvTransform():
            mapping = self.add("ShaderNodeMapping", x, y)
            mapping.inputs["Location"].default_value = transform.u0, transform.v0, 0
            mapping.inputs["Scale"].default_value = transform.uu, transform.vv, 1
            self._tree.links.new(uvs, mapping.inputs["Vector"])
            uvs = mapping.outputs[0]
        if texture.flipbook:
            uvs = flipbook_uvs(self._tree, uvs, texture.flipbook, -1100, y)
        return uvs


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
