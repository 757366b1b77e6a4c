"""The options of a texture conversion."""

from dataclasses import dataclass
from typing import cast

from ...core.options import option, validate
from ...images.bc7 import QUALITIES
from ...images.filtering import Filtering, Usage
from ..gamecube.api import PALETTE_FORMATS, TEXTURE_FORMATS

DDS_FORMATS = {"bc7": ("BC7", "Compressed color and alpha, 8 bits a texel")}
PNG_FORMATS = {"rgba8": TEXTURE_FORMATS["rgba8"]}
_FORMATS = DDS_FORMATS | TEXTURE_FORMATS
_WRAPS = {
    "repeat": ("Repeat", "The image again"),
    "clamp": ("Clamp", "Its edge"),
    "mirror": ("Mirror", "Its mirror image"),
}


@dataclass(frozen=True, kw_only=True)
class TextureOptions:
    format: str | None = option(
        None, "Format", "How texels are stored; by default the output decides", choices=_FORMATS
    )
    quality: str = option(
        "fast", "Quality", "For DDS: how long to search for the best BC7 blocks", choices=QUALITIES
    )
    usage: str = option(
        "color",
        "Usage",
        "What the channels mean, which decides filtering and colour space",
        choices={
            "color": ("Color", "sRGB color and alpha"),
            "normal": ("Normal Map", "Directions, which stay of length 1"),
            "data": ("Data", "Numbers, filtered as they are"),
        },
    )
    mipmaps: bool | None = option(
        None, "Mip Maps", "Write every level down to 1 x 1; on, unless a BTI or TPL input has fewer"
    )
    alpha_cutoff: float | None = option(
        None,
        "Alpha Cutoff",
        "For a cut-out: keep the share of texels with at least this alpha in every level",
        min=0,
        max=1,
        suggestion=0.5,
    )
    nearest: bool | None = option(None, "Nearest", "Resize without blending texels, for pixel art")
    wrap: str | None = option(
        None,
        "Wrap",
        "For BTI and TPL: what lies outside the image; by default as in the input, or repeat",
        choices=_WRAPS,
    )
    wrap_s: str | None = option(None, "Wrap S", "The wrap to the left and right", choices=_WRAPS)
    wrap_t: str | None = option(None, "Wrap T", "The wrap above and below", choices=_WRAPS)
    mip_levels: int | None = option(
        None, "Mip Levels", "For BTI and TPL: the most levels to write, with the largest", min=1
    )
    palette_format: str | None = option(
        None,
        "Palette",
        "For C4, C8 and C14X2: the format of the palette's colors",
        choices=PALETTE_FORMATS,
    )
    image: int | None = option(None, "Image", "Which image of a TPL file to read, from 0", min=0)

    def __post_init__(self) -> None:
        validate(self)

    @property
    def filtering(self) -> Filtering:
        return Filtering(cast("Usage", self.usage), bool(self.nearest), self.alpha_cutoff)
