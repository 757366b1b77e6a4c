"""Finds and decodes the textures that a model names."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .....core import dependencies, limits
from .....core.arrays import U8
from .....core.files import read_whole
from .....core.report import Error, Report, quoted
from .....images.png import decode_png, read_png_size

MAX_TEXTURES = 64
_MAX_SIDE = 4096


class ItemTexture(NamedTuple):
    """A texture as faces use it."""

    name: str
    png: bytes | None
    uv_size: tuple[float, float]  # of the whole picture, with all its frames
    double_sided: bool = False
    has_alpha: bool = True


def find_inside(folder: Path, names: Iterable[str]) -> Path | None:
    """Returns the first name that is a regular file inside the folder, after following links."""
    root = folder.resolve()
    for name in names:
        # Check the text first: on Windows, merely resolving a network path contacts its server.
        path = Path(os.path.normpath(root / name.replace("\\", "/")))
        try:
            if path.is_relative_to(root) and path.resolve().is_relative_to(root):
                dependencies.note("input", path)
                if path.is_file():
                    return path
        except (OSError, ValueError, RuntimeError):  # too long, a null, a loop of links
            continue
    return None


def read_texture(path: Path | None) -> bytes | None:
    try:
        return read_whole(path, limits.ITEM) if path else None
    except Error as error:
        if error.code == "TOO_LARGE":
            raise
        return None


def decode_texture(png: bytes | None, name: str, model: Path, report: Report) -> U8 | None:
    """Decodes a texture. Warns and returns None if it is missing or broken."""
    start = f"{quoted(model.name)}: the texture {quoted(name)}"
    if png is None:
        report.warn(
            "MISSING_TEXTURE",
            f"{start} was not found in the model's folder or assets tree, and has a placeholder; "
            "put it there",
        )
        return None
    try:
        if max(read_png_size(png, name)) <= _MAX_SIDE:
            return decode_png(png, name)
    except Error:
        report.warn(
            "BAD_PIXELS", f"{start} is not a sound PNG, and has a placeholder; save it again"
        )
        return None
    raise Error(
        "TOO_LARGE",
        f"{quoted(model)}: a texture may have at most {_MAX_SIDE} pixels a side; scale it down",
    )
