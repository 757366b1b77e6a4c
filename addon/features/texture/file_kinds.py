"""The kinds of image file that Meshport reads and writes by itself, by suffix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ...core.arrays import U8
from ...core.options import Choices
from ...core.output import Bytes
from ...core.report import Progress, Report, Steps
from ...images.dds import decode_dds, encode_dds, is_other_format
from ...images.png import decode_png, encode_png
from ..gamecube.api import (
    TEXTURE_FORMATS,
    BtiChoices,
    bti_from_tpl,
    convert_to_bti,
    decode_bti,
    tpl_from_bti,
)
from .options import DDS_FORMATS, PNG_FORMATS, TextureOptions


class Source(NamedTuple):
    """The image that was read."""

    rgba: U8
    bti: bytes | None = None  # a GameCube texture as a BTI file, which has its settings


@dataclass(frozen=True, kw_only=True)
class FileKind:
    formats: Choices  # the first is the default
    decode: Callable[[bytes, str, TextureOptions], Source]  # (file, name, options)
    encode: Callable[[Source, TextureOptions, Report, str], Steps[Bytes]]
    # Whether the file is of a sort that `decode` does not know, but Blender may.
    needs_blender: Callable[[bytes, str], bool] = lambda file, name: False


def _from_bti(file: bytes, name: str, options: TextureOptions) -> Source:
    return Source(decode_bti(file, name), file)


def _from_tpl(file: bytes, name: str, options: TextureOptions) -> Source:
    return _from_bti(bti_from_tpl(file, name, options.image), name, options)


def _to_dds(source: Source, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    mipmaps = options.mipmaps is not False
    return encode_dds(
        source.rgba, options.filtering, report, name, mipmaps=mipmaps, quality=options.quality
    )


def _to_bti(source: Source, options: TextureOptions, report: Report, name: str) -> Steps[bytes]:
    choices = BtiChoices(
        format=options.format,
        palette_format=options.palette_format,
        wrap_s=options.wrap_s or options.wrap,
        wrap_t=options.wrap_t or options.wrap,
        mipmaps=options.mipmaps,
        levels=options.mip_levels,
        nearest=options.nearest,
    )
    return convert_to_bti(source.rgba, source.bti, choices, options.filtering, report, name)


def _to_tpl(source: Source, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    return tpl_from_bti((yield from _to_bti(source, options, report, name)))


def _to_png(source: Source, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    yield Progress(0.0, "Writing the PNG")
    return encode_png(source.rgba)


FILE_KINDS = {
    ".dds": FileKind(
        formats=DDS_FORMATS,
        decode=lambda file, name, _: Source(decode_dds(file, name)),
        encode=_to_dds,
        needs_blender=is_other_format,
    ),
    ".bti": FileKind(formats=TEXTURE_FORMATS, decode=_from_bti, encode=_to_bti),
    ".tpl": FileKind(formats=TEXTURE_FORMATS, decode=_from_tpl, encode=_to_tpl),
    ".png": FileKind(
        formats=PNG_FORMATS,
        decode=lambda file, name, _: Source(decode_png(file, name)),
        encode=_to_png,
    ),
}
