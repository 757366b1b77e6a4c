"""Values that are linear in images, attributes and UVs, which is most of what needs no baking.

Each function returns None if its result is not linear.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from ....core.arrays import Vec3
from ....snapshot import Channel, Texture

LUMINANCE = 0.2126, 0.7152, 0.0722
_FAINT = 0.125
_RGB = Channel.RED, Channel.GREEN, Channel.BLUE


class Variable(NamedTuple):
    """One channel of something that varies over a surface."""

    kind: Literal["image", "attribute", "uv"]
    source: Texture | str  # a texture, or the name of an attribute or a UV map
    channel: Channel
    is_unit: bool = False  # it lies in 0 to 1; an attribute is clamped to make it so
    cutoff: float | None = None  # it becomes 1 from here up, and 0 below


class Sum(NamedTuple):
    """A constant plus weighted variables."""

    constant: float
    terms: tuple[tuple[Variable, float], ...] = ()

    def __add__(self, other: "Sum") -> "Sum":
        weights = dict(self.terms)
        for variable, weight in other.terms:
            weights[variable] = weights.get(variable, 0.0) + weight
        return Sum(self.constant + other.constant, tuple(t for t in weights.items() if t[1]))

    def scaled(self, by: float) -> "Sum":
        terms = tuple((variable, weight * by) for variable, weight in self.terms if by)
        return Sum(self.constant * by, terms)


Linear: TypeAlias = tuple[Sum, ...]  # red, green and blue; a number has three equal ones


def constant(value: Vec3) -> Linear:
    return Sum(value[0]), Sum(value[1]), Sum(value[2])


def variables(first: Variable) -> Linear:
    """Returns the three colour channels of a source, or for another channel that one thrice."""
    kind, source, channel, is_unit, cutoff = first
    if channel != Channel.COLOR:
        return (Sum(0.0, ((first, 1.0),)),) * 3
    parts = [Variable(kind, source, each, is_unit, cutoff) for each in _RGB]
    return tuple(Sum(0.0, ((part, 1.0),)) for part in parts)


def as_constant(value: Linear) -> Vec3 | None:
    red, green, blue = value
    if red.terms or green.terms or blue.terms:
        return None
    return red.constant, green.constant, blue.constant


def add(a: Linear | None, b: Linear | None) -> Linear | None:
    return a and b and tuple(x + y for x, y in zip(a, b, strict=True))


def subtract(a: Linear | None, b: Linear | None) -> Linear | None:
    return add(a, b and tuple(part.scaled(-1.0) for part in b))


def multiply(a: Linear | None, b: Linear | None) -> Linear | None:
    parts = [_product(x, y) for x, y in zip(a, b, strict=True)] if a and b else [None]
    return None if None in parts else tuple(filter(None, parts))


def _product(a: Sum, b: Sum) -> Sum | None:
    if not a.terms or not b.terms:
        return a.scaled(b.constant) if a.terms else b.scaled(a.constant)
    for soft, step in (a, b), (b, a):
        variable = step.terms[0][0]
        is_step = variable.cutoff is not None and step == Sum(0.0, ((variable, 1.0),))
        is_same = soft == Sum(0.0, ((variable._replace(cutoff=None), 1.0),))
        if is_step and is_same and (variable.cutoff or 0.0) <= _FAINT:
            return soft  # alpha x (alpha > small) only clears what is nearly clear already
    return None


def divide(a: Linear | None, b: Linear | None) -> Linear | None:
    if b is None or (divisor := as_constant(b)) is None:
        return None
    return multiply(a, tuple(Sum(1 / part if part else 0.0) for part in divisor))


def mix(share: Linear | None, a: Linear | None, b: Linear | None) -> Linear | None:
    return add(a, multiply(subtract(b, a), share))


def weighted(value: Linear, weights: Sequence[float]) -> Sum:
    """Returns the dot product of a value and three weights."""
    parts = (part.scaled(weight) for part, weight in zip(value, weights, strict=True))
    return sum(parts, Sum(0.0))


@lru_cache(256)
def luminance(value: Linear) -> Linear:
    red, green, blue = value
    if red == green == blue:
        return value
    if len(red.terms) == 1 and red.terms[0][0].kind == "image":
        variable, weight = red.terms[0]
        color = variables(variable._replace(channel=Channel.COLOR))
        if value == tuple(part.scaled(weight) + Sum(red.constant) for part in color):
            return (
                Sum(red.constant, ((variable._replace(channel=Channel.LUMINANCE), weight),)),
            ) * 3
    return (weighted(value, LUMINANCE),) * 3


def clamp(value: Linear | None) -> Linear | None:
    """Clamps to 0 to 1, which is linear only where it changes nothing."""
    parts = [_clamped(part) for part in value] if value else [None]
    return None if None in parts else tuple(filter(None, parts))


def _clamped(part: Sum) -> Sum | None:
    if not part.terms:
        return Sum(min(max(part.constant, 0.0), 1.0))
    if not all(variable.is_unit or variable.kind == "attribute" for variable, _ in part.terms):
        return None
    lowest = part.constant + sum(min(weight, 0.0) for _, weight in part.terms)
    highest = part.constant + sum(max(weight, 0.0) for _, weight in part.terms)
    fills_range = lowest < 1e-6 and highest > 1 - 1e-6  # so it clamps where its attributes do
    if lowest < -1e-6 or highest > 1 + 1e-6:
        return None
    if not fills_range and not all(variable.is_unit for variable, _ in part.terms):
        return None
    return Sum(part.constant, tuple((v._replace(is_unit=True), w) for v, w in part.terms))


def at_least(value: Linear | None, limit: Linear | None) -> Linear | None:
    """Returns 1 where a number reaches the limit, and 0 below it."""
    if value is None or limit is None or limit[0].terms or len(value[0].terms) > 1:
        return None
    if not value[0].terms:
        return (Sum(float(value[0].constant >= limit[0].constant)),) * 3
    variable, weight = value[0].terms[0]
    if variable.kind != "image" or variable.cutoff is not None or weight <= 0:
        return None
    cutoff = (limit[0].constant - value[0].constant) / weight
    return variables(variable._replace(cutoff=cutoff, is_unit=True))
