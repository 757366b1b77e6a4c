"""Arithmetic on material inputs. Each function gives None when no Input can hold the result."""

from dataclasses import replace
from operator import add as plus
from operator import mul as times
from typing import Any

from ....core.arrays import Vec3
from ....snapshot import Channel, Input

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_FAINT = 0.125


def _each(operation: Any, a: Vec3, b: Vec3) -> Vec3:
    return operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2])


def scale(value: Input, factor: float) -> Input:
    return _scaled(value, (factor, factor, factor))


def _scaled(value: Input, by: Vec3) -> Input:
    factor, offset = _each(times, value.factor, by), _each(times, value.offset, by)
    return replace(value, factor=factor, offset=offset) if any(factor) else Input(offset)


def add(a: Input | None, b: Input | None) -> Input | None:
    if a is None or b is None:
        return None
    if a.is_constant and b.is_constant:
        return Input(_each(plus, a.factor, b.factor))
    if a.is_constant or b.is_constant:
        constant, other = (a, b) if a.is_constant else (b, a)
        return replace(other, offset=_each(plus, other.offset, constant.factor))
    if (a.texture, a.vertex_color, a.cutoff) != (b.texture, b.vertex_color, b.cutoff):
        return None
    factor, offset = _each(plus, a.factor, b.factor), _each(plus, a.offset, b.offset)
    return replace(a, factor=factor, offset=offset) if any(factor) else Input(offset)


def subtract(a: Input, b: Input) -> Input | None:
    return add(a, scale(b, -1.0))


def multiply(a: Input | None, b: Input | None) -> Input | None:
    if a is None or b is None:
        return None
    if a.is_constant or b.is_constant:
        return _scaled(b, a.factor) if a.is_constant else _scaled(a, b.factor)
    soft, step = (a, b) if a.cutoff is None else (b, a)
    if (
        step.cutoff is not None
        and step == replace(soft, cutoff=step.cutoff)
        and step.cutoff <= _FAINT
    ):
        return soft  # alpha x (alpha > small) only clears what is nearly clear already
    textured, painted = (a, b) if a.texture else (b, a)
    apart = painted.texture is None and textured.vertex_color is None
    if not apart or any(a.offset + b.offset) or a.cutoff is not None or b.cutoff is not None:
        return None
    return replace(_scaled(textured, painted.factor), vertex_color=painted.vertex_color)


def mix(a: Input, b: Input | None, share: Input) -> Input | None:
    if share.is_constant:
        weight = min(1.0, max(0.0, share.value))
        return a if weight == 0 else add(scale(a, 1 - weight), b and scale(b, weight))
    return add(a, multiply(b and subtract(b, a), share))


def clamp(value: Input) -> Input:
    """To 0 to 1. What varies over the surface is left as it is."""
    red, green, blue = (min(1.0, max(0.0, part)) for part in value.factor)
    return Input((red, green, blue)) if value.is_constant else value


def at_least(value: Input, limit: Input) -> Input | None:
    """1 where the value reaches the limit, and 0 below it."""
    if not limit.is_constant or value.cutoff is not None:
        return None
    if value.is_constant:
        return Input.of(float(value.value >= limit.value))
    if value.value <= 0:
        return None
    cutoff = (limit.value - value.offset[0]) / value.value
    return replace(value, factor=(1.0, 1.0, 1.0), offset=(0.0, 0.0, 0.0), cutoff=cutoff)


def component(value: Input, index: int) -> Input:
    texture = value.texture
    if texture and texture.channel == Channel.COLOR:
        texture = replace(texture, channel=Channel(index))
    factor, offset = value.factor[index], value.offset[index]
    return replace(value, factor=(factor,) * 3, offset=(offset,) * 3, texture=texture)


def combine(red: Input, green: Input, blue: Input) -> Input | None:
    parts = red, green, blue
    result = Input(
        (red.value, green.value, blue.value), (red.offset[0], green.offset[0], blue.offset[0])
    )
    if all(part.is_constant for part in parts):
        return result
    if red.texture is None:
        return None
    result = replace(result, texture=replace(red.texture, channel=Channel.COLOR))
    return result if all(component(result, i) == part for i, part in enumerate(parts)) else None


def luminance(value: Input) -> Input:
    """What Blender makes of a colour that is linked to a socket for one number."""

    def grey(color: Vec3) -> Vec3:
        level = (
            color[0] if color[0] == color[1] == color[2] else sum(_each(times, color, _LUMINANCE))
        )
        return level, level, level

    texture = value.texture
    if texture and texture.channel == Channel.COLOR:
        texture = replace(texture, channel=Channel.LUMINANCE)
    return replace(value, factor=grey(value.factor), offset=grey(value.offset), texture=texture)
