"""DDS files of BC7 blocks."""

from collections.abc import Callable
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import _native
from ..core import limits
from ..core.arrays import U8
from ..core.files import read_whole
from ..core.report import Error, Inspection, Progress, Report, Steps, quoted
from .bc7 import bc7_encoder, decode_bc7, encode_strips
from .filtering import Filtering, level_sizes, mip_levels, resize


class Level(NamedTuple):
    width: int
    height: int
    blocks: U8


class Dds(NamedTuple):
    srgb: bool
    levels: list[Level]  # largest first


def encode_dds(
    rgba: U8,
    filtering: Filtering,
    report: Report,
    name: str,
    *,
    mipmaps: bool = True,
    quality: str = "fast",
) -> Steps[bytes]:
    """Encodes an image and its mip maps, and returns the DDS file. Messages call it `name`."""
    sizes = block_levels(rgba, mipmaps=mipmaps)
    try:
        header = _native.dds_header(sizes[0], len(sizes), filtering.usage == "color")
    except _native.Fault as fault:
        code, reason = fault.args
        raise Error(code, f"{quoted(name)} cannot be a DDS file: {reason}; scale it down") from None
    parts = yield from encode_levels(rgba, sizes, filtering, report, name, bc7_encoder(quality))
    return b"".join(part.data for part in (header, *parts))


def block_levels(rgba: U8, *, mipmaps: bool) -> list[tuple[int, int]]:
    """Returns the (width, height) of each level to compress. The first is whole blocks."""
    size = _whole_blocks(rgba.shape[1]), _whole_blocks(rgba.shape[0])
    return level_sizes(*size) if mipmaps else [size]


def encode_levels(
    rgba: U8,
    sizes: list[tuple[int, int]],
    filtering: Filtering,
    report: Report,
    name: str,
    encoder: Callable[[U8], U8],
) -> Steps[list[U8]]:
    """Encodes an image at the sizes of `block_levels`. Returns the blocks, in pieces."""
    (old_height, old_width, _), (width, height) = rgba.shape, sizes[0]
    parts = []
    if (width, height) != (old_width, old_height):
        report.warn(
            "TEXTURE_RESIZED",
            f"The image {quoted(name)} was resampled from {old_width} x {old_height} to "
            f"{width} x {height}, because Direct3D needs BC7 sides that are multiples of 4",
        )
    done, total = 0, sum(_whole_blocks(w) * _whole_blocks(h) for w, h in sizes)
    block_size = len(encoder(np.zeros((1, 1, 4), np.uint8)))
    for level in islice(mip_levels(resize(rgba, width, height, filtering), filtering), len(sizes)):
        with closing(encode_strips(level, encoder)) as chunks:
            for chunk in chunks:
                parts.append(chunk)
                done += 16 * chunk.size // block_size
                yield Progress(done / total, f"Compressing {quoted(name)}")
    return parts


def read_dds(data: bytes, name: object) -> Dds:
    """Checks a DDS file, and returns its levels as views of `data`."""
    try:
        layout = _native.dds_read(data)
    except _native.Fault as fault:
        raise _unreadable(name, fault) from None
    file = np.frombuffer(data, np.uint8)
    spans = zip(
        level_sizes(layout.width, layout.height), pairwise(layout.level_offsets), strict=False
    )
    return Dds(layout.srgb, [Level(*size, file[start:end]) for size, (start, end) in spans])


def is_other_format(data: bytes, name: object) -> bool:
    """Tells whether a DDS file holds another format than BC7, such as DXT1.

    Raises for a file that is cut short, which Blender would pad without a warning.
    """
    try:
        return not _native.dds_is_bc7(data)
    except _native.Fault as fault:
        raise _unreadable(name, fault) from None


def decode_dds(data: bytes, name: object) -> U8:
    """Decodes the largest level to (height, width, 4) bytes."""
    width, height, blocks = read_dds(data, name).levels[0]
    return decode_bc7(blocks, width, height)


def inspect_dds(path: Path) -> Inspection:
    data = read_whole(path, limits.IMAGE)
    try:
        cube = _native.dds_read_cube(data)
    except _native.Fault as fault:
        code, reason = fault.args
        raise Error(code, f"Cannot read {quoted(path)}: {reason}; export it again") from None
    if cube:
        sizes = {"width": cube.side, "height": cube.side, "levels": cube.levels, "faces": 6}
        line = f"BC6H cube map, {cube.side} x {cube.side}, {_level_count(cube.levels)}"
        return Inspection(Report(files=[path], stats={"format": "BC6H", **sizes}), [line])
    srgb, levels = read_dds(data, path)
    width, height, _ = levels[0]
    stats = {"format": "BC7", "srgb": srgb, "width": width, "height": height, "levels": len(levels)}
    report = Report(files=[path], stats=stats)
    if width % 4 or height % 4:
        report.warn(
            "PARTIAL_BLOCKS",
            f"{quoted(path)} is {width} x {height}, and Direct3D may refuse sides that are no "
            "multiples of 4; `meshport texture` resamples it",
        )
    count = _level_count(len(levels))
    return Inspection(report, [f"BC7 {'sRGB' if srgb else 'linear'}, {width} x {height}, {count}"])


def _level_count(count: int) -> str:
    return f"{count} mip levels" if count > 1 else "no mip maps"


def _unreadable(name: object, fault: _native.Fault) -> Error:
    code, reason = fault.args
    return Error(code, f"Cannot read {quoted(name)}: {reason}; export it again as a BC7 DDS file")


def _whole_blocks(side: int) -> int:
    return (side + 3) // 4 * 4
