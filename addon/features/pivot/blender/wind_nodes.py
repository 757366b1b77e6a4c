"""formats/pivot/shaders/wind.shader as geometry nodes, in metres and Blender's axes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy

from ....core.options import specs
from ..format.bake import UV_MAP
from ..wind_options import LEVELS, WindOptions

Socket = Any  # a node's output, or a constant in its place

_PHASE = (1.7, -2.9, 2.3)
_NORMALS = "custom_normal"
_COLUMN, _ROW = 220, 260  # the room for one node in the editor


class _Wind(NamedTuple):
    """What is the same on every level."""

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


class _Graph:
    """Adds nodes as if they were functions."""

    def __init__(self, group: Any) -> None:
        self.group = group

    def node(self, kind: str, *inputs: Socket, **settings: object) -> Any:
        node = self.group.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, *inputs)
        return node

    def feed(self, node: Any, *inputs: Socket) -> None:
        """In the order of the inputs that the node shows. None leaves one as it is."""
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
        """Each node goes one column to the right of all that feed it."""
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

    def __init__(self, graph: _Graph, images: Mapping[str, Any], target: str) -> None:
        self._graph, self._target = graph, target
        self._pivots, self._axes = images["pivot_index"], images["axis_extent"]
        self._width, self._height = self._pivots.size

    def part_at(self, uv: Socket) -> Socket:
        g = self._graph
        from_top = g.vector(
            "MULTIPLY_ADD", uv, (self._width, -self._height, 0), (0, self._height, 0)
        )
        return g.vector("DOT_PRODUCT", g.vector("FLOOR", from_top), (1, self._width, 0))

    def read(self, part: Socket) -> _Part:
        g = self._graph
        column = g.math("MODULO", part, self._width)
        row = g.math("FLOOR", g.math("DIVIDE", part, self._width))
        step = (1 / self._width, -1 / self._height, 0)
        texel = g.call("ShaderNodeCombineXYZ", column, row)
        center = g.vector("MULTIPLY_ADD", texel, step, (step[0] / 2, 1 + step[1] / 2, 0))
        (pivot, packed), (axis, share) = (
            g.node("GeometryNodeImageTexture", image, center, interpolation="Closest").outputs
            for image in (self._pivots, self._axes)
        )
        metres = 0.01 if self._target == "unreal" else 1.0
        axis = g.vector("MULTIPLY_ADD", axis, (2, 2, 2), (-1, -1, -1))
        return _Part(
            pivot=g.vector("SCALE", self._in_blender_axes(pivot), metres),
            axis=g.vector("NORMALIZE", self._in_blender_axes(axis)),
            extent=g.math("MAXIMUM", g.product(share, 20.48), 0.08),
            parent=self._unpacked(packed),
        )

    def _in_blender_axes(self, vector: Socket) -> Socket:
        g = self._graph
        if self._target == "unreal":
            return g.vector("MULTIPLY", vector, (1, -1, 1))
        x, y, z = g.node("ShaderNodeSeparateXYZ", vector).outputs
        return g.call("ShaderNodeCombineXYZ", x, g.product(z, -1), y)

    def _unpacked(self, half: Socket) -> Socket:
        """Nodes cannot see bits. Those of m * 2^e, less 1024, are (e + m + 13) * 1024.

        That also holds for m = 2, so a logarithm that falls just short does no harm.
        """
        g = self._graph
        exponent = g.math("FLOOR", g.math("LOGARITHM", half, 2))
        mantissa = g.math("DIVIDE", half, g.math("POWER", 2, exponent))
        both = g.math("ADD", exponent, mantissa)
        return g.math("ROUND", g.math("MULTIPLY_ADD", both, 1024, 13 * 1024))


def new_group(name: str) -> Any:
    """With the shader's parameters as inputs, and no nodes yet."""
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


def fill_at_rest(group: Any) -> None:
    group.nodes.clear()
    g = _Graph(group)
    g.node("NodeGroupOutput", g.call("NodeGroupInput"))
    g.arrange()


def fill(
    group: Any, mesh: Any, images: Mapping[str, Any], target: str, unit: float, levels: int
) -> None:
    """Replaces the nodes. The inputs stay, and so do a modifier's values and keys for them."""
    group.nodes.clear()
    g = _Graph(group)
    inputs = g.node("NodeGroupInput").outputs
    wind, textures = _wind(g, inputs, unit), _Textures(g, images, target)
    rest = g.vector("SCALE", g.call("GeometryNodeInputPosition"), unit)
    uv = g.call("GeometryNodeInputNamedAttribute", UV_MAP, data_type="FLOAT_VECTOR")
    normal = g.call("GeometryNodeInputNamedAttribute", _NORMALS, data_type="FLOAT_VECTOR")

    start, end = _repeat(
        g, Vertex="VECTOR", Normal="VECTOR", Anchor="VECTOR", Part="FLOAT", Climbing="FLOAT"
    )
    g.feed(start, min(levels, LEVELS), rest, normal, rest, textures.part_at(uv), 1)
    vertex, normal, anchor, index, climbing = (start.outputs[i.name] for i in end.repeat_items)
    part = textures.read(index)
    # A zone cannot break, so past its root a vertex turns by nothing.
    turn = g.vector("SCALE", _turn(g, part, anchor, wind), climbing)
    angle = g.vector("LENGTH", turn)
    vertex = g.call("ShaderNodeVectorRotate", vertex, part.pivot, turn, angle)
    normal = g.call("ShaderNodeVectorRotate", normal, (0, 0, 0), turn, angle)
    has_parent = g.math("ABSOLUTE", g.math("SUBTRACT", part.parent, index), clamp=True)
    g.feed(end, vertex, normal, part.pivot, part.parent, has_parent)

    geometry = _with_normals(g, inputs["Geometry"], mesh, end.outputs["Normal"])
    position = g.vector("SCALE", end.outputs["Vertex"], 1 / unit)
    g.node("NodeGroupOutput", g.call("GeometryNodeSetPosition", geometry, None, position))
    g.arrange()


def _with_normals(g: _Graph, geometry: Socket, mesh: Any, normals: Socket) -> Socket:
    """Only normals that are stored as vectors need turning. The older kind follow their faces."""
    stored = mesh.attributes.get(_NORMALS)
    if not stored or stored.data_type != "FLOAT_VECTOR":
        return geometry
    settings = {"data_type": "FLOAT_VECTOR", "domain": stored.domain}
    return g.call("GeometryNodeStoreNamedAttribute", geometry, None, _NORMALS, normals, **settings)


def _repeat(g: _Graph, **kinds: str) -> tuple[Any, Any]:
    start, end = g.node("GeometryNodeRepeatInput"), g.node("GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    end.repeat_items.clear()
    for name, kind in kinds.items():
        end.repeat_items.new(kind, name)
    return start, end


def _wind(g: _Graph, inputs: Any, unit: float) -> _Wind:
    model = g.node("GeometryNodeObjectInfo", g.call("GeometryNodeSelfObject")).outputs
    transposed = g.call("FunctionNodeTransposeMatrix", model["Transform"])
    direction = g.call("FunctionNodeTransformDirection", inputs["Wind Direction"], transposed)
    time = g.call("GeometryNodeInputSceneTime")
    return _Wind(
        direction=g.vector("NORMALIZE", direction),
        origin=g.vector("SCALE", model["Location"], unit),
        seconds=g.math("MULTIPLY_ADD", time, inputs["Time Scale"], inputs["Time Offset"]),
        strength=inputs["Wind Strength"],
        sway=inputs["Sway"],
        frequency=inputs["Frequency"],
    )


def _turn(g: _Graph, part: _Part, anchor: Socket, wind: _Wind) -> Socket:
    """The part turns the vertex about this vector, by its length."""
    along = g.vector("DOT_PRODUCT", g.vector("SUBTRACT", anchor, part.pivot), part.axis)
    reach = g.math("DIVIDE", along, part.extent, clamp=True)
    lightness = g.math("INVERSE_SQRT", part.extent)
    phase = g.vector("DOT_PRODUCT", g.vector("ADD", part.pivot, wind.origin), _PHASE)
    swing = g.math("ADD", g.product(math.tau, wind.frequency, wind.seconds, lightness), phase)
    gust = g.math("MULTIPLY_ADD", wind.sway, g.math("SINE", swing), 1)
    across = g.vector("CROSS_PRODUCT", part.axis, wind.direction)
    return g.vector("SCALE", across, g.product(wind.strength, lightness, reach, gust))
