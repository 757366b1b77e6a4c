"""The files that a model names, and the pictures in them."""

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
_LONGEST_SIDE = 4096


class Sheet(NamedTuple):
    """A texture as faces use it."""

    name: str
    png: bytes | None
    uv_size: tuple[float, float]  # of the whole picture, with all its frames
    double_sided: bool = False
    has_alpha: bool = True


def find_inside(folder: Path, names: Iterable[str]) -> Path | None:
    """The first that is a regular file within the folder, once links are followed."""
    root = folder.resolve()
    for name in names:
        # By spelling first: on Windows, merely resolving a network path contacts its server.
        path = Path(os.path.normpath(root / name.replace("\\", "/")))
        try:
            if path.is_relative_to(root) and path.resolve().is_relative_to(root):
                dependencies.note("input", path)
                if path.is_file():
                    return path
        except (OSError, ValueError, RuntimeError):  # too long, a null, a loop of links
            continue
    return None


def read_picture(path: Path | None) -> bytes | None:
    try:
        return read_whole(path, limits.ITEM) if path else None
    except Error as error:
        if error.code == "TOO_LARGE":
            raise
        return None


def decode_picture(png: bytes | None, name: str, model: Path, report: Report) -> U8 | None:
    """None, with a warning, if it is missing or broken."""
    start = f"{quoted(model.name)}: the texture {quoted(name)}"
    if png is None:
        report.warn(
            "MISSING_TEXTURE",
            f"{start} was not found in the model's folder or assets tree, and has a placeholder; "
            "put it there",
        )
        return None
    try:
        if max(read_png_size(png, name)) <= _LONGEST_SIDE:
            return decode_png(png, name)
    except Error:
        report.warn(
            "BAD_PIXELS", f"{start} is not a sound PNG, and has a placeholder; save it again"
        )
        return None
    raise Error(
        "TOO_LARGE",
        f"{quoted(model)}: a texture may have at most {_LONGEST_SIDE} pixels a side; scale it down",
    )
