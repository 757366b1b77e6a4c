"""Paths as users give them inside Blender."""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...core.report import Error, quoted


def absolute(path: str | os.PathLike[str]) -> Path:
    """Makes a path absolute. Blender's // stands for the folder of the open file."""
    text = os.fspath(path)
    if text.startswith("//") and not bpy.data.filepath:
        raise Error("BAD_OPTION", f"{quoted(text)} is relative to the .blend file; save that first")
    return Path(os.path.normpath(Path(bpy.path.abspath(text)).absolute()))


def output_file(path: str | os.PathLike[str], suffix: str) -> Path:
    """Adds the format's suffix where it is missing, as Blender's dialogs do."""
    text = os.fspath(path)
    result = absolute(text)
    # A .scene has a folder of its own name, which must not stop the same command a second time.
    is_folder = result.is_dir() and not Path(f"{result}{suffix}").is_file()
    if not text or text.endswith(("/", os.sep)) or not result.name or is_folder:
        raise Error("CANNOT_WRITE", f"{quoted(text)} is a folder; name a {suffix} file in it")
    return result if result.suffix.lower() == suffix else result.with_name(result.name + suffix)


def output_folder(path: str | os.PathLike[str]) -> Path:
    if not os.fspath(path):
        raise Error("BAD_OPTION", "No folder is given; choose one for the files")
    return absolute(path)


def image_files() -> list[Path]:
    """Returns the files that the open .blend's images read."""
    return [path for image in bpy.data.images for path in files_of(image)]


def files_of(image: bpy.types.Image) -> list[Path]:
    """Returns the files that an image reads, with every tile and frame."""
    if not image.filepath or image.packed_file:
        return []
    path = image_path(image)
    if image.source not in ("TILED", "SEQUENCE"):
        return [path]
    pattern = re.sub(r"<UDIM>|<UVTILE>|\d+(?=\D*$)", "*", glob.escape(path.name))
    return [path, *path.parent.glob(re.sub(r"\*+", "*", pattern))]


def image_path(image: bpy.types.Image) -> Path:
    """Returns the absolute form of an image's path, whichever system it was set on."""
    path = bpy.path.abspath(image.filepath, library=image.library)
    return Path(os.path.abspath(path.replace("\\", os.sep)))  # noqa: PTH100  (it also drops "..")


def open_files() -> list[Path]:
    """Returns the paths of the open .blend and of its libraries."""
    paths = [bpy.data.filepath, *(library.filepath for library in bpy.data.libraries)]
    return [Path(bpy.path.abspath(path)) for path in paths if path]


def is_packed(path: Path) -> bool:
    """Whether one of the scene's images is a packed copy of this file."""
    files: list[Any] = [image.packed_file for image in bpy.data.images if image.packed_file]
    with suppress(OSError):
        size = path.stat().st_size
        return any(file.size == size and file.data == path.read_bytes() for file in files)
    return False
