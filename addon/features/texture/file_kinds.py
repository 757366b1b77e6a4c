"""The kinds of image file that Meshport reads and writes by itself, by suffix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from ...core.arrays import U8
from ...core.options import Choices
from ...core.output import Bytes
from ...core.report import Progress, Report, Steps
from ...images.dds import decode_dds, encode_dds, is_other_format
from ...images.png import decode_png, encode_png
from ..gamecube.api import TEXTURE_FORMATS, Wrap, decode_bti, encode_bti
from .options import DDS_FORMATS, PNG_FORMATS, TextureOptions


@dataclass(frozen=True, kw_only=True)
class FileKind:
    formats: Choices  # the first is the default
    decode: Callable[[bytes, str], U8]  # (file, name)
    encode: Callable[[U8, TextureOptions, Report, str], Steps[Bytes]]
    # Whether the file is of a sort that `decode` does not know, but Blender may.
    needs_blender: Callable[[bytes, str], bool] = lambda file, name: False


def _to_dds(rgba: U8, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    return encode_dds(rgba, options.filtering, report, name, mipmaps=options.mipmaps)


def _to_bti(rgba: U8, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    bti = yield from encode_bti(
        rgba,
        options.filtering,
        report,
        name,
        format=options.format or "auto",
        wrap=cast("Wrap", options.wrap),
        mipmaps=options.mipmaps,
    )
    report.stats["format"] = bti.format
    return bti.data


def _to_png(rgba: U8, options: TextureOptions, report: Report, name: str) -> Steps[Bytes]:
    yield Progress(0.0, "Writing the PNG")
    return encode_png(rgba)


FILE_KINDS = {
    ".dds": FileKind(
        formats=DDS_FORMATS, decode=decode_dds, encode=_to_dds, needs_blender=is_other_format
    ),
    ".bti": FileKind(formats=TEXTURE_FORMATS, decode=decode_bti, encode=_to_bti),
    ".png": FileKind(formats=PNG_FORMATS, decode=decode_png, encode=_to_png),
}
