"""The kinds of image file that Meshport reads and writes by itself, by suffix."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...arrays import U8
from ...output import Bytes
from ...report import Progress, Report, Steps
from .dds import decode_dds, encode_dds
from .png import decode_png, encode_png

if TYPE_CHECKING:
    from .options import TextureOptions


@dataclass(frozen=True, kw_only=True)
class FileKind:
    formats: Mapping[str, str]  # value -> label; the first is the default
    decode: Callable[[bytes, str], U8]  # (file, name)
    encode: Callable[[U8, "TextureOptions", Report, str], Steps[Bytes]]


def _to_dds(rgba: U8, options: "TextureOptions", report: Report, name: str) -> Steps[Bytes]:
    return encode_dds(rgba, options.filtering, report, name, mipmaps=options.mipmaps)


def _to_png(rgba: U8, options: "TextureOptions", report: Report, name: str) -> Steps[Bytes]:
    yield Progress(0.0, "Writing the PNG")
    return encode_png(rgba)


FILE_KINDS = {
    ".dds": FileKind(formats={"bc7": "BC7"}, decode=decode_dds, encode=_to_dds),
    ".png": FileKind(formats={"rgba8": "RGBA8"}, decode=decode_png, encode=_to_png),
}
