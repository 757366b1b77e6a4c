"""Names and encodes the texture files of a scene."""

import math

from ....core.arrays import U8
from ....core.output import Bytes
from ....core.report import Report, Steps
from ....images.dds import encode_dds
from ....images.filtering import Filtering, resize
from ....images.plan import HDR_SUFFIXES, TexturePlan
from ....images.store import TextureFiles, TextureRequest
from ....snapshot import Channel, Image, ImageSource, Scene
from ..options import SceneOptions
from .layout import Layout

_SMALL_TEXELS = 256 * 256
_MOST_TEXELS = 4096 * 4096
_LARGEST_SIDE = 16_384


def texture_name(plan: TexturePlan, image: Image | None, material: str, role: str) -> str:
    """Names a texture after its image, and after its role if it holds only a part of that."""
    whole = Channel.LUMINANCE if plan.filtering.usage == "data" else Channel.RED
    if image and plan.recipes[0].channel == whole:
        return image.name
    return f"{image.name if image else material}_{role}"


def with_texels_kept(rgba: U8, filtering: Filtering) -> U8:
    """Enlarges pixel art by whole factors, so that block compression keeps its texels.

    In a small picture each texel becomes a block, whose one colour cannot run into another. A large
    one grows only as its sides need to be whole blocks, where resampling would shift its texels.
    """
    height, width, _ = rgba.shape
    if not filtering.closest:
        return rgba
    is_small = width * height <= _SMALL_TEXELS
    size = [side * (4 if is_small else 4 // math.gcd(side, 4)) for side in (width, height)]
    fits = max(size) <= _LARGEST_SIDE and math.prod(size) <= _MOST_TEXELS
    return resize(rgba, size[0], size[1], filtering) if fits else rgba


class SceneTextures(TextureFiles):
    def __init__(
        self,
        scene: Scene,
        source: ImageSource,
        options: SceneOptions,
        layout: Layout,
        report: Report,
    ) -> None:
        super().__init__(scene.images, source, layout.files, layout.folder(".dds"))
        self.keeps_originals = options.textures == "copy"
        self._options = options
        self._layout = layout
        self._report = report

    def reference(self, plan: TexturePlan, material: str, role: str) -> Steps[str | None]:
        """Writes a texture unless it exists. Returns its path, or None if it cannot be decoded."""
        stem = texture_name(plan, self.image_of(plan), material, role)
        settings: tuple[object, ...] = ()
        if not self.keeps_originals:
            settings = plan.filtering, self._options.mipmaps
            if self._options.texture_quality != "fast":  # records name only the other qualities
                settings += (self._options.texture_quality,)
        place = yield from self.get(TextureRequest(plan, stem, settings))
        return place and self._layout.from_part(place.rpartition("/")[2])

    def _can_copy(self, image: Image) -> bool:
        return super()._can_copy(image) and image.suffix not in HDR_SUFFIXES

    def _encode(self, request: TextureRequest, rgba: U8) -> Steps[tuple[str, Bytes]]:
        if self.keeps_originals:
            return (yield from super()._encode(request, rgba))
        filtering, options = request.plan.filtering, self._options
        rgba = with_texels_kept(rgba, filtering)
        data = yield from encode_dds(
            rgba,
            filtering,
            self._report,
            self.label(request),
            mipmaps=options.mipmaps,
            quality=options.texture_quality,
        )
        return ".dds", data
