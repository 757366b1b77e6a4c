"""Finds the expressions that a format can say without baking, and stand-ins for the others."""

from functools import lru_cache
from typing import NamedTuple

from ....snapshot import Channel, Input, Texture
from . import linear, operations
from .expression import ONE, ZERO, Operation, Value, linear_form, walk
from .linear import Linear
from .operations import blend_parts, mix, multiply


@lru_cache(1024)  # most inputs have their defaults
def plain_input(value: Value) -> Input | None:
    """Returns the value as a constant, or as one image with a factor and an offset, if it is."""
    if not isinstance(value, Operation):
        return Input(value)
    if value.linear is None or any(len(part.terms) > 1 for part in value.linear):
        return None
    used = {place: part.terms[0][0] for place, part in enumerate(value.linear) if part.terms}
    first = next(iter(used.values()))
    if not isinstance(first.source, Texture):
        return None
    if any((other.source, other.cutoff) != (first.source, first.cutoff) for other in used.values()):
        return None
    if all(variable.channel == first.channel for variable in used.values()):
        channel = first.channel
    elif all(variable.channel == place for place, variable in used.items()):
        channel = Channel.COLOR
    else:
        return None
    red, green, blue = (part.terms[0][1] if part.terms else 0.0 for part in value.linear)
    x, y, z = (part.constant for part in value.linear)
    texture = first.source.with_channel(channel)
    return Input((red, green, blue), (x, y, z), texture, cutoff=first.cutoff)


class NormalMap(NamedTuple):
    color: Input
    strength: float
    uv_map: str  # the one that gives the tangents


def plain_normal_map(value: Value) -> NormalMap | None:
    """Returns the value as one tangent-space image with a constant strength, if it is."""
    if not isinstance(value, Operation) or value.kind != "NormalMap":
        return None
    color, strength = value.inputs["Color"], value.inputs["Strength"]
    if value.settings.get("convention") == "DIRECTX":
        color = operations.vector_math("MULTIPLY_ADD", color, (1.0, -1.0, 1.0), (0.0, 1.0, 0.0))
    plain = plain_input(color)
    if value.settings["space"] != "TANGENT" or isinstance(strength, Operation) or plain is None:
        return None
    if plain.texture is None and plain.factor[:2] != (0.5, 0.5):
        return None
    return NormalMap(plain, strength[0], value.settings.get("uv_map", ""))


def split_paint(value: Value) -> tuple[Value, Linear | None]:
    """Splits a product into the factor that vertex colours can hold, if any, and the rest."""
    if not isinstance(value, Operation):
        return value, None
    factors = _factors(value)
    for place, factor in enumerate(factors):
        if isinstance(factor, Operation) and (paint := _paint(factor)):
            rest: Value = ONE
            # A tint stays with the material, so that a plain layer is written as it was painted.
            if all(len(part.terms) == 1 and not part.constant for part in paint):
                x, y, z = (part.terms[0][1] for part in paint)
                rest, paint = (x, y, z), tuple(p.scaled(1 / p.terms[0][1]) for p in paint)
            for other in factors[:place] + factors[place + 1 :]:
                rest = multiply(rest, other)
            return rest, paint
    return value, None


def _paint(value: Operation) -> Linear | None:
    terms = [variable for part in value.linear or () for variable, _ in part.terms]
    return value.linear if terms and all(v.kind == "attribute" for v in terms) else None


def _factors(value: Value, depth: int = 0) -> list[Value]:
    """Returns the factors of a product, or else the value alone."""
    if not isinstance(value, Operation) or value.linear or depth > 4:
        return [value]
    operands: list[Value] = []
    if (parts := blend_parts(value)) and not parts.clamps_result and parts.clamps_share:
        if parts.mode == "MULTIPLY":
            operands = [parts.a, mix(parts.share, ONE, parts.b)]
        elif parts.mode == "MIX" and parts.a == ZERO:
            operands = [parts.b, mix(parts.share, ZERO, ONE)]
    elif value.settings.get("operation") == "MULTIPLY" and not value.settings.get("use_clamp"):
        operands = list(value.inputs.values())
    return [f for operand in operands for f in _factors(operand, depth + 1)] or [value]


def nearest_input(value: Value, *, is_color: bool) -> Input | None:
    """Returns a stand-in for a value that was not baked: its main image, or its mean colour."""
    found = walk([value])
    images = [each for each in found if each.kind == "TexImage" and each.output == "Color"]
    for image in sorted(images, key=lambda each: each.settings["is_data"] == is_color):
        if plain := plain_input(image if is_color else operations.luminance(image)):
            return plain
    for each in reversed(found):
        colors = [color[:3] for _, color in each.settings.get("color_ramp", (None, ()))[1]]
        keys = "Color1", "Color2", "A_Color", "B_Color", "A_Float", "B_Float"
        colors += [color for key in keys if isinstance(color := each.inputs.get(key), tuple)]
        if colors:
            red, green, blue = (sum(parts) / len(colors) for parts in zip(*colors, strict=True))
            form = linear_form((red, green, blue))
            grey = form and linear.as_constant(linear.luminance(form))
            return Input((red, green, blue) if is_color or not grey else grey)
    return None
