"""Reads what is linked to a socket as an expression."""

import math
from collections.abc import Callable
from typing import Any

import bpy

from ....core.arrays import Vec3
from ....core.report import Error, Report, quoted
from ..animation.influences import animated_paths
from ..images import ImageLibrary
from . import operations
from .expression import ONE, ZERO, Operation, Value, number
from .frames import flipbook_cell, held_on, sequence_number
from .links import Links, Socket
from .node_settings import read_settings
from .operations import make

MAX_DEPTH = 150  # nodes in a row; Python's own limit is not far beyond
MAX_NODES = 10_000  # of one material, with each group counted wherever it is used

GENERATED = make("TexCoord", "Generated")
_POSITION, _NORMAL = make("NewGeometry", "Position"), make("NewGeometry", "Normal")
LIGHT = make("DiffuseLight", "")  # the light that a white, matt surface gives back

# What stands in for the outputs that change with the view, when the surface is seen head on.
_HEAD_ON: dict[tuple[str, str], Value] = {
    ("LayerWeight", "Facing"): ZERO,
    ("NewGeometry", "Incoming"): _NORMAL,
    ("TexCoord", "Reflection"): _NORMAL,
    ("TexCoord", "Camera"): _POSITION,
    ("TexCoord", "Window"): GENERATED,
    ("CameraData", "View Vector"): (0.0, 0.0, 1.0),
    ("CameraData", "View Z Depth"): ONE,
    ("CameraData", "View Distance"): ONE,
}
_WITH_FACTORS = "MIX_SHADER", "MIX", "MIX_RGB", "EMISSION", "BSDF_PRINCIPLED"
_NEARLY = {0.0: 1e-4, 1.0: 0.999}  # each gives the same byte as the number that it replaces
_NOT_OF_A_MESH = "Script", "HairInfo", "PointInfo", "ParticleInfo", "VolumeInfo", "TexPointDensity"


class ValueReader:
    """Reads one material's values. `user` names the object and the material in warnings.

    With `for_graph` it keeps reflections, light and blends that a Graph can say and baking cannot.
    """

    def __init__(
        self,
        images: ImageLibrary,
        report: Report,
        user: str,
        *,
        culled: bool,
        for_graph: bool = False,
    ) -> None:
        self.for_graph = for_graph
        self.needs_graph = False  # it has kept such a thing
        self.links = Links()
        self.color_of_shader: Callable[[Socket], Value] = lambda _: ZERO
        self._images = images
        self._report = report
        self._user = user
        self._culled = culled
        self._known: dict[Socket, Value | None] = {}
        self._with_alpha: dict[bpy.types.NodeTree, set[bpy.types.Image | None]] = {}
        self._animated: dict[bpy.types.NodeTree, set[str]] = {}
        self._depth = 0

    def read(self, at: Socket) -> Value:
        """Returns an input's value. If a node or an image is lost, that is the socket's own."""
        value = self.linked(at)
        return self.own_value(at.socket) if value is None else value

    def own_value(self, socket: Any) -> Vec3:
        """Returns an unlinked input's value.

        A factor that clips change is kept just off 0 and 1, where a layer would drop out.
        """
        value = self.constant(socket.default_value)
        if not (self.for_graph and self._images.every_frame and self._is_keyed_factor(socket)):
            return value
        x, y, z = (_NEARLY.get(part, part) for part in value)
        return x, y, z

    def _is_keyed_factor(self, socket: Any) -> bool:
        tree, node = socket.id_data.original, socket.node
        if tree not in self._animated:
            self._animated[tree] = animated_paths(tree)
        if not self._animated[tree] or socket.type not in ("VALUE", "RGBA"):
            return False
        is_factor = node.type in _WITH_FACTORS or (
            node.type == "MATH" and node.operation == "MULTIPLY" and not socket.default_value
        )
        return is_factor and socket.path_from_id("default_value") in self._animated[tree]

    def linked(self, at: Socket) -> Value | None:
        """Returns what links give an input, or None if it is left to itself."""
        source = self.links.source(at)
        if source.is_node:
            value = self._output(source.at)
        elif source.at is at or at.socket.hide_value:
            return None
        else:
            value = self.constant(getattr(source.at.socket, "default_value", 0.0))
        if value is not None and source.made_number_from:
            is_color = source.made_number_from == "RGBA"
            value = operations.luminance(value) if is_color else operations.mean(value)
        if value is not None and source.is_truncated:
            return make("Math", "Value", {"Value": value}, operation="TRUNC", use_clamp=False)
        return value

    def constant(self, value: Any) -> Vec3:
        if type(value) is float and math.isfinite(value):
            return value, value, value
        x, y, z = (value,) * 3 if isinstance(value, (float, int)) else (*value[:], 0.0)[:3]
        if not math.isfinite(x + y + z):
            raise Error("NOT_FINITE", f"{self._user}: a value is NaN or infinite; reset it")
        return float(x), float(y), float(z)

    def warn(self, node: bpy.types.Node, consequence: str) -> None:
        self._report.warn(
            "NODE_UNSUPPORTED",
            f"{self._user}: the node {quoted(node.name)} cannot be exported, so {consequence}",
        )

    def _warn_of_view(self, node: bpy.types.Node, look: str = "as it looks head on") -> None:
        self._report.warn(
            "VIEW_DEPENDENT",
            f"{self._user}: the node {quoted(node.name)} changes with the view or the light, "
            f"which no texture can, so the surface is everywhere {look}",
        )

    def _output(self, at: Socket) -> Value | None:
        if at not in self._known:
            if self._depth >= MAX_DEPTH or len(self._known) >= MAX_NODES:
                limits = f"{MAX_NODES:,} nodes, and {MAX_DEPTH} in a row"
                self._report.warn(
                    "NODE_UNSUPPORTED",
                    f"{self._user}: it passes the limits of {limits}, so the rest are left out",
                )
                return None
            self._depth += 1
            self._known[at] = self._node(at)
            self._depth -= 1
        return self._known[at]

    def _node(self, at: Socket) -> Value | None:
        node, output = at.node, at.socket.identifier
        kind = node.bl_idname.removeprefix("ShaderNode")
        if kind in _NOT_OF_A_MESH or kind == node.bl_idname or at.socket.type == "SHADER":
            self.warn(node, "the socket that it feeds keeps its own value")
            return None
        if self.for_graph and (kind, output) == ("TexCoord", "Reflection"):
            self.needs_graph = True
            return make(kind, output)
        if (kind, output) in _HEAD_ON:
            self._warn_of_view(node)
            return _HEAD_ON[kind, output]
        if kind in ("Fresnel", "LayerWeight"):
            self._warn_of_view(node)
            inputs = {node.inputs[0].identifier: self.read(at.input(0))}
            return make(kind, output, inputs)  # Cycles bakes looking straight at the surface
        if special := _SPECIAL.get(kind):
            return special(self, at)
        return self._operation(at)

    def _operation(self, at: Socket, **more: object) -> Value:
        node = at.node
        kind, inputs = node.bl_idname.removeprefix("ShaderNode"), {}
        for socket in node.inputs:
            if socket.enabled:
                own = Socket(socket, at.groups)
                value = self.linked(own) if socket.hide_value else self.read(own)
                if value is None and socket.identifier == "Vector":
                    value = _default_coordinates(kind)
                if value is not None:
                    inputs[socket.identifier] = value
        return make(kind, at.socket.identifier, inputs, **read_settings(node), **more)

    def _image(self, at: Socket) -> Value | None:
        node, image = at.node, at.node.image
        if image is None:
            return None
        flipbook = flipbook_cell(node, self.linked(at.input("Vector")))
        frame = flipbook[0] if flipbook else sequence_number(node, self._images.scene_frame)
        index = self._images.index(image, self._user, frame)
        if index is None:
            return None
        if at.socket.identifier == "Alpha" and image.alpha_mode == "NONE":
            return ONE
        traits = dict(self._images.traits(image))
        # Blender darkens an image by its alpha, unless the material uses that alpha.
        is_dark = traits.pop("associates_alpha") and not self._uses_alpha(node)
        whole = self._operation(at, image=index, is_premultiplied=is_dark, **traits)
        if frame is None or not isinstance(whole, Operation):
            return whole
        inputs, settings = whole.inputs, dict(whole.settings)
        if flipbook:
            inputs = {"Vector": flipbook[1]}
            settings |= {"cell": flipbook[0], "extension": "REPEAT"}
        elif isinstance(frame, int):
            settings["image_user"] = held_on(frame)
        return make(whole.kind, whole.output, inputs, **settings)

    def _uses_alpha(self, node: Any) -> bool:
        """Tells whether the node's Alpha is linked, or that of its twin: Cycles merges those."""
        tree = node.id_data
        if tree not in self._with_alpha:
            alphas = (out for out in self.links.of_tree(tree).values() if out.identifier == "Alpha")
            self._with_alpha[tree] = {getattr(alpha.node, "image", None) for alpha in alphas}
        return node.type != "TEX_IMAGE" or node.image in self._with_alpha[tree]

    def _mix(self, at: Socket) -> Value:
        """Reads only the side in use, so that a switched-off branch gives no warning."""
        node = at.node
        share, a, b = (Socket(socket, at.groups) for socket in node.inputs if socket.enabled)
        clamps = node.use_clamp if node.type == "MIX_RGB" else node.clamp_result
        value = self.read(share)
        if not clamps and (value == ZERO or (value == ONE and node.blend_type == "MIX")):
            return self.read(a if value == ZERO else b)
        return self._operation(at)

    def _coordinates(self, at: Socket) -> Value:
        output, other = at.socket.identifier, at.node.object
        if output == "UV":
            return operations.uv_map()
        if output == "Generated":
            return GENERATED
        if other is None:
            return make("TexCoord", output)
        rows = [row[:] for row in other.matrix_world.inverted_safe()][:3]
        along = (operations.vector_math("DOT_PRODUCT", _POSITION, row[:3]) for row in rows)
        moved = operations.vector_math("ADD", operations.combine(*along), tuple(r[3] for r in rows))
        return moved if output == "Object" else make("TexCoord", output)

    def _attribute(self, at: Socket) -> Value:
        node, output = at.node, at.socket.identifier
        is_layer = node.type == "VERTEX_COLOR"
        name = node.layer_name if is_layer else node.attribute_name
        owner = "GEOMETRY" if is_layer else node.attribute_type
        part = "Alpha" if output == "Alpha" else "Color"
        value = make("Attribute", part, attribute_type=owner, attribute_name=name)
        if not (name or is_layer):
            return ZERO
        return operations.mean(value) if output == "Fac" else value

    def _geometry(self, at: Socket) -> Value:
        if at.socket.identifier != "Backfacing":
            return self._operation(at)
        if not self._culled:
            self._warn_of_view(at.node, "as it looks from the front")
        return ZERO

    def _shader_to_rgb(self, at: Socket) -> Value:
        if self.for_graph:
            self.needs_graph = True
        else:
            self._warn_of_view(at.node, "as it looks in full light")
        return ONE if at.socket.identifier == "Alpha" else self.color_of_shader(at.input(0))

    def _bump(self, at: Socket) -> Value | None:
        """Skips a Bump node that has no height, as importers leave them."""
        if isinstance(self.linked(at.input("Height")), tuple | None):
            return self.linked(at.input("Normal"))
        return self._operation(at)

    def _falloff(self, at: Socket) -> Value:
        self._warn_of_view(at.node, "as it looks from a metre away")
        return self.read(at.input("Strength"))


def _default_coordinates(kind: str) -> Value | None:
    if kind == "TexImage":
        return operations.uv_map()
    if kind == "TexEnvironment":
        return _POSITION
    return GENERATED if kind.startswith("Tex") else None


_SPECIAL: dict[str, Callable[[ValueReader, Socket], Value | None]] = {
    "RGB": lambda reader, at: reader.constant(at.socket.default_value),
    "Value": lambda reader, at: reader.constant(at.socket.default_value),
    "UVMap": lambda _, at: operations.uv_map(at.node.uv_map),
    # A game draws what the camera sees.
    "LightPath": lambda _, at: number(float(at.socket.identifier == "Is Camera Ray")),
    "TexImage": ValueReader._image,
    "TexEnvironment": ValueReader._image,
    "Mix": ValueReader._mix,
    "MixRGB": ValueReader._mix,
    "TexCoord": ValueReader._coordinates,
    "Attribute": ValueReader._attribute,
    "VertexColor": ValueReader._attribute,
    "NewGeometry": ValueReader._geometry,
    "ShaderToRGB": ValueReader._shader_to_rgb,
    "Bump": ValueReader._bump,
    "LightFalloff": ValueReader._falloff,
}
