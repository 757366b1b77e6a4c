"""Has Blender decode the image files that Meshport cannot."""

from pathlib import Path

import bpy

from ...blender.capture.images import read_pixels
from ...core.arrays import U8
from ...core.report import Error, Report, quoted
from ...images.recipes import to_rgba8
from ...snapshot import Pixels

_SLACK = 0.5 / 255  # what rounding would have taken anyway


def read_image_file(path: Path, report: Report, *, is_color: bool) -> U8:
    """Reads an image as (height, width, 4) bytes, top row first. Only colour becomes sRGB."""
    pixels = _decode(path, is_color)
    if pixels is None:
        raise Error(
            "BAD_INPUT",
            f"Blender {bpy.app.version_string} cannot decode {quoted(path)}; "
            "it is damaged, no image, or in a format that Blender lacks, so save it again as PNG",
        )
    if not (pixels.texels.min() >= -_SLACK and pixels.texels.max() <= 1 + _SLACK):
        report.warn(
            "TEXTURE_CLAMPED",
            f"The image {quoted(path.name)} has values outside 0 to 1, which were clamped",
        )
    return to_rgba8(pixels, srgb=is_color)


def _decode(path: Path, is_color: bool) -> Pixels | None:
    try:
        image = bpy.data.images.load(str(path), check_existing=False)
    except RuntimeError:
        return None
    try:
        if not is_color:
            image.colorspace_settings.is_data = True
        return read_pixels(image)
    finally:
        bpy.data.images.remove(image)
