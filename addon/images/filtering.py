"""Resizing and mip maps. An image is (height, width, 4) bytes, top row first, straight alpha."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .. import _native
from ..core.arrays import F32, U8

Usage: TypeAlias = Literal["color", "normal", "data"]


@dataclass(frozen=True)
class Filtering:
    usage: Usage = "color"
    closest: bool = False  # resizing never blends; mip levels still do, or they would shimmer
    cutoff: float | None = None  # the alpha, 0 to 1, from which a cut-out's texel is drawn


def resize(rgba: U8, width: int, height: int, filtering: Filtering) -> U8:
    """Resizes an image. Returns `rgba` itself if it has that size already."""
    if rgba.shape[:2] == (height, width):
        return rgba
    if filtering.closest:
        return _native.image_pick_nearest(rgba, (width, height))
    resized, _ = _native.image_resample(
        rgba, (width, height), _native.USAGES[filtering.usage], False
    )
    return _coverage_keeper(rgba, filtering.cutoff)(resized)


def level_sizes(width: int, height: int) -> list[tuple[int, int]]:
    """Returns the (width, height) of every mip level, down to 1 x 1."""
    levels = range(max(width, height).bit_length())
    return [(max(1, width >> level), max(1, height >> level)) for level in levels]


def mip_levels(rgba: U8, filtering: Filtering) -> Iterator[U8]:
    """Yields each mip level. Level 0 differs from `rgba` only in the colour of hidden texels."""
    if filtering.usage == "color" and _native.alpha_coverage(rgba, 1) < 1:
        rgba = _native.alpha_fill_hidden(rgba)
    yield rgba
    height, width, _ = rgba.shape
    keep_coverage = _coverage_keeper(rgba, filtering.cutoff)
    previous: U8 | F32 = rgba
    for size in level_sizes(width, height)[1:]:
        rgba, previous = _native.image_resample(
            previous, size, _native.USAGES[filtering.usage], True
        )
        yield keep_coverage(rgba)


def _coverage_keeper(original: U8, cutoff: float | None) -> Callable[[U8], U8]:
    """Returns a function that scales an image's alpha to the original's coverage at `cutoff`."""
    if cutoff is None or not 0 < cutoff <= 1:  # then alpha decides nothing
        return lambda rgba: rgba
    threshold = math.ceil(cutoff * 255)
    coverage = _native.alpha_coverage(original, threshold)
    return lambda rgba: _native.alpha_with_coverage(rgba, threshold, coverage)
