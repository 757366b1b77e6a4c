"""Converts an image to BTI. One that was a GameCube texture keeps all that is not changed."""

from dataclasses import replace
from typing import NamedTuple, cast

from .... import _native
from ....core.arrays import U8
from ....core.report import Report, Steps
from ....images.filtering import Filtering
from .bti import FORMAT_NAMES, WRAP_NAMES, Wrap
from .bti_encoding import encode_bti


class BtiChoices(NamedTuple):
    """What the user asked for. None leaves a setting to the source, or else to its default."""

    format: str | None
    palette_format: str | None
    wrap_s: str | None
    wrap_t: str | None
    mipmaps: bool | None
    levels: int | None
    nearest: bool | None


def convert_to_bti(
    rgba: U8,
    source: bytes | None,
    choices: BtiChoices,
    filtering: Filtering,
    report: Report,
    name: str,
) -> Steps[bytes]:
    """Returns the BTI file. `source` is the BTI file that `rgba` was decoded from, if any."""
    nearest = choices.nearest
    if source:
        old = _native.bti_read(source)
        choices = _completed(choices, old)
        filtering = replace(filtering, closest=old.is_nearest if nearest is None else nearest)
    wraps = cast("tuple[Wrap, Wrap]", (choices.wrap_s or "repeat", choices.wrap_t or "repeat"))
    wrap_numbers = _native.GX_WRAPS[wraps[0]], _native.GX_WRAPS[wraps[1]]
    levels = 1 if choices.mipmaps is False else choices.levels
    if source and levels and _keeps_texels(old, choices, levels, filtering):
        data = _native.bti_rewrite(source, source, wrap_numbers, levels, nearest)
        if not _native.bti_read(data).broken_rules:  # or else its size must change
            report.stats["format"] = choices.format
            return data
    bti = yield from encode_bti(
        rgba,
        filtering,
        report,
        name,
        format=choices.format or "auto",
        palette_format=choices.palette_format or "auto",
        wrap=wraps,
        max_levels=levels,
    )
    report.stats["format"] = bti.format
    if not source:
        return bti.data
    levels = _native.bti_read(bti.data).levels
    return _native.bti_rewrite(bti.data, source, wrap_numbers, levels, nearest)


def _completed(choices: BtiChoices, old: "_native.BtiHeader") -> BtiChoices:
    old_palette = FORMAT_NAMES[old.palette_format] if old.palette_count else None
    return choices._replace(
        format=choices.format or FORMAT_NAMES[old.format],
        palette_format=choices.palette_format or old_palette,
        wrap_s=choices.wrap_s or WRAP_NAMES[old.wraps[0]],
        wrap_t=choices.wrap_t or WRAP_NAMES[old.wraps[1]],
        levels=choices.levels or (None if choices.mipmaps else old.levels),
    )


def _keeps_texels(
    old: "_native.BtiHeader", choices: BtiChoices, levels: int, filtering: Filtering
) -> bool:
    return (
        choices.format == FORMAT_NAMES[old.format]
        and (not old.palette_count or choices.palette_format == FORMAT_NAMES[old.palette_format])
        and levels <= old.levels
        and filtering.cutoff is None
    )
