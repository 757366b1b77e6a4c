"""Turns a model's materials into the textures that the rasteriser takes."""

from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import U8
from ....snapshot import Input, Material
from .model import Model
from .skin import try_decoding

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
    rgba = _texels(material.base_color, pictures)
    glows = material.emission_strength > 0
    if glows:
        light = _texels(material.emission, pictures)
        rgba = _brighter(rgba, light)
    if material.alpha.texture is None:
        return Paint(RasterTexture(rgba, 0, 0), material.double_sided, glows)
    alpha = _texels(material.alpha, pictures)
    if alpha.shape == rgba.shape and alpha is not rgba:
        rgba = np.dstack([rgba[..., :3], alpha[..., 3]])
    shows_from = min(int(255 * material.holes_below) + 1, 255)
    return Paint(RasterTexture(rgba, shows_from, 255), material.double_sided, glows)


def _brighter(rgba: U8, light: U8) -> U8:
    if light.shape != rgba.shape:
        return light if rgba.size == 4 else rgba
    return np.dstack([np.maximum(rgba[..., :3], light[..., :3]), rgba[..., 3]])


def _texels(value: Input, pictures: list[U8]) -> U8:
    """Returns an input's picture, or the first frame of it, with its factor applied."""
    rgba = pictures[value.texture.image] if value.texture else _WHITE
    if value.texture and value.texture.flipbook and rgba is not _PLACEHOLDER:
        columns, rows, frames = value.texture.flipbook
        height, width = rgba.shape[0] // rows, rgba.shape[1] // columns
        row, column = divmod(frames[0][0], columns)
        rgba = rgba[row * height :, column * width :][:height, :width].copy()
    if value.factor == (1, 1, 1):
        return rgba
    tint = [*(round(255 * _native.srgb_from_linear(part)) for part in value.factor), 255]
    tinted: U8 = ((rgba * np.array(tint, np.uint16) + 127) // 255).astype(np.uint8)
    return tinted
