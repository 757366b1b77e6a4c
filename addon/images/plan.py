"""Plans how a material's inputs combine into one texture, and makes that texture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import _native
from ..core.arrays import U8
from ..snapshot import Channel, Image, ImageSource, Input, Pixels
from .filtering import Filtering, resize
from .recipes import AS_IT_IS, OPAQUE, Recipe, Recipes, to_rgba8

RGB = Channel.RED, Channel.GREEN, Channel.BLUE
RGBA = *RGB, Channel.ALPHA
HDR_SUFFIXES = ".exr", ".hdr"
_CONSTANT = Pixels(np.zeros((4, 4, 4), np.float32), srgb=False, premultiplied=False)


class Layer(NamedTuple):
    image: int
    is_darkened: bool = False  # by its own alpha


class TexturePlan(NamedTuple):
    """How to make a texture: colour from its first layer, and alpha from its last."""

    layers: tuple[Layer, ...]  # none for a texture of constants, and at most two
    recipes: Recipes
    filtering: Filtering
    # Those that must be right. Without alpha, the reader treats an image's alpha as Blender does.
    channels: tuple[Channel, ...] = RGBA


class Texels(NamedTuple):
    rgba: U8
    is_original: bool  # they are its image's own


@lru_cache(256)  # most inputs have their defaults
def plan_texture(color: Input, alpha: Input | None, filtering: Filtering) -> TexturePlan:
    """Plans a texture of these inputs, with their factors and constants but no vertex colours."""
    textures = [value.texture for value in (color, alpha) if value and value.texture]
    layers = [Layer(texture.image, texture.premultiplied) for texture in textures]
    if layers and layers[0].image == layers[-1].image and textures[-1].channel == Channel.ALPHA:
        del layers[1:]
    red, green, blue = (_recipe(color, component) for component in range(3))
    return TexturePlan(
        tuple(dict.fromkeys(layers)),
        (red, green, blue, _recipe(alpha, 0) if alpha else OPAQUE),
        Filtering(filtering.usage, any(texture.closest for texture in textures), filtering.cutoff),
    )


def _recipe(value: Input, component: int) -> Recipe:
    if value.texture is None:
        return Recipe(Channel.ALPHA, 0.0, value.constant[component])
    channel = value.texture.channel
    return Recipe(
        RGB[component] if channel == Channel.COLOR else channel,
        value.factor[component],
        value.offset[component],
        -math.inf if value.cutoff is None else value.cutoff,
    )


def plan_original(index: int, image: Image) -> TexturePlan:
    """Plans an image as it is stored."""
    return TexturePlan((Layer(index),), AS_IT_IS, Filtering("color" if image.is_srgb else "data"))


def changes_nothing(plan: TexturePlan, images: Sequence[Image]) -> bool:
    """Tells, without reading any pixel, whether the plan's image serves as it is stored."""
    if len(plan.layers) != 1 or any(plan.recipes[each] != Recipe(each) for each in plan.channels):
        return False
    if plan.channels == (Channel.ALPHA,):
        return True
    (layer,), is_color = plan.layers, plan.filtering.usage == "color"
    image = images[layer.image]
    if layer.is_darkened and not (is_color and plan.channels == RGB):
        return False
    return image.is_srgb == (is_color and image.suffix not in HDR_SUFFIXES)


def make_texture(
    plan: TexturePlan, images: Sequence[Image], source: ImageSource, *, compares: bool
) -> Texels | None:
    """Computes a planned texture. Returns None, after a warning, if an image cannot be decoded.

    With `compares`, it returns the image's own texels if they serve as well.
    """
    is_color = plan.filtering.usage == "color"
    if not plan.layers:
        return Texels(to_rgba8(_CONSTANT, plan.recipes, srgb=is_color), False)
    made = []
    for index, is_darkened in plan.layers:
        pixels = source.load_pixels(index)
        if pixels is None:
            return None
        if is_darkened and pixels.has_alpha and pixels.texels[..., 3].min() < 1:
            pixels, compares = _darkened(pixels, images[index]), False
        made.append(to_rgba8(pixels, plan.recipes, srgb=is_color))
        if compares and len(plan.layers) == 1:
            own = to_rgba8(pixels, srgb=pixels.srgb or images[index].is_srgb)
            span = slice(plan.channels[0], plan.channels[-1] + 1)
            if np.array_equal(own[..., span], made[0][..., span]):
                return Texels(own, True)
        del pixels  # floats are large
    rgba = made[0] if len(made) == 1 else _joined(made[0], made[1], plan.filtering)
    if plan.filtering.usage == "normal" and any(abs(r.factor) != 1 for r in plan.recipes[:3]):
        rgba = _native.normalised(rgba)
    return Texels(rgba, False)


def _darkened(pixels: Pixels, image: Image) -> Pixels:
    """Multiplies the stored colours by alpha, as Cycles does, before any sRGB is decoded."""
    if pixels.premultiplied and not (image.is_srgb and image.suffix):
        return pixels._replace(premultiplied=False)
    if pixels.premultiplied:  # a 16-bit file, which Blender has decoded
        stored = np.divide(to_rgba8(pixels, srgb=True)[::-1], 255, dtype=np.float32, order="C")
        pixels = Pixels(stored, srgb=True, premultiplied=False)
    pixels.texels[..., :3] *= pixels.texels[..., 3:]
    return pixels


def _joined(color: U8, alpha: U8, filtering: Filtering) -> U8:
    height, width = (max(color.shape[axis], alpha.shape[axis]) for axis in (0, 1))
    color[..., 3] = 255
    color, alpha = (resize(layer, width, height, filtering) for layer in (color, alpha))
    return np.dstack([color[..., :3], alpha[..., 3]])
