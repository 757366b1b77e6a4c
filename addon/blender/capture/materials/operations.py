"""Makes operations, and works out on the way which of them are constant or linear."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from mathutils import Euler

from ....snapshot import Channel, Texture, UvTransform
from . import linear
from .expression import ONE, ZERO, Operation, Value, linear_form, number, walk
from .linear import Linear, Sum, Variable

Key = TypeVar("Key")

_ONE = linear.constant(ONE)
_COMPONENTS = {"Red": 0, "Green": 1, "Blue": 2, "R": 0, "G": 1, "B": 2, "X": 0, "Y": 1, "Z": 2}
_ARITHMETIC: dict[str, Callable[[Linear | None, Linear | None], Linear | None]] = {
    "ADD": linear.add,
    "SUBTRACT": linear.subtract,
    "MULTIPLY": linear.multiply,
    "DIVIDE": linear.divide,
}


def make(kind: str, output: str, inputs: Mapping[str, Value] = {}, /, **settings: Any) -> Value:
    """Returns the operation, or a constant if that is what it comes to."""
    operation = Operation(kind, output, inputs, settings)
    if kind.startswith("Mix") and (parts := blend_parts(operation)) and not parts.clamps_result:
        if parts.share == ZERO or (parts.mode == "MIX" and parts.a == parts.b):
            return parts.a
        if parts.share == ONE and parts.mode == "MIX":
            return parts.b
    if evaluate := _EVALUATORS.get(kind):
        operation.linear = evaluate(operation, [linear_form(each) for each in inputs.values()])
    return (operation.linear and linear.as_constant(operation.linear)) or operation


def rewritten(
    values: Mapping[Key, Value], replacement: Callable[[Operation], Value | None]
) -> dict[Key, Value]:
    """Returns the values with each operation replaced, unless `replacement` gives None for it."""
    new: dict[Value, Value] = {}
    for operation in walk(values.values()):
        inputs = {key: new.get(value, value) for key, value in operation.inputs.items()}
        if (other := replacement(operation)) is not None:
            new[operation] = other
        elif inputs != operation.inputs:
            new[operation] = make(operation.kind, operation.output, inputs, **operation.settings)
    return {key: new.get(value, value) for key, value in values.items()}


def mix(share: Value, a: Value, b: Value, mode: str = "MIX") -> Value:
    inputs = {"Fac": share, "Color1": a, "Color2": b}
    return make("MixRGB", "Color", inputs, blend_type=mode, use_clamp=False)


def multiply(a: Value, b: Value) -> Value:
    return b if a == ONE else a if b == ONE else mix(ONE, a, b, "MULTIPLY")


def vector_math(operation: str, *operands: Value) -> Value:
    inputs = dict(zip(("Vector", "Vector_001", "Vector_002"), operands, strict=False))
    output = "Value" if operation == "DOT_PRODUCT" else "Vector"
    return make("VectorMath", output, inputs, operation=operation)


def combine(x: Value, y: Value, z: Value) -> Value:
    return make("CombineXYZ", "Vector", {"X": x, "Y": y, "Z": z})


def luminance(color: Value) -> Value:
    return make("RGBToBW", "Val", {"Color": color})


def mean(vector: Value) -> Value:
    return vector_math("DOT_PRODUCT", vector, number(1 / 3))


@lru_cache(64)
def uv_map(name: str = "") -> Value:
    return make("UVMap", "UV", uv_map=name)


def attribute(name: str, output: str = "Color") -> Value:
    """Returns a mesh's attribute. Without a name it is the mesh's default colour layer."""
    return make("Attribute", output, attribute_type="GEOMETRY", attribute_name=name)


class Blend(NamedTuple):
    """What the old Mix node and the new one have in common."""

    share: Value
    a: Value
    b: Value
    mode: str
    clamps_share: bool
    clamps_result: bool


def blend_parts(operation: Operation) -> Blend | None:
    if operation.kind not in ("MixRGB", "Mix"):
        return None
    settings = operation.settings
    share, a, b = operation.inputs.values()
    if operation.kind == "MixRGB":
        return Blend(share, a, b, settings["blend_type"], True, settings["use_clamp"])
    is_color = settings["data_type"] == "RGBA"
    mode = settings["blend_type"] if is_color else "MIX"
    return Blend(share, a, b, mode, settings["clamp_factor"], is_color and settings["clamp_result"])


def texture_of(operation: Operation) -> Texture | None:
    """Returns how an image is laid on a UV map. None for any other node, or other coordinates."""
    settings = operation.settings
    if operation.kind != "TexImage" or settings["projection"] != "FLAT":
        return None
    vector = linear_form(operation.inputs["Vector"])
    if vector is None or settings["has_tiles"] or "texture_mapping" in settings:
        return None
    placement = _placement(vector[0], vector[1])
    return placement and Texture(
        settings["image"],
        uv_map=placement[0],
        transform=placement[1],
        closest=settings["interpolation"] == "Closest",
        wrap=settings["extension"],
        premultiplied=settings["is_premultiplied"],
    )


@lru_cache(256)
def _placement(*vector: Sum) -> tuple[str, UvTransform] | None:
    """Returns the UV map and the transform that give an image's two coordinates, if any do."""
    used = {variable for part in vector for variable, _ in part.terms}
    names = {variable.source for variable in used}
    if len(names) != 1 or any(v.kind == "image" or v.channel > 1 or v.is_unit for v in used):
        return None
    numbers = []
    for part in vector:
        weights = {variable.channel: weight for variable, weight in part.terms}
        numbers += [weights.get(Channel.RED, 0.0), weights.get(Channel.GREEN, 0.0), part.constant]
    return str(names.pop()), UvTransform(*(round(value, 7) + 0.0 for value in numbers))


Operands = list[Linear | None]


def _image(operation: Operation, _: Operands) -> Linear | None:
    texture, is_alpha = texture_of(operation), operation.output == "Alpha"
    if texture is None or not (is_alpha or operation.settings["has_plain_colors"]):
        return None
    channel = Channel.ALPHA if is_alpha else Channel.COLOR
    is_unit = is_alpha or not operation.settings["is_hdr"]
    return linear.variables(Variable("image", texture, channel, is_unit))


def _uv_map(operation: Operation, _: Operands) -> Linear:
    u, v, _unused = linear.variables(Variable("uv", operation.settings["uv_map"], Channel.COLOR))
    return u, v, Sum(0.0)


def _attribute(operation: Operation, _: Operands) -> Linear | None:
    if operation.settings["attribute_type"] != "GEOMETRY":
        return None
    channel = Channel.ALPHA if operation.output == "Alpha" else Channel.COLOR
    return linear.variables(Variable("attribute", operation.settings["attribute_name"], channel))


def _blend(operation: Operation, operands: Operands) -> Linear | None:
    parts, (share, a, b) = blend_parts(operation), operands
    if parts is None or parts.mode not in ("MIX", *_ARITHMETIC):
        return None
    if parts.mode == "DIVIDE" and not (b and all(part.constant for part in b)):
        return None  # this node leaves a colour as it is where the divisor is zero
    blended = b if parts.mode == "MIX" else _ARITHMETIC[parts.mode](a, b)
    share = linear.clamp(share) if parts.clamps_share else share
    result = blended if share == _ONE else linear.mix(share, a, blended)
    return linear.clamp(result) if parts.clamps_result else result


def _arithmetic(name: str, operands: Operands) -> Linear | None:
    if name == "MULTIPLY_ADD":
        return linear.add(linear.multiply(*operands[:2]), operands[2])
    return _ARITHMETIC[name](*operands[:2]) if name in _ARITHMETIC else None


def _math(operation: Operation, operands: Operands) -> Linear | None:
    name, a = operation.settings["operation"], operands[0]
    if name == "ROUND" and a and a[0].terms and linear.clamp(a):
        result = linear.at_least(a, linear.constant(number(0.5)))
    elif name == "GREATER_THAN":
        result = linear.at_least(a, linear.add(operands[1], linear.constant(number(1e-6))))
    elif name == "LESS_THAN":
        result = linear.subtract(_ONE, linear.at_least(a, operands[1]))
    else:
        result = _arithmetic(name, operands)
    return linear.clamp(result) if operation.settings["use_clamp"] else result


def _vector_math(operation: Operation, operands: Operands) -> Linear | None:
    name = operation.settings["operation"]
    if name != "DOT_PRODUCT":
        return _arithmetic("MULTIPLY" if name == "SCALE" else name, operands)
    products = linear.multiply(*operands)
    return products and (linear.weighted(products, ONE),) * 3


def _mapping(operation: Operation, operands: Operands) -> Linear | None:
    kind, vector = operation.settings["vector_type"], operands[0]
    location, rotation, scale = (operation.inputs.get(key, ZERO) for key in _MAPPING_INPUTS)
    if isinstance(location, Operation) or isinstance(rotation, Operation):
        return None
    if isinstance(scale, Operation) or kind == "NORMAL" or vector is None:
        return None
    turn = np.array(Euler(rotation).to_matrix(), np.float64)
    if kind == "TEXTURE":
        vector = linear.subtract(vector, linear.constant(location))
        rows = (turn * [1 / part if part else 0.0 for part in scale]).T.tolist()
        return vector and tuple(linear.weighted(vector, row) for row in rows)
    turned = tuple(linear.weighted(vector, row) for row in (turn * scale).tolist())
    return linear.add(turned, linear.constant(location))


def _invert(_: Operation, operands: Operands) -> Linear | None:
    share, color = operands
    return linear.mix(share, color, linear.subtract(_ONE, color))


def _separate(operation: Operation, operands: Operands) -> Linear | None:
    if operation.settings.get("mode", "RGB") != "RGB" or operands[0] is None:
        return None
    return (operands[0][_COMPONENTS[operation.output]],) * 3


def _combine(operation: Operation, operands: Operands) -> Linear | None:
    parts = tuple(operand[0] for operand in operands if operand)
    return parts if operation.settings.get("mode", "RGB") == "RGB" and len(parts) == 3 else None


_MAPPING_INPUTS = "Location", "Rotation", "Scale"
_EVALUATORS: dict[str, Callable[[Operation, Operands], Linear | None]] = {
    "TexImage": _image,
    "UVMap": _uv_map,
    "Attribute": _attribute,
    "Mix": _blend,
    "MixRGB": _blend,
    "Math": _math,
    "VectorMath": _vector_math,
    "Mapping": _mapping,
    "Invert": _invert,
    "RGBToBW": lambda _, operands: operands[0] and linear.luminance(operands[0]),
    **dict.fromkeys(("SeparateColor", "SeparateRGB", "SeparateXYZ"), _separate),
    **dict.fromkeys(("CombineColor", "CombineRGB", "CombineXYZ"), _combine),
}
