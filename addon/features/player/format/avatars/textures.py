"""Turns a model's materials into the textures that the rasteriser takes."""

from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import U8
from .....snapshot import Input, Material
from ..model import Model
from ..skin import try_decoding

_PLACEHOLDER = np.array([[(255, 0, 255, 255)]], np.uint8)
_WHITE = np.full((1, 1, 4), 255, np.uint8)


class RasterTexture(NamedTuple):
    """The fields are explained at mp_raster_texture in native/player/raster.h."""

    rgba: U8
    shows_from: int
    solid_from: int


class Paint(NamedTuple):
    """How a material is drawn."""

    texture: RasterTexture
    double_sided: bool
    glows: bool  # it is not shaded


def model_paints(model: Model) -> list[Paint]:
    """Returns a paint for each material, and then one for faces that have none."""
    decoded = [png and try_decoding(png) for png in model.pictures]
    pictures = [rgba if isinstance(rgba, np.ndarray) else _PLACEHOLDER for rgba in decoded]
    return [_paint(material, pictures) for material in (*model.scene.materials, Material(name=""))]


def _paint(material: Material, pictures: list[U8]) -> Paint:
    rgba, glows = _texels(material.base_color, pictures), material.emission_strength > 0
    if material.additive:
        texture = RasterTexture(_as_translucent(_texels(material.emission, pictures)), 1, 255)
    elif material.alpha.texture is None:
        texture = RasterTexture(rgba, 0, 0)
    else:
        texture = RasterTexture(rgba, int(255 * material.holes_below) + 1, 255)
    if glows and not material.additive:
        light = _texels(material.emission, pictures)
        if light.shape == rgba.shape:
            lit = np.dstack([np.maximum(rgba, light)[..., :3], rgba[..., 3]])
            texture = texture._replace(rgba=lit)
    return Paint(texture, material.double_sided, glows)


def _as_translucent(light: U8) -> U8:
    """Returns texels that look like added light over black. A PNG cannot add to its background."""
    peak = light[..., :3].max(axis=2, keepdims=True).astype(np.uint16)
    color = light[..., :3] * np.uint16(255) // peak.clip(1)
    return np.dstack([color, peak * light[..., 3:] // 255]).astype(np.uint8)


def _texels(value: Input, pictures: list[U8]) -> U8:
    """Returns an input's picture with its factor applied. UVs lie in a flipbook's first frame."""
    rgba = pictures[value.texture.image] if value.texture else _WHITE
    if value.factor == (1, 1, 1):
        return rgba
    tint = [*(round(255 * _native.srgb_from_linear(part)) for part in value.factor), 255]
    tinted: U8 = ((rgba * np.array(tint, np.uint16) + 127) // 255).astype(np.uint8)
    return tinted
