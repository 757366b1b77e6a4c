"""Chooses the size, format and palette of a BTI file, and encodes it."""

import math
from contextlib import closing
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core import parallel
from ....core.arrays import U8
from ....core.report import Progress, Report, Steps, quoted
from ....images.filtering import Filtering, mip_levels, resize
from .bti import ALPHA_NAMES, Wrap

_GREY = ("i4", "i8", "ia4", "ia8")
_OPAQUE = ("i4", "i8", "rgb565")
_INDEXED = ("c4", "c8", "c14x2")
_SMALL = ("i4", "c4", "i8", "ia4", "c8")  # up to 8 bits a texel, smallest first

_CHUNK_TEXELS = 1 << 15  # some milliseconds of CMPR


class Bti(NamedTuple):
    data: bytes  # the whole file
    format: str
    width: int
    height: int
    alpha: str  # of the source, as far as the format keeps it


def encode_bti(
    rgba: U8,
    filtering: Filtering,
    report: Report,
    name: str,
    *,
    format: str = "auto",
    palette_format: str = "auto",
    wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
    mipmaps: bool = True,
    max_levels: int | None = None,
    max_colors: int = _native.GX_LARGEST_PALETTE,
    largest_side: int = _native.GX_LARGEST_SIDE,
) -> Steps[Bti]:
    """Encodes an image and its mip maps as a BTI file. Warnings call the image `name`.

    `wrap` is one mode, or those of s and t.
    """
    wrap_s, wrap_t = (wrap, wrap) if isinstance(wrap, str) else wrap
    mipmaps = mipmaps and max_levels != 1
    original, source = rgba, _survey(rgba, filtering)
    source_alpha = ALPHA_NAMES[source.alpha]
    if _stored_as(format, palette_format) in _OPAQUE and source_alpha != "opaque":
        rgba = rgba | np.array([0, 0, 0, 255], np.uint8)  # or filtering would go by lost alpha
    needs_powers = wrap_s != "clamp" or mipmaps, wrap_t != "clamp" or mipmaps
    rgba = _with_legal_size(rgba, filtering, report, name, needs_powers, largest_side)
    height, width, _ = rgba.shape
    resized = source if rgba is original else _survey(rgba, filtering)
    if format == "auto":
        format = _automatic_format(rgba, resized, source_alpha, filtering)
    alpha = _kept_alpha(source_alpha, _stored_as(format, palette_format))
    _warn_of_losses(source, _stored_as(format, palette_format), filtering, report, name)
    entries = _native.GX_FORMATS.get(palette_format, resized.palette_format)

    levels = list(islice(mip_levels(rgba, filtering), max_levels if mipmaps else 1))
    number, palette, indices = _native.GX_FORMATS[format], b"", None
    if format in _INDEXED:
        yield Progress(0.0, f"Choosing a palette for {quoted(name)}")
        texels = np.concatenate([level.reshape(-1, 4) for level in levels])
        palette, indices = _native.gx_palette_fit(
            texels, width * height, number, entries, max_colors
        )
    header = _native.bti_header(
        number,
        (width, height),
        len(levels),
        _native.GX_ALPHAS[alpha],
        (_native.GX_WRAPS[wrap_s], _native.GX_WRAPS[wrap_t]),
        filtering.closest,
        entries,
        palette,
    )
    cutoff = 0.5 if filtering.cutoff is None else min(max(filtering.cutoff, 0), 2)
    settings = number, math.ceil(cutoff * 255), entries, indices
    rows = _CHUNK_TEXELS // width // _native.GX_TALLEST_TILE * _native.GX_TALLEST_TILE
    strips = [level[top : top + rows] for level in levels for top in range(0, len(level), rows)]
    calls = (partial(_native.gx_encode, strip, *settings) for strip in strips)
    image = []
    with closing(parallel.in_order(calls, is_small=len(levels[0]) <= rows)) as chunks:
        for chunk in chunks:
            image.append(chunk.data)
            yield Progress(len(image) / len(strips), f"Encoding {quoted(name)}")
    return Bti(b"".join([header, *image, palette]), format, width, height, alpha)


def _stored_as(format: str, palette_format: str) -> str:
    """Returns the format that limits the colours: the palette's, if one was chosen and is used."""
    return palette_format if format in _INDEXED and palette_format != "auto" else format


def _survey(rgba: U8, filtering: Filtering) -> "_native.ImageSurvey":
    return _native.gx_survey(rgba, filtering.usage == "color")


def _with_legal_size(
    rgba: U8,
    filtering: Filtering,
    report: Report,
    name: str,
    needs_powers: tuple[bool, bool],
    largest: int,
) -> U8:
    def legal(side: int, needs_power: bool) -> int:
        if not needs_power:
            return min(side, largest)
        # Pixel art only grows, so that it loses no texel.
        power: int = (math.ceil if filtering.closest else round)(math.log2(side))
        return 1 << min(power, largest.bit_length() - 1)

    old_height, old_width, _ = rgba.shape
    width, height = map(legal, (old_width, old_height), needs_powers)
    if (width, height) != (old_width, old_height):
        rule = (
            f"a GameCube texture has at most {_native.GX_LARGEST_SIDE} texels a side"
            if max(old_width, old_height) > _native.GX_LARGEST_SIDE
            else "the GameCube needs powers of two to repeat, mirror or use mip maps"
        )
        report.warn(
            "TEXTURE_RESIZED",
            f"The image {quoted(name)} was resampled from {old_width} x {old_height} to "
            f"{width} x {height}, because {rule}",
        )
    return resize(rgba, width, height, filtering)


def _automatic_format(
    rgba: U8, survey: "_native.ImageSurvey", alpha: str, filtering: Filtering
) -> str:
    for format in _SMALL:
        if survey.exact_formats >> _native.GX_FORMATS[format] & 1:
            return format
    if filtering.closest:  # A palette only rounds the colours of pixel art; CMPR smears them.
        colors = _native.gx_count_colors(rgba, filtering.usage == "color")
        if colors <= 256:
            return "c4" if colors <= 16 else "c8"
    if alpha != "blended" or filtering.cutoff is not None:
        return "cmpr"
    return "ia8" if survey.is_grey else "rgb5a3"


def _kept_alpha(alpha: str, format: str) -> str:
    if format in _OPAQUE:
        return "opaque"
    return "cutout" if format == "cmpr" and alpha == "blended" else alpha


def _warn_of_losses(
    source: "_native.ImageSurvey", format: str, filtering: Filtering, report: Report, name: str
) -> None:
    start = f"The image {quoted(name)} has"
    if format in _GREY and not source.is_grey:
        report.warn(
            "TEXTURE_COLOR_DROPPED",
            f"{start} colour, and {format.upper()} holds only grey; use CMPR or RGB5A3 to keep it",
        )
    alpha = ALPHA_NAMES[source.alpha]
    kept = _kept_alpha(alpha, format)
    if kept != alpha and (kept == "opaque" or filtering.cutoff is None):
        holds = "none" if kept == "opaque" else "only on or off"
        report.warn(
            "TEXTURE_ALPHA_DROPPED",
            f"{start} alpha, and {format.upper()} holds {holds}; use RGB5A3 or RGBA8 to keep it",
        )
