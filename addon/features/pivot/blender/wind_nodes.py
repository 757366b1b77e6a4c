"""The wind preview's node group: it reads a bake's textures, and turns each vertex by them."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Image, Mesh, NodeTree

from ....core.options import specs
from ..format.bake import UV_MAP
from ..format.wind import CONSTANTS
from ..format.wind_texture import SAMPLER
from ..wind_options import LEVELS, WindOptions
from .node_builder import NodeBuilder, Socket, clear
from .wind_motion import Motion, Part, input_name

_NORMALS = "custom_normal"


class _Textures:
    """Reads a bake's texels, and undoes its engine's axes and units."""

    def __init__(self, nodes: NodeBuilder, images: Mapping[str, Image], target: str) -> None:
        self._nodes, self._target = nodes, target
        self._pivots, self._axes = images["pivot_index"], images["axis_extent"]
        self.wind_parts = images.get(SAMPLER)  # earlier versions baked none
        self._width, self._height = self._pivots.size

    def part_at(self, uv: Socket) -> Socket:
        nodes = self._nodes
        from_top = nodes.vector(
            "MULTIPLY_ADD", uv, (self._width, -self._height, 0), (0, self._height, 0)
        )
        return nodes.vector("DOT_PRODUCT", nodes.vector("FLOOR", from_top), (1, self._width, 0))

    def read(self, index: Socket) -> Part:
        nodes, center = self._nodes, self._center(index)
        pivot, packed = self._texel(self._pivots, center)
        axis, share = self._texel(self._axes, center)
        parent = nodes.function(_unpack_integer, packed)
        if self.wind_parts:
            upper = nodes.vector("MULTIPLY_ADD", center, (1, 0.5, 0), (0, 0.5, 0))
            own, kind = self._texel(self.wind_parts, upper)
            span, bend, flutter = nodes.split(own)
        else:
            extent = nodes.product(share, CONSTANTS.full_extent)
            span, bend, flutter = nodes.math("MAXIMUM", extent, CONSTANTS.least_extent), 1, 0
            kind = nodes.math("ABSOLUTE", nodes.math("SUBTRACT", parent, index), clamp=True)
        metres = 0.01 if self._target == "unreal" else 1.0
        pivot = nodes.scaled(self._in_blender_axes(pivot), metres)
        axis = nodes.vector("MULTIPLY_ADD", axis, (2, 2, 2), (-1, -1, -1))
        axis = nodes.vector("NORMALIZE", self._in_blender_axes(axis))
        return Part(pivot, axis, parent, span, bend, flutter, kind)

    def read_plant(self, stem: Socket) -> tuple[Socket, Socket]:
        """Returns the height of a stem's plant, and the stem's share of its lean."""
        lower = self._nodes.vector("MULTIPLY", self._center(stem), (1, 0.5, 0))
        height, share, _ = self._nodes.split(self._texel(self.wind_parts, lower)[0])
        return height, share

    def _center(self, index: Socket) -> Socket:
        nodes = self._nodes
        column = nodes.math("MODULO", index, self._width)
        row = nodes.math("FLOOR", nodes.math("DIVIDE", index, self._width))
        step = (1 / self._width, -1 / self._height, 0)
        texel = nodes.call("ShaderNodeCombineXYZ", column, row)
        return nodes.vector("MULTIPLY_ADD", texel, step, (step[0] / 2, 1 + step[1] / 2, 0))

    def _texel(self, image: Image | None, at: Socket) -> Any:
        kind = "GeometryNodeImageTexture"
        return self._nodes.node(kind, image, at, interpolation="Closest").outputs

    def _in_blender_axes(self, vector: Socket) -> Socket:
        nodes = self._nodes
        if self._target == "unreal":
            return nodes.vector("MULTIPLY", vector, (1, -1, 1))
        x, y, z = nodes.split(vector)
        return nodes.call("ShaderNodeCombineXYZ", x, nodes.product(z, -1), y)


def _unpack_integer(nodes: NodeBuilder, half: Socket) -> Socket:
    """Decodes the integer that is packed in a half float's bits, which nodes cannot read.

    The bits of m * 2^e, less 1024, are (e + m + 13) * 1024. That also holds for m = 2, so a
    logarithm that falls just short does no harm.
    """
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
    add_inputs(group)
    return group


def missing_inputs(group: Any) -> list[str]:
    """Returns the parameters that a group of an earlier version lacks."""
    names = (spec.name for spec in specs(WindOptions))
    return [name for name in names if input_name(name) not in group.interface.items_tree]


def add_inputs(group: Any) -> None:
    missing = missing_inputs(group)
    for spec in (spec for spec in specs(WindOptions) if spec.name in missing):
        kind = "NodeSocketVector" if isinstance(spec.default, tuple) else "NodeSocketFloat"
        socket = group.interface.new_socket(
            input_name(spec.name), description=spec.help, socket_type=kind
        )
        socket.default_value, socket.force_non_field = spec.default, True
        if spec.min is not None:
            socket.min_value = spec.min


def fill_at_rest(group: NodeTree) -> None:
    clear(group)
    nodes = NodeBuilder(group)
    nodes.node("NodeGroupOutput", nodes.call("NodeGroupInput"))
    nodes.arrange()


def fill(
    group: NodeTree, mesh: Mesh, images: Mapping[str, Image], target: str, unit: float, levels: int
) -> None:
    """Replaces the nodes. The inputs stay, and so do a modifier's values and keys for them."""
    clear(group)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput").outputs
    rest = nodes.scaled(nodes.call("GeometryNodeInputPosition"), unit)
    motion, textures = Motion(nodes, inputs, rest, unit), _Textures(nodes, images, target)
    uv = nodes.call("GeometryNodeInputNamedAttribute", UV_MAP, data_type="FLOAT_VECTOR")
    normal = nodes.call("GeometryNodeInputNamedAttribute", _NORMALS, data_type="FLOAT_VECTOR")

    start, end = _repeat(
        nodes, Vertex="VECTOR", Normal="VECTOR", Pivot="VECTOR", Part="FLOAT", Climbing="FLOAT"
    )
    nodes.feed(start, min(levels, LEVELS), rest, normal, rest, textures.part_at(uv), 1)
    vertex, normal, _, index, climbing = (start.outputs[item.name] for item in end.repeat_items)
    part = textures.read(index)
    # A repeat zone cannot stop early, so the steps past the stem stay there, and turn by zero.
    turned = _turned(nodes, vertex, normal, part.pivot, nodes.scaled(motion.bend(part), climbing))
    climbs = nodes.math("GREATER_THAN", part.kind, 0.5)
    step = nodes.math("SUBTRACT", part.parent, index)
    nodes.feed(end, *turned, part.pivot, nodes.math("MULTIPLY_ADD", step, climbs, index), climbs)

    vertex, normal, foot, stem, climbing = (end.outputs[item.name] for item in end.repeat_items)
    if textures.wind_parts:
        lean = motion.lean(foot, *textures.read_plant(stem))
        lean = nodes.scaled(lean, nodes.math("SUBTRACT", 1, climbing))
        vertex, normal = _turned(nodes, vertex, normal, foot, lean)
    geometry = _with_normals(nodes, inputs["Geometry"], mesh, normal)
    position = nodes.scaled(vertex, 1 / unit)
    nodes.node("NodeGroupOutput", nodes.call("GeometryNodeSetPosition", geometry, None, position))
    nodes.arrange()


def _with_normals(nodes: NodeBuilder, geometry: Socket, mesh: Any, normals: Socket) -> Socket:
    """Stores the turned normals if the mesh keeps them as vectors. Others follow their faces."""
    stored = mesh.attributes.get(_NORMALS)
    if not stored or stored.data_type != "FLOAT_VECTOR":
        return geometry
    settings = {"data_type": "FLOAT_VECTOR", "domain": stored.domain}
    return nodes.call(
        "GeometryNodeStoreNamedAttribute", geometry, None, _NORMALS, normals, **settings
    )


def _repeat(nodes: NodeBuilder, **kinds: str) -> tuple[Any, Any]:
    start, end = nodes.node("GeometryNodeRepeatInput"), nodes.node("GeometryNodeRepeatOutput")
    start.pair_with_output(end)
    end.repeat_items.clear()
    for name, kind in kinds.items():
        end.repeat_items.new(kind, name)
    return start, end


def _turned(
    nodes: NodeBuilder, vertex: Socket, normal: Socket, pivot: Socket, turn: Socket
) -> tuple[Socket, Socket]:
    angle = nodes.vector("LENGTH", turn)
    return (
        nodes.call("ShaderNodeVectorRotate", vertex, pivot, turn, angle),
        nodes.call("ShaderNodeVectorRotate", normal, (0, 0, 0), turn, angle),
    )
