"""Converts one image file into another."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ...core import limits
from ...core.files import read_bytes, read_whole
from ...core.options import make_options
from ...core.output import Output, as_buffer
from ...core.report import Error, Report, Steps, drain, quoted
from ...feature import AnyPath, NeedsBlender, absolute_path
from .file_kinds import FILE_KINDS, FileKind, Source
from .options import TextureOptions

if TYPE_CHECKING:
    from . import blender
else:
    blender = NeedsBlender(".blender", __package__)


def convert_texture(source: AnyPath, path: AnyPath, **options: object) -> Report:
    """Writes the image `source` as the kind of file that the suffix of `path` names.

    Needs Blender only to read other kinds than those it writes, such as JPEG or a DXT1 DDS.
    """
    return drain(texture_steps(source, path, options))


def texture_steps(source: AnyPath, path: AnyPath, values: Mapping[str, object]) -> Steps[Report]:
    options = make_options(TextureOptions, values)
    source, path = absolute_path(source), absolute_path(path)
    kind = _output_kind(path, options.format)
    format = options.format or next(iter(kind.formats))
    report = Report()
    image = _read(source, options, report)
    height, width, _ = image.rgba.shape
    report.stats.update(format=format, source_width=width, source_height=height)
    with Output([source]) as output, output.open(path) as file:
        data = yield from kind.encode(image, options, report, source.name)
        report.stats["bytes"] = file.write(as_buffer(data))
    report.files = output.files
    return report


def _output_kind(path: Path, format: str | None) -> FileKind:
    kind = FILE_KINDS.get(path.suffix.lower())
    if kind is None:
        raise Error(
            "BAD_OPTION",
            f"{quoted(path)} does not say what to write; end it in one of {', '.join(FILE_KINDS)}",
        )
    if format and format not in kind.formats:
        raise Error(
            "BAD_OPTION",
            f"A {path.suffix} file cannot hold the format {format}; use {', '.join(kind.formats)}",
        )
    return kind


def _read(source: Path, options: TextureOptions, report: Report) -> Source:
    if kind := FILE_KINDS.get(source.suffix.lower()):
        data = read_whole(source, limits.IMAGE)
        if not kind.needs_blender(data, str(source)):
            return kind.decode(data, str(source), options)
    else:
        read_bytes(source, 1)  # for a better message than Blender's, and without waiting for it
    return Source(blender.read_image_file(source, report, is_color=options.usage == "color"))
