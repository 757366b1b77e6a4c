"""Encodes the textures of a model as BTI."""

from typing import NamedTuple, cast

from ....core.arrays import U8
from ....core.report import Error, Report, Steps, quoted
from ....images.filtering import Filtering, resize
from ....images.mirror_ball import mirror_ball
from ....images.plan import TexturePlan
from ....images.store import TextureRequest, TextureStore
from ....snapshot import ImageSource, Scene, Texture
from ..options import FORMAT_KEY, VmdOptions
from .bti import TEXTURE_FORMATS, Wrap
from .bti_encoding import Bti, encode_bti

_MAX_COLORS = 1024  # libogc sets up no room for a larger palette
_WRAPS: dict[str, Wrap] = {"REPEAT": "repeat", "MIRROR": "mirror"}


class _Settings(NamedTuple):
    format: str
    wrap: tuple[Wrap, Wrap]
    filtering: Filtering
    is_panorama: bool


class EncodedTexture(NamedTuple):
    number: int
    name: str
    bti: Bti


class Textures(TextureStore[EncodedTexture]):
    hashes_inputs = False  # there is no record, and comparing the encoded bytes is quicker

    def __init__(
        self, scene: Scene, source: ImageSource, options: VmdOptions, report: Report
    ) -> None:
        super().__init__(scene.images, source)
        self.encoded: list[EncodedTexture] = []
        self._by_data: dict[bytes, EncodedTexture] = {}
        self._options = options
        self._report = report

    def encode(
        self, plan: TexturePlan, texture: Texture, *, is_panorama: bool = False
    ) -> Steps[EncodedTexture | None]:
        """Encodes a texture unless it exists. Returns None if its image cannot be decoded."""
        image = self.images[texture.image]
        chosen = str(dict(image.settings).get(FORMAT_KEY, self._options.texture_format)).lower()
        if chosen not in TEXTURE_FORMATS:
            raise Error(
                "BAD_INPUT",
                f"The image {quoted(image.blender_name)}: {FORMAT_KEY} is {quoted(chosen)}; "
                f"make it one of {', '.join(TEXTURE_FORMATS)}",
            )
        wraps = [_WRAPS.get(wrap, "clamp") for wrap in texture.wrap.split()]
        settings = _Settings(chosen, (wraps[0], wraps[-1]), plan.filtering, is_panorama)
        return (yield from self.get(TextureRequest(plan, image.name, settings)))

    def encode_texels(self, rgba: U8, name: str) -> Steps[EncodedTexture]:
        """Encodes a few texels exactly, to be drawn sharp and clamped at any distance."""
        sharp = Filtering("data", closest=True)
        bti = yield from encode_bti(
            rgba, sharp, self._report, name, format="ia8", wrap="clamp", mipmaps=False
        )
        return self._stored(name, bti)

    def _write(self, request: TextureRequest, rgba: U8, inputs: str) -> Steps[EncodedTexture]:
        options, name = self._options, self.label(request)
        chosen, wrap, filtering, is_panorama = cast(_Settings, request.settings)
        rgba = mirror_ball(rgba, filtering) if is_panorama else rgba
        height, width, _ = rgba.shape
        while max(width, height) > options.max_texture_size:
            width, height = max(width // 2, 1), max(height // 2, 1)
        if (height, width) != rgba.shape[:2]:
            self._report.warn(
                "TEXTURE_RESIZED",
                f"The image {quoted(name)} was reduced from {rgba.shape[1]} x {rgba.shape[0]} to "
                f"{width} x {height}, as the largest side is {options.max_texture_size}",
            )
            rgba = resize(rgba, width, height, filtering)
        bti = yield from encode_bti(
            rgba,
            filtering,
            self._report,
            name,
            format=chosen,
            wrap=wrap,
            mipmaps=options.mipmaps,
            max_levels=options.mip_levels,
            palette_format=options.palette_format,
            max_colors=_MAX_COLORS,
            largest_side=options.max_texture_size,
        )
        return self._stored(request.name, bti)

    def _stored(self, name: str, bti: Bti) -> EncodedTexture:
        if bti.data not in self._by_data:
            self._by_data[bti.data] = EncodedTexture(len(self.encoded), name, bti)
            self.encoded.append(self._by_data[bti.data])
        return self._by_data[bti.data]
