"""The textures of a model: one for each distinct image, recipe and wrap."""

from typing import NamedTuple

from ....core.report import Error, Progress, Report, Steps, quoted
from ....images.filtering import resize
from ....images.plan import TexturePlan, make_texture
from ....snapshot import ImageSource, Scene, Texture
from ..options import FORMAT_KEY, VmdOptions
from .bti import TEXTURE_FORMATS, Wrap
from .bti_encoding import Bti, encode_bti

_MAX_COLORS = 1024  # libogc sets up no room for a larger palette
_WRAPS: dict[str, Wrap] = {"REPEAT": "repeat", "MIRROR": "mirror"}


class EncodedTexture(NamedTuple):
    number: int
    name: str
    bti: Bti


class Textures:
    def __init__(
        self, scene: Scene, source: ImageSource, options: VmdOptions, report: Report
    ) -> None:
        self.encoded: list[EncodedTexture] = []
        self._images = scene.images
        self._source = source
        self._options = options
        self._report = report
        self._by_plan: dict[tuple[TexturePlan, Wrap], EncodedTexture | None] = {}

    def get(self, plan: TexturePlan, texture: Texture) -> Steps[EncodedTexture | None]:
        """Encodes a texture, once for each plan. Returns None if its image cannot be decoded."""
        key = plan, _WRAPS.get(texture.wrap, "clamp")
        if key not in self._by_plan:
            self._by_plan[key] = yield from self._encode(*key, texture.image)
        return self._by_plan[key]

    def _encode(self, plan: TexturePlan, wrap: Wrap, index: int) -> Steps[EncodedTexture | None]:
        options, image = self._options, self._images[index]
        name = image.blender_name or image.name
        chosen = str(dict(image.settings).get(FORMAT_KEY, options.texture_format)).lower()
        if chosen not in TEXTURE_FORMATS:
            raise Error(
                "BAD_INPUT",
                f"The image {quoted(name)}: {FORMAT_KEY} is {quoted(chosen)}; "
                f"make it one of {', '.join(TEXTURE_FORMATS)}",
            )
        yield Progress(0.0, f"Reading {quoted(name)}")
        rgba = make_texture(plan, self._source)
        if rgba is None:
            return None
        height, width, _ = rgba.shape
        while max(width, height) > options.max_texture_size:
            width, height = max(width // 2, 1), max(height // 2, 1)
        if (height, width) != rgba.shape[:2]:
            self._report.warn(
                "TEXTURE_RESIZED",
                f"The image {quoted(name)} was reduced from {rgba.shape[1]} x {rgba.shape[0]} to "
                f"{width} x {height}, as the largest side is {options.max_texture_size}",
            )
            rgba = resize(rgba, width, height, plan.filtering)
        bti = yield from encode_bti(
            rgba,
            plan.filtering,
            self._report,
            name,
            format=chosen,
            wrap=wrap,
            mipmaps=options.mipmaps,
            max_colors=_MAX_COLORS,
            largest_side=options.max_texture_size,
        )
        known = next((other for other in self.encoded if other.bti.data == bti.data), None)
        if known is None:
            self.encoded.append(EncodedTexture(len(self.encoded), image.name, bti))
        return known or self.encoded[-1]
