"""Decides whether a `map_d` mask counts by its alpha or by its grey."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....snapshot import Channel, Material, Scene

_DEPTHS_WITHOUT_ALPHA = (8, 24, 96)  # bits a pixel: grey, RGB, and RGB as floats


def with_grey_masks(scene: Scene) -> Scene:
    """Returns the scene with opacity taken from the grey of each separate mask that is opaque.

    A mask whose file is missing counts as grey, as most separate ones are.
    """
    is_opaque = cache(_is_opaque)

    def adjusted(material: Material) -> Material:
        mask, color = material.alpha.texture, material.base_color.texture
        if mask is None or (color and color.image == mask.image):
            return material
        image = scene.images[mask.image]
        if image.on_disk and not is_opaque(image.source_path):
            return material
        grey = replace(mask, channel=Channel.LUMINANCE)
        return replace(material, alpha=replace(material.alpha, texture=grey))

    return replace(scene, materials=tuple(map(adjusted, scene.materials)))


def _is_opaque(path: Path) -> bool:
    """Tells whether the image has no alpha, or alpha 1 everywhere, as grey masks often do."""
    try:
        image: Any = bpy.data.images.load(str(path))
    except (RuntimeError, ValueError, TypeError):  # building the material warns of this file
        return False
    try:
        if image.depth in _DEPTHS_WITHOUT_ALPHA or image.channels < 4:
            return True
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        return bool((pixels[3::4] >= 1).all())
    finally:
        bpy.data.images.remove(image)
