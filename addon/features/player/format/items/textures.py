"""Finds and decodes the textures that a model names."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .....core import limits
from .....core.arrays import U8
from .....core.files import decode_text, read_whole
from .....core.json_text import member, parse_json
from .....core.report import Error, Report, quoted
from .....images import mcmeta as mcmetas
from .....images.png import decode_png, encode_png, read_png_size
from .....snapshot import Flipbook
from ..find_inside import find_inside
from .frames import with_fades

MAX_TEXTURES = 64
_EMISSIVE_HOLES_UP_TO = 2  # of 255
_MAX_TEXELS = 4096 * 4096
_MAX_SIDE = 65_536  # a flipbook is a long strip


class ItemTexture(NamedTuple):
    """A texture as faces use it."""

    name: str
    png: bytes | None
    uv_size: tuple[float, float]  # of one frame
    double_sided: bool = False
    has_alpha: bool = True
    flipbook: Flipbook | None = None
    glow: bytes | None = None  # a PNG of the light that it emits
    additive: bool = False

    def __hash__(self) -> int:
        return hash((self.name, self.png))  # without the frames, since every face asks


class Sheet(NamedTuple):
    """A decoded picture, from `load_sheet`. One that is missing or broken has only a name."""

    name: str
    png: bytes | None = None
    rgba: U8 | None = None
    flipbook: Flipbook | None = None

    def texture(
        self, uv_size: tuple[float, float] = (16, 16), *, double_sided: bool = False
    ) -> ItemTexture:
        """Returns it as a texture for the faces of cubes."""
        has_alpha = self.rgba is not None and bool(self.rgba[..., 3].min() < 255)
        return ItemTexture(self.name, self.png, uv_size, double_sided, has_alpha, self.flipbook)


def load_sheet(
    name: str, png: bytes | None, mcmeta: bytes | None, model: Path, report: Report
) -> Sheet:
    """Decodes a texture and its .png.mcmeta, with a warning for what is missing or broken.

    Warnings give `name` in full. The sheet keeps what follows its last colon or slash.
    """
    short_name = name.rpartition(":")[2].rpartition("/")[2]
    rgba = decode_texture(png, name, model, report)
    if rgba is None:
        return Sheet(short_name)
    height, width, _ = rgba.shape
    if mcmeta is None:
        return Sheet(short_name, png, rgba)
    path = Path(f"{short_name}.png.mcmeta")
    try:
        text = decode_text(mcmeta)
        flipbook = mcmetas.parse_flipbook(text, path, width, height)
    except Error as error:
        report.warn("BAD_MCMETA", f"A texture does not play, because {error.message}")
        is_column = height > width and height % width == 0
        flipbook = Flipbook(1, height // width, ((0, 1),)) if is_column else None
        return Sheet(short_name, png, rgba, flipbook)
    if flipbook and _interpolates(text, path) and (faded := with_fades(rgba, flipbook)):
        return Sheet(short_name, encode_png(faded[0]).tobytes(), *faded)
    return Sheet(short_name, png, rgba, flipbook)


def _interpolates(mcmeta: str, path: Path) -> bool:
    """Tells whether a .mcmeta, known to hold an animation, asks its frames to fade."""
    content = parse_json(mcmeta, path, limits.MCMETA, "BAD_JSON")
    return member(member(content, "animation"), "interpolate") is True


def glowing(texture: ItemTexture, rgba: U8) -> ItemTexture:
    """Reads a texture as emissive: alpha is the share of its colour that needs light to be seen.

    The rest glows. Only texels with next to no alpha are holes.
    """
    alpha = rgba[..., 3]
    is_there = alpha > _EMISSIVE_HOLES_UP_TO
    levels = np.arange(256)
    # By share and level. The shares add up in linear light.
    dimmed = np.outer((levels / 255) ** (1 / 2.2), levels).round().astype(np.uint8)
    lit, glow = (
        encode_png(np.dstack([dimmed[share[..., None], rgba[..., :3]], is_there * np.uint8(255)]))
        for share in (alpha, (255 - alpha) * is_there)
    )
    return texture._replace(png=lit.tobytes(), glow=glow.tobytes(), has_alpha=not is_there.all())


def read_mcmeta(texture: Path | None) -> bytes | None:
    """Reads the .mcmeta beside a texture's file, if there is one."""
    path = texture and find_inside(texture.parent, [f"{texture.name}.mcmeta"])
    return read_whole(path, limits.MCMETA) if path else None


def read_texture(path: Path | None) -> bytes | None:
    try:
        return read_whole(path, limits.ITEM) if path else None
    except Error as error:
        if error.code == "TOO_LARGE":
            raise
        return None


def decode_texture(png: bytes | None, name: str, model: Path, report: Report) -> U8 | None:
    """Decodes a texture. Warns and returns None if it is missing or broken."""
    start = f"{quoted(model.name)}: the texture {quoted(name)}"
    if png is None:
        report.warn(
            "MISSING_TEXTURE",
            f"{start} was not found in the model's folder or assets tree, and has a placeholder; "
            "put it there",
        )
        return None
    try:
        width, height = read_png_size(png, name)
        if max(width, height) <= _MAX_SIDE and width * height <= _MAX_TEXELS:
            return decode_png(png, name)
    except Error:
        report.warn(
            "BAD_PIXELS", f"{start} is not a sound PNG, and has a placeholder; save it again"
        )
        return None
    raise Error(
        "TOO_LARGE",
        f"{quoted(model)}: a texture may have at most {_MAX_TEXELS:,} pixels, and {_MAX_SIDE:,} "
        "on a side; scale it down",
    )
