"""Plans how a material's inputs combine into one texture, and makes that texture."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import U8, Vec3
from ..snapshot import Channel, ImageSource, Input, Pixels
from .filtering import Filtering, resize
from .recipes import OPAQUE, Recipe, Recipes, to_rgba8

_CONSTANT = Pixels(np.zeros((4, 4, 4), np.float32), srgb=False, premultiplied=False)


class TexturePlan(NamedTuple):
    """How to make a texture: colour from `image`, and alpha from `alpha_image`, often the same."""

    image: int | None  # None for a texture of constants
    alpha_image: int | None
    recipes: Recipes
    filtering: Filtering

    @property
    def images(self) -> list[int]:
        return [i for i in dict.fromkeys((self.image, self.alpha_image)) if i is not None]


class Opacity(NamedTuple):
    alpha: Input  # without its own cutoff, if `cutoff` holds that
    cutoff: float | None  # for a cut-out, the alpha from which a texel is drawn

    @property
    def is_opaque(self) -> bool:
        return self.alpha.is_constant and self.alpha.value >= 1


def opacity(alpha: Input) -> Opacity:
    """Separates an alpha input from its cutoff.

    A cut-out keeps its soft alpha, which filters better, and leaves the alpha test to the game.
    """
    if alpha.cutoff is not None and 0 <= alpha.cutoff <= 1:
        smooth = replace(alpha, cutoff=None)
        if (alpha.value, alpha.offset[0]) == (1, 0):
            return Opacity(smooth, max(alpha.cutoff, 1e-4))
        if (alpha.value, alpha.offset[0]) == (-1, 1):
            return Opacity(smooth, min(1 - alpha.cutoff + 1e-4, 1.0))
    return Opacity(alpha, None)


def constant_part(value: Input) -> Vec3:
    """Returns an input's constant value, or 1 if it has a texture, which then holds its factors."""
    if value.texture:
        return 1.0, 1.0, 1.0
    red, green, blue = (f + o for f, o in zip(value.factor, value.offset, strict=True))
    return red, green, blue


def plan_texture(color: Input, alpha: Input | None, filtering: Filtering) -> TexturePlan:
    """Plans a texture of these inputs, with their factors and constants but no vertex colours."""
    textures = [value.texture for value in (color, alpha) if value and value.texture]
    red, green, blue = (_recipe(color, component) for component in range(3))
    return TexturePlan(
        textures[0].image if textures else None,
        textures[-1].image if textures else None,
        (red, green, blue, _recipe(alpha, 0) if alpha else OPAQUE),
        replace(filtering, closest=any(texture.closest for texture in textures)),
    )


def _recipe(value: Input, component: int) -> Recipe:
    if value.texture is None:
        return Recipe(Channel.ALPHA, 0.0, constant_part(value)[component])
    channel = value.texture.channel
    return Recipe(
        (Channel.RED, Channel.GREEN, Channel.BLUE)[component]
        if channel == Channel.COLOR
        else channel,
        value.factor[component],
        value.offset[component],
        -math.inf if value.cutoff is None else value.cutoff,
    )


def make_texture(plan: TexturePlan, source: ImageSource) -> U8 | None:
    """Computes a planned texture. Returns None, after a warning, if an image cannot be decoded."""
    layers = []
    for image in dict.fromkeys((plan.image, plan.alpha_image)):
        pixels = _CONSTANT if image is None else source.load_pixels(image)
        if pixels is None:
            return None
        layers.append(to_rgba8(pixels, plan.recipes, srgb=plan.filtering.usage == "color"))
        del pixels  # floats are large
    if len(layers) == 1:
        return layers[0]
    height, width = (max(layer.shape[axis] for layer in layers) for axis in (0, 1))
    layers[0][..., 3] = 255
    color, alpha = (resize(layer, width, height, plan.filtering) for layer in layers)
    return np.dstack([color[..., :3], alpha[..., 3]])
