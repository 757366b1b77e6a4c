"""The options of a texture conversion."""

from dataclasses import dataclass
from typing import cast

from ...core.options import option, validate
from ...images.filtering import Filtering, Usage
from ..gamecube.api import TEXTURE_FORMATS

DDS_FORMATS = {"bc7": ("BC7", "Compressed color and alpha, 8 bits a texel")}
PNG_FORMATS = {"rgba8": TEXTURE_FORMATS["rgba8"]}
_FORMATS = DDS_FORMATS | TEXTURE_FORMATS


@dataclass(frozen=True, kw_only=True)
class TextureOptions:
    format: str | None = option(
        None, "Format", "How texels are stored; by default the output decides", choices=_FORMATS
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
    mipmaps: bool = option(True, "Mip Maps", "Write every level down to 1 x 1")
    alpha_cutoff: float | None = option(
        None,
        "Alpha Cutoff",
        "For a cut-out: keep the share of texels with at least this alpha in every level",
        min=0,
        max=1,
        suggestion=0.5,
    )
    nearest: bool = option(False, "Nearest", "Resize without blending texels, for pixel art")
    wrap: str = option(
        "repeat",
        "Wrap",
        "For a BTI file: what lies outside the image",
        choices={
            "repeat": ("Repeat", "The image again"),
            "clamp": ("Clamp", "Its edge"),
            "mirror": ("Mirror", "Its mirror image"),
        },
    )

    def __post_init__(self) -> None:
        validate(self)

    @property
    def filtering(self) -> Filtering:
        return Filtering(cast("Usage", self.usage), self.nearest, self.alpha_cutoff)
