"""Reads and writes TPL files, the textures of libogc. Each image in one converts to a BTI file."""

from pathlib import Path

from .... import _native
from ....core import limits
from ....core.files import read_whole
from ....core.report import Error, Inspection, Report, quoted
from .bti import describe, reading


def tpl_from_bti(bti: bytes) -> bytes:
    return _native.tpl_from_bti(bti)


def bti_from_tpl(data: bytes, name: object, index: int | None) -> bytes:
    """Returns one image as a BTI file. A file with several images needs the `index`."""
    with reading(name, "TPL"):
        count = len(_native.tpl_read(data))
        if (count > 1) if index is None else (index >= count):
            images = f"{count} images" if count > 1 else "one image"
            raise Error(
                "BAD_OPTION",
                f"{quoted(name)} holds {images}; give the option image, from 0 to {count - 1}",
            )
        return _native.tpl_to_bti(data, index or 0)


def inspect_tpl(path: Path) -> Inspection:
    data = read_whole(path, limits.IMAGE)
    report, lines, images = Report(files=[path]), [], []
    with reading(path, "TPL"):
        headers = _native.tpl_read(data)
    for index, header in enumerate(headers):
        stats, summary = describe(header, f"Image {index} of {quoted(path)}", report)
        images.append(stats)
        lines.append(f"Image {index}: {'. '.join(summary)}")
    report.stats.update(images=images, bytes=len(data))
    return Inspection(report, [*lines, f"{len(data):,} bytes"])
