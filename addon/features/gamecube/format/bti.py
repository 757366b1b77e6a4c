"""Reads BTI files: one GameCube texture each, with its mip levels and palette."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

from .... import _native
from ....core import limits
from ....core.arrays import U8
from ....core.files import read_whole
from ....core.report import Error, Inspection, Report, quoted

Wrap: TypeAlias = Literal["clamp", "repeat", "mirror"]

FORMAT_NAMES = {number: name for name, number in _native.GX_FORMATS.items()}
ALPHA_NAMES = {number: name for name, number in _native.GX_ALPHAS.items()}
WRAP_NAMES = {number: name for name, number in _native.GX_WRAPS.items()}

TEXTURE_FORMATS = {
    "auto": ("Automatic", "Choose a small format that suits the image"),
    "i4": ("I4", "16 grays, 4 bits a texel"),
    "i8": ("I8", "256 grays, 8 bits a texel"),
    "ia4": ("IA4", "16 grays with alpha, 8 bits a texel"),
    "ia8": ("IA8", "256 grays with alpha, 16 bits a texel"),
    "rgb565": ("RGB565", "Color without alpha, 16 bits a texel"),
    "rgb5a3": ("RGB5A3", "Color with coarse alpha, 16 bits a texel"),
    "rgba8": ("RGBA8", "Full color and alpha, 32 bits a texel"),
    "c4": ("C4", "A palette of 16 colors, 4 bits a texel"),
    "c8": ("C8", "A palette of 256 colors, 8 bits a texel"),
    "c14x2": ("C14X2", "A palette of 16,384 colors, 16 bits a texel"),
    "cmpr": ("CMPR", "Compressed color with cut-out alpha, 4 bits a texel"),
}
PALETTE_FORMATS = {
    "auto": ("Automatic", "Choose the one that suits the image"),
    "ia8": ("IA8", "Grays with alpha"),
    "rgb565": ("RGB565", "Colors without alpha"),
    "rgb5a3": ("RGB5A3", "Colors with coarse alpha"),
}


@contextmanager
def reading(name: object, kind: str = "BTI") -> Iterator[None]:
    """Turns a fault in a texture's file into an error that names it."""
    try:
        yield
    except _native.Fault as fault:
        code, reason = fault.args
        raise Error(
            code, f"Cannot read {quoted(name)}: {reason}; export it again as a {kind} file"
        ) from None


def decode_bti(data: bytes, name: object, level: int = 0) -> U8:
    """Decodes one level as the console does. Returns (height, width, 4) bytes."""
    with reading(name):
        return _native.bti_decode(data, level)


def inspect_bti(path: Path) -> Inspection:
    data = read_whole(path, limits.IMAGE)
    with reading(path):
        header = _native.bti_read(data)
    for level in range(header.levels):
        decode_bti(data, path, level)  # finds texels that point past the palette
    report = Report(files=[path])
    stats, lines = describe(header, quoted(path), report)
    sizes = {
        "header": header.header_size,
        "image": header.image_size,
        "palette": header.palette_size,
    }
    sizes["unused"] = max(0, len(data) - sum(sizes.values()))
    report.stats.update(stats, bytes=sizes)
    shares = ", ".join(f"{part} {size:,}" for part, size in sizes.items() if size)
    return Inspection(report, [*lines, f"{len(data):,} bytes: {shares}"])


def describe(
    header: "_native.BtiHeader", name: str, report: Report
) -> tuple[dict[str, object], list[str]]:
    """Returns a texture's settings, as stats and as lines. Warns of the rules that it breaks."""
    format, alpha = FORMAT_NAMES[header.format].upper(), ALPHA_NAMES[header.alpha]
    wraps = [WRAP_NAMES[wrap] for wrap in header.wraps]
    stats: dict[str, object] = {"format": format, "width": header.width, "height": header.height}
    stats.update(levels=header.levels, alpha=alpha, wrap=wraps)
    count = f"{header.levels} mip levels" if header.levels > 1 else "no mip maps"
    lines = [f"{format}, {header.width} x {header.height}, {count}, {alpha}, {' x '.join(wraps)}"]
    if header.palette_count:
        palette_format = FORMAT_NAMES[header.palette_format].upper()
        stats.update(palette_format=palette_format, palette_entries=header.palette_count)
        lines.append(f"Palette: {header.palette_count} entries of {palette_format}")
    for rule in header.broken_rules:
        report.warn("HARDWARE_RULE", f"{name} {rule}; `meshport texture` rewrites it")
    return stats, lines
