"""Builds ../format/shaders/wind.shader as geometry nodes, in metres and Blender's axes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Image, Mesh, NodeTree

from ....core.options import specs
from ..format.bake import UV_MAP
from ..wind_options import LEVELS, WindOptions

Socket = Any  # a node's output, or a constant in its place

_PHASE = (1.7, -2.9, 2.3)
_NORMALS = "custom_normal"
_COLUMN, _ROW = 220, 260  # the room for one node in the editor


class _Wind(NamedTuple):
    """The wind's values, which are the same for every part."""

    direction: Socket  # in the object's space, of length 1
    origin: Socket
    seconds: Socket
    strength: Socket
    sway: Socket
    frequency: Socket


class _Part(NamedTuple):
    pivot: Socket
    axis: Socket
    extent: Socket
    parent: Socket


class _NodeBuilder:
    """Adds nodes as if they were functions."""

    def __init__(self, group: NodeTree) -> None:
        self.group = group

    def node(self, kind: str, *inputs: Socket, **settings: object) -> Any:
        node = self.group.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, *inputs)
        return node

    def feed(self, node: Any, *inputs: Socket) -> None:
        """Links or sets the node's visible inputs, in order. None leaves an input as it is."""
        shown = [socket for socket in node.inputs if socket.enabled]
        for socket, value in zip(shown, inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.group.links.new(value, socket)
            elif value is not None:
                socket.default_value = value

    def call(self, kind: str, *inputs: Socket, **settings: object) -> Socket:
        return next(out for out in self.node(kind, *inputs, **settings).outputs if out.enabled)

    def math(self, operation: str, *inputs: Socket, clamp: bool = False) -> Socket:
        return self.call("ShaderNodeMath", *inputs, operation=operation, use_clamp=clamp)

    def vector(self, operation: str, *inputs: Socket) -> Socket:
        return self.call("ShaderNodeVectorMath", *inputs, operation=operation)

    def product(self, first: Socket, *others: Socket) -> Socket:
        for other in others:
            first = self.math("MULTIPLY", first, other)
        return first

    def arrange(self) -> None:
        """Lays the nodes out, each one column to the right of all that feed it."""
        columns = dict.fromkeys(self.group.nodes, 0)
        links = [(link.from_node, link.to_node) for link in self.group.links]
        for _ in columns:
            for source, target in links:
                columns[target] = max(columns[target], columns[source] + 1)
        rows = [0] * len(columns)
        for node, column in columns.items():
            node.location, node.select = (column * _COLUMN, -rows[column] * _ROW), False
            rows[column] += 1


class _Textures:
    """Reads a bake's texels, and undoes its engine's axes and units."""

    def __init__(self, nodes: _NodeBuilder, images: Mapping[str, Image], target: str) -> None:
        self._nodes, self._target = nodes, target
        self._pivots, self._axes = images["pivot_index"], images["axis_extent"]
        self._width, self._height = self._pivots.size

    def part_at(self, uv: Socket) -> Socket:
        nodes = self._nodes
        from_top = nodes.vector(
            "MULTIPLY_ADD", uv, (self._width, -self._height, 0), (0, self._height, 0)
        )
        return nodes.vector("DOT_PRODUCT", nodes.vector("FLOOR", from_top), (1, self._width, 0))

    def read(self, part: Socket) -> _Part:
        nodes = self._nodes
        column = nodes.math("MODULO", part, self._width)
        row = nodes.math("FLOOR", nodes.math("DIVIDE", part, self._width))
        step = (1 / self._width, -1 / self._height, 0)
        texel = nodes.call("ShaderNodeCombineXYZ", column, row)
        center = nodes.vector("MULTIPLY_ADD", texel, step, (step[0] / 2, 1 + step[1] / 2, 0))
        (pivot, packed), (axis, share) = (
            nodes.node("GeometryNodeImageTexture", image, center, interpolation="Closest").outputs
            for image in (self._pivots, self._axes)
        )
        metres = 0.01 if self._target == "unreal" else 1.0
        axis = nodes.vector("MULTIPLY_ADD", axis, (2, 2, 2), (-1, -1, -1))
        return _Part(
            pivot=nodes.vector("SCALE", self._in_blender_axes(pivot), metres),
            axis=nodes.vector("NORMALIZE", self._in_blender_axes(axis)),
            extent=nodes.math("MAXIMUM", nodes.product(share, 20.48), 0.08),
            parent=self._unpack_integer(packed),
        )

    def _in_blender_axes(self, vector: Socket) -> Socket:
        nodes = self._nodes
        if self._target == "unreal":
            return nodes.vector("MULTIPLY", vector, (1, -1, 1))
        x, y, z = nodes.node("ShaderNodeSeparateXYZ", vector).outputs
        return nodes.call("ShaderNodeCombineXYZ", x, nodes.product(z, -1), y)

    def _unpack_integer(self, half: Socket) -> Socket:
        """Decodes the integer that is packed in a half float's bits, which nodes cannot read.

        The bits of m * 2^e, less 1024, are (e + m + 13) * 1024. That also holds for m = 2, so a
        logarithm that falls just short does no harm.
        """
        nodes = self._nodes
        exponent = nodes.math("FLOOR", nodes.math("LOGARITHM", half, 2))
        mantissa = nodes.math("DIVIDE", half, nodes.math("POWER", 2, exponent))
        both = nodes.math("ADD", exponent, mantissa)
        return nodes.math("ROUND", nodes.math("MULTIPLY_ADD", both, 1024, 13 * 1024))


def new_group(name: str) -> Any:
    """Makes a node group with the shader's parameters as inputs, and no nodes yet."""
    groups: Any = bpy.data.node_groups
    group = groups.new(name, "GeometryNodeTree")
    group.is_modifier = True
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for spec in specs(WindOptions):
        kind = "NodeSocketVector" if isinstance(spec.default, tuple) else "NodeSocketFloat"
        socket = group.interface.new_socket(
            input_name(spec.name), description=spec.help, socket_type=kind
        )
        socket.default_value, socket.force_non_field = spec.default, True
        if spec.min is not None:
            socket.min_value = spec.min
    return group


def input_name(parameter: str) -> str:
    return parameter.replace("_", " ").title()


def fill_at_rest(group: NodeTree) -> None:
    group.nodes.clear()
    nodes = _NodeBuilder(group)
    nodes.node("NodeGroupOutput", nodes.call("NodeGroupInput"))
    nodes.arrange()


def fill(
    group: NodeTree, mesh: Mesh, images: Mapping[str, Image], target: str, unit: float, levels: int
) -> None:
    """Replaces the nodes. The inputs stay, and so do a modifier's values and keys for them."""
    group.nodes.clear()
    nodes = _NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput").outputs
    wind, textures = _wind(nodes, inputs, unit), _Textures(nodes, images, target)
    rest = nodes.vector("SCALE", nodes.call("GeometryNodeInputPosition"), unit)
    uv = nodes.call("GeometryNodeInputNamedAttribute", UV_MAP, data_type="FLOAT_VECTOR")
    normal = nodes.call("GeometryNodeInputNamedAttribute", _NORMALS, data_type="FLOAT_VECTOR")

    start, end = _repeat(
        nodes, Vertex="VECTOR", Normal="VECTOR", Anchor="VECTOR", Part="FLOAT", Climbing="FLOAT"
    )
    nodes.feed(start, min(levels, LEVELS), rest, normal, rest, textures.part_at(uv), 1)
    vertex, normal, anchor, index, climbing = (start.outputs[i.name] for i in end.repeat_items)
    part = textures.read(index)
    # A repeat zone cannot stop early, so the steps past the root turn by zero.
    turn = nodes.vector("SCALE", _rotation_vector(nodes, part, anchor, wind), climbing)
    angle = nodes.vector("LENGTH", turn)
    vertex = nodes.call("ShaderNodeVectorRotate", vertex, part.pivot, turn, angle)
    normal = nodes.call("ShaderNodeVectorRotate", normal, (0, 0, 0), turn, angle)
    has_parent = nodes.math("ABSOLUTE", nodes.math("SUBTRACT", part.parent, index), clamp=True)
    nodes.feed(end, vertex, normal, part.pivot, part.parent, has_parent)

    geometry = _with_normals(nodes, inputs["Geometry"], mesh, end.outputs["Normal"])
    position = nodes.vector("SCALE", end.outputs["Vertex"], 1 / unit)
    nodes.node("NodeGroupOutput", nodes.call("GeometryNodeSetPosition", geometry, None, position))
    nodes.arrange()


def _with_normals(nodes: _NodeBuilder, geometry: Socket, mesh: Any, normals: Socket) -> Socket:
    """Stores the turned normals if the mesh keeps them as vectors. Others follow their faces."""
    stored = mesh.attributes.get(_NORMALS)
    if not stored or stored.data_type != "FLOAT_VECTOR":
        return geometry
    settings = {"data_type": "FLOAT_VECTOR", "domain": stored.domain}
    return nodes.call(
        "GeometryNodeStoreNamedAttribute", geometry, None, _NORMALS, normals, **settings
    )


def _repeat(nodes: _NodeBuilder, **kinds: str) -> tuple[Any, Any]:
    start, end = nodes.node("GeometryNodeRepeatInput"), nodes.node("GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    end.repeat_items.clear()
    for name, kind in kinds.items():
        end.repeat_items.new(kind, name)
    return start, end


def _wind(nodes: _NodeBuilder, inputs: Any, unit: float) -> _Wind:
    model = nodes.node("GeometryNodeObjectInfo", nodes.call("GeometryNodeSelfObject")).outputs
    transposed = nodes.call("FunctionNodeTransposeMatrix", model["Transform"])
    direction = nodes.call("FunctionNodeTransformDirection", inputs["Wind Direction"], transposed)
    time = nodes.call("GeometryNodeInputSceneTime")
    return _Wind(
        direction=nodes.vector("NORMALIZE", direction),
        origin=nodes.vector("SCALE", model["Location"], unit),
        seconds=nodes.math("MULTIPLY_ADD", time, inputs["Time Scale"], inputs["Time Offset"]),
        strength=inputs["Wind Strength"],
        sway=inputs["Sway"],
        frequency=inputs["Frequency"],
    )


def _rotation_vector(nodes: _NodeBuilder, part: _Part, anchor: Socket, wind: _Wind) -> Socket:
    """Returns the rotation that a part gives a vertex, as an axis whose length is the angle."""
    along = nodes.vector("DOT_PRODUCT", nodes.vector("SUBTRACT", anchor, part.pivot), part.axis)
    reach = nodes.math("DIVIDE", along, part.extent, clamp=True)
    lightness = nodes.math("INVERSE_SQRT", part.extent)
    phase = nodes.vector("DOT_PRODUCT", nodes.vector("ADD", part.pivot, wind.origin), _PHASE)
    swing = nodes.math(
        "ADD", nodes.product(math.tau, wind.frequency, wind.seconds, lightness), phase
    )
    gust = nodes.math("MULTIPLY_ADD", wind.sway, nodes.math("SINE", swing), 1)
    across = nodes.vector("CROSS_PRODUCT", part.axis, wind.direction)
    return nodes.vector("SCALE", across, nodes.product(wind.strength, lightness, reach, gust))
