"""Turns Blender's pixels into the bytes that a material input stands for."""

import math
from typing import NamedTuple, TypeAlias

from .. import _native
from ..core.arrays import U8
from ..snapshot import Channel, Pixels


class Recipe(NamedTuple):
    """One output channel: offset + factor x a source channel, in linear light."""

    channel: Channel
    factor: float = 1.0
    offset: float = 0.0
    cutoff: float = -math.inf  # if finite, the source is 1 from here up and 0 below


Recipes: TypeAlias = tuple[Recipe, Recipe, Recipe, Recipe]

OPAQUE = Recipe(Channel.ALPHA, 0.0, 1.0)
AS_IT_IS: Recipes = (
    Recipe(Channel.RED),
    Recipe(Channel.GREEN),
    Recipe(Channel.BLUE),
    Recipe(Channel.ALPHA),
)


def to_rgba8(pixels: Pixels, recipes: Recipes = AS_IT_IS, *, srgb: bool) -> U8:
    """Converts pixels to (height, width, 4) bytes with straight alpha, top row first."""
    return _native.pixels_to_rgba8(pixels.texels, pixels.srgb, pixels.premultiplied, recipes, srgb)
