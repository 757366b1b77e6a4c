"""Tells where materials are opaque, and whether their textures can repeat."""

from typing import NamedTuple

import numpy as np

from ....core.arrays import U32
from ....images.recipes import OPAQUE, Recipe, to_rgba8
from ....snapshot import Channel, Image, ImageSource, Input, Material, Texture
from ....snapshot.material import UvTransform


class BlockMaterial(NamedTuple):
    """What C knows of a material. native/mcobj/panels.h explains the fields."""

    opaque: bool
    repeats: bool
    holes: U32 | None = None
    to_texture: UvTransform = UvTransform()
    reach: float = 0.0


class BlockMaterials:
    """Describes materials, and reads each image only once for all that use it alike."""

    def __init__(self, images: tuple[Image, ...], source: ImageSource) -> None:
        self._images = images
        self._source = source
        self._known: dict[tuple[int, Recipe], tuple[bool, U32 | None]] = {}

    def repeats(self, material: Material) -> bool:
        """Tells whether adding whole numbers to the material's UVs changes nothing."""
        return all(map(self._texture_repeats, material.textures()))

    def describe(self, material: Material, repeats: bool) -> BlockMaterial:
        """Finds where the material is opaque. What cannot be known counts as see-through."""
        alpha, transmission = material.alpha, material.transmission
        if alpha.vertex_color or not transmission.is_constant or transmission.constant[0] > 0:
            return BlockMaterial(False, repeats)
        if alpha.constant[0] < 1:
            return BlockMaterial(False, repeats)
        if alpha.texture is None and (color := material.base_color.texture):
            # Readers of worlds cut out by a colour map's alpha, even without `map_d`.
            alpha = Input((1.0, 1.0, 1.0), texture=color.with_channel(Channel.ALPHA))
        if (texture := alpha.texture) is None:
            return BlockMaterial(True, repeats)
        channel = Channel.RED if texture.channel == Channel.COLOR else texture.channel
        recipe = Recipe(channel, alpha.value, alpha.offset[0])
        if alpha.cutoff is not None:
            recipe = recipe._replace(cutoff=alpha.cutoff)
        key = texture.image, recipe
        if key not in self._known:
            self._known[key] = self._find_holes(*key)
        opaque, holes = self._known[key]
        if texture.wrap != "REPEAT" and (holes is not None or texture.wrap == "CLIP"):
            return BlockMaterial(False, repeats)
        reach = 0.0 if texture.closest else 0.5
        return BlockMaterial(opaque, repeats, holes, texture.transform, reach)

    def _texture_repeats(self, texture: Texture) -> bool:
        uu, uv, _, vu, vv, _ = texture.transform
        is_whole = all(factor == round(factor) for factor in (uu, uv, vu, vv))
        return is_whole and texture.wrap == "REPEAT" and not self._images[texture.image].baked_from

    def _find_holes(self, image: int, recipe: Recipe) -> tuple[bool, U32 | None]:
        """Returns whether any texel is opaque and, if only some are, running sums of the others."""
        pixels = self._source.load_pixels(image)
        if pixels is None:
            return False, None
        is_hole = to_rgba8(pixels, (OPAQUE, OPAQUE, OPAQUE, recipe), srgb=False)[::-1, :, 3] < 255
        if is_hole.all() or not is_hole.any():
            return not is_hole.any(), None
        sums = np.zeros(np.add(is_hole.shape, 1), np.uint32)
        sums[1:, 1:] = is_hole
        sums.cumsum(axis=0, out=sums)
        sums.cumsum(axis=1, out=sums)
        return True, sums
