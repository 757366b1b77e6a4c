"""Reduces what is linked to a socket to one Input."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mathutils import Euler, Matrix, Vector

from ....core.report import Error, Report, quoted
from ....snapshot import Channel, Input, Texture, UvTransform
from ..images import ImageLibrary
from . import algebra
from .graph import Graph, Socket

_DEEPEST = 100  # nodes in a row; Python's own limit is not far beyond
_ZERO, _ONE = Input.of(0.0), Input.of(1.0)


class ValueReader:
    """One for each material. `user` names the object and the material in warnings."""

    def __init__(self, images: ImageLibrary, report: Report, user: str) -> None:
        self.graph = Graph()
        self._images = images
        self._report = report
        self._user = user
        self._known: dict[Socket, Input | None] = {}
        self._depth = 0

    def read(self, at: Socket) -> Input:
        """Falls back on the socket's own value, with a warning."""
        source = self.graph.source(at)
        if source.at is at:
            return self._own_value(at)
        value = self._output(source.at) if source.kind else self._own_value(source.at)
        value = value or self._own_value(at)
        return algebra.luminance(value) if source.made_scalar else value

    def warn(self, node: Any, consequence: str) -> None:
        self._report.warn(
            "NODE_UNSUPPORTED",
            f"{self._user}: the node {quoted(node.name)} cannot be exported, so {consequence}; "
            "bake it to an image to keep its look",
        )

    def _own_value(self, at: Socket) -> Input:
        value: Any = getattr(at.socket, "default_value", 0.0)
        return self.constant(value)

    def constant(self, value: Any) -> Input:
        numbers = (value,) * 3 if isinstance(value, int | float) else value[:3]
        if not all(map(math.isfinite, numbers)):
            raise Error("NOT_FINITE", f"{self._user}: a value is NaN or infinite; reset it")
        return Input((float(numbers[0]), float(numbers[1]), float(numbers[2])))

    def _output(self, at: Socket) -> Input | None:
        if at not in self._known:
            self._depth += 1
            is_image = at.node.type == "TEX_IMAGE"
            handler = _HANDLERS.get(at.node.type) if self._depth < _DEEPEST else None
            self._known[at] = handler(self, at) if handler else None
            self._depth -= 1
            if self._known[at] is None and not (is_image and handler):
                self.warn(at.node, "the value of the socket that it feeds is used")
        return self._known[at]

    def image(self, at: Socket) -> Input | None:
        node = at.node
        index = self._images.index(node.image, self._user) if node.image else None
        if index is None:
            return None
        is_alpha = at.socket.identifier == "Alpha"
        if is_alpha and node.image.alpha_mode == "NONE":
            return _ONE
        if node.projection != "FLAT":
            self.warn(node, "its image is mapped by UVs")
        uv_map, matrix = self._coordinates(at.input("Vector"))
        transform = UvTransform(*(round(matrix[r][c], 7) + 0.0 for r in (0, 1) for c in (0, 1, 3)))
        channel = Channel.ALPHA if is_alpha else Channel.COLOR
        closest = node.interpolation == "Closest"
        return replace(
            _ONE, texture=Texture(index, channel, uv_map, transform, closest, node.extension)
        )

    def _coordinates(self, at: Socket) -> tuple[str, Matrix]:
        matrix = Matrix.Identity(4)
        source = self.graph.source(at)
        while source.kind == "MAPPING" and (step := self._mapping(source.at)) is not None:
            matrix = matrix @ step
            source = self.graph.source(source.at.input("Vector"))
        node = source.at.node
        if source.kind in ("UVMAP", "ATTRIBUTE"):
            return node.uv_map if source.kind == "UVMAP" else node.attribute_name, matrix
        if source.kind and (source.kind, source.at.socket.identifier) != ("TEX_COORD", "UV"):
            self.warn(node, "the image is mapped by UVs")
        return "", matrix

    def _mapping(self, at: Socket) -> Matrix | None:
        kind = at.node.vector_type
        moves = kind in ("POINT", "TEXTURE")
        location = self.read(at.input("Location")) if moves else _ZERO
        rotation, scale = self.read(at.input("Rotation")), self.read(at.input("Scale"))
        if kind == "NORMAL" or not all(v.is_constant for v in (location, rotation, scale)):
            return None
        size = Vector((*scale.factor[:2], scale.factor[2] or 1.0))
        matrix = Matrix.LocRotScale(Vector(location.factor), Euler(rotation.factor), size)
        return matrix.inverted_safe() if kind == "TEXTURE" else matrix

    def mix(self, at: Socket) -> Input | None:
        node, result = at.node, self._blend(at)
        clamps = node.use_clamp if node.type == "MIX_RGB" else node.clamp_result
        return algebra.clamp(result) if result and clamps and at.socket.type == "RGBA" else result

    def _blend(self, at: Socket) -> Input | None:
        node = at.node
        names = ("Factor", "A", "B") if node.type == "MIX" else (0, 1, 2)
        share = self.read(at.input(names[0]))
        blend = node.blend_type if getattr(node, "data_type", "RGBA") == "RGBA" else "MIX"
        if share == _ZERO:
            return self.read(at.input(names[1]))
        if share == _ONE and blend == "MIX":
            return self.read(at.input(names[2]))
        a, b = self.read(at.input(names[1])), self.read(at.input(names[2]))
        blended = b if blend == "MIX" else _ARITHMETIC.get(blend, lambda *_: None)(a, b)
        result = algebra.mix(a, blended, share)
        if result is None and (a.texture or b.texture):
            self.warn(node, "one of its images is used alone")
            return a if a.texture else b
        return result

    def math(self, at: Socket) -> Input | None:
        operation = at.node.operation
        a = self.read(at.input(0))
        if operation == "ROUND":
            return (
                Input.of(math.floor(a.value + 0.5))
                if a.is_constant
                else algebra.at_least(a, Input.of(0.5))
            )
        if operation not in _ARITHMETIC and operation != "MULTIPLY_ADD":
            return None
        b = self.read(at.input(1))
        if operation == "MULTIPLY_ADD":
            result = algebra.add(algebra.multiply(a, b), self.read(at.input(2)))
        else:
            result = _ARITHMETIC[operation](a, b)
        return algebra.clamp(result) if result and at.node.use_clamp else result

    def invert(self, at: Socket) -> Input | None:
        color = self.read(at.input(1))
        return algebra.mix(color, algebra.subtract(_ONE, color), self.read(at.input(0)))

    def separate(self, at: Socket) -> Input | None:
        if getattr(at.node, "mode", "RGB") != "RGB":
            return None
        return algebra.component(self.read(at.input(0)), list(at.node.outputs).index(at.socket))

    def combine(self, at: Socket) -> Input | None:
        if getattr(at.node, "mode", "RGB") != "RGB":
            return None
        return algebra.combine(*(self.read(at.input(index)) for index in range(3)))

    def vertex_color(self, at: Socket) -> Input | None:
        node = at.node
        if node.type == "ATTRIBUTE" and node.attribute_type != "GEOMETRY":
            return None
        name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
        return replace(_ONE, vertex_color=name)


def _greater_than(a: Input, b: Input) -> Input | None:
    if a.is_constant and b.is_constant:
        return Input.of(float(a.value > b.value))
    return algebra.at_least(a, b)


def _less_than(a: Input, b: Input) -> Input | None:
    reached = algebra.at_least(a, b)
    return reached and algebra.subtract(_ONE, reached)


def _divide(a: Input, b: Input) -> Input | None:
    if not b.is_constant:
        return None
    red, green, blue = (1 / divisor if divisor else 0.0 for divisor in b.factor)
    return algebra.multiply(a, Input((red, green, blue)))


_ARITHMETIC: dict[str, Callable[[Input, Input], Input | None]] = {
    "ADD": algebra.add,
    "SUBTRACT": algebra.subtract,
    "MULTIPLY": algebra.multiply,
    "DIVIDE": _divide,
    "GREATER_THAN": _greater_than,
    "LESS_THAN": _less_than,
}

_HANDLERS: dict[str, Callable[[ValueReader, Socket], Input | None]] = {
    "TEX_IMAGE": ValueReader.image,
    "RGB": lambda reader, at: reader.constant(at.socket.default_value),
    "VALUE": lambda reader, at: reader.constant(at.socket.default_value),
    "MIX": ValueReader.mix,
    "MIX_RGB": ValueReader.mix,
    "MATH": ValueReader.math,
    "INVERT": ValueReader.invert,
    "RGBTOBW": lambda reader, at: algebra.luminance(reader.read(at.input(0))),
    "SEPARATE_COLOR": ValueReader.separate,
    "SEPRGB": ValueReader.separate,
    "SEPXYZ": ValueReader.separate,
    "COMBINE_COLOR": ValueReader.combine,
    "COMBRGB": ValueReader.combine,
    "COMBXYZ": ValueReader.combine,
    "VERTEX_COLOR": ValueReader.vertex_color,
    "ATTRIBUTE": ValueReader.vertex_color,
    # A game draws the front of a face, as the camera sees it.
    "LIGHT_PATH": lambda _, at: _ONE if at.socket.identifier == "Is Camera Ray" else _ZERO,
    "NEW_GEOMETRY": lambda _, at: _ZERO if at.socket.identifier == "Backfacing" else None,
}
