"""Finds the texture files that MTLs name, and reads what they say of themselves."""

import os
from pathlib import Path

from ....core import limits
from ....core.files import file_identity, read_bytes, read_whole
from ....core.names import valid_text
from ....core.report import Error, Report
from ....images.mcmeta import read_flipbook
from ....images.png import decode_png, read_png_size
from ....snapshot import Flipbook, Image
from .find_referenced_file import FileFinder, plain_path

_PNG_HEADER_SIZE = 33


class MtlTextures:
    """Gives each texture file one index, however it is spelled. A missing file gets one too."""

    def __init__(self, obj_folder: Path, finder: FileFinder, report: Report) -> None:
        self.missing: dict[str, None] = {}
        self.flipbooks: dict[int, Flipbook | None] = {}
        self._obj_folder = obj_folder
        self._finder = finder
        self._report = report
        self._by_spelling: dict[tuple[str, Path], int] = {}
        self._by_file: dict[object, int] = {}
        self._files: list[tuple[Path, bool]] = []  # each with whether it exists
        self._colors: set[int] = set()
        self._has_alpha: dict[int, bool] = {}

    def index(self, written: str, library: Path, *, is_color: bool) -> int:
        key = written, library
        if key not in self._by_spelling:
            path = self._finder.find(written, *dict.fromkeys((library.parent, self._obj_folder)))
            if path is None:
                self.missing[written] = None
            self._by_spelling[key] = self._add(path or _expected(written, library), bool(path))
        if is_color:
            self._colors.add(self._by_spelling[key])
        return self._by_spelling[key]

    def may_have_alpha(self, index: int) -> bool:
        """Tells whether a texture is a PNG with a texel that is not opaque, or is missing."""
        if index not in self._has_alpha:
            path, exists = self._files[index]
            self._has_alpha[index] = not exists or _has_alpha(path)
        return self._has_alpha[index]

    def images(self) -> tuple[Image, ...]:
        return tuple(
            Image(
                name=valid_text(path.stem),
                source_path=path,
                on_disk=exists,
                suffix=path.suffix.lower(),
                is_data=index not in self._colors,
            )
            for index, (path, exists) in enumerate(self._files)
        )

    def _add(self, path: Path, exists: bool) -> int:
        index = self._by_file.setdefault(file_identity(path) if exists else path, len(self._files))
        if index == len(self._files):
            self._files.append((path, exists))
            self.flipbooks[index] = self._flipbook(path) if exists else None
        return index

    def _flipbook(self, path: Path) -> Flipbook | None:
        mcmeta = self._finder.find(f"{path.name}.mcmeta", path.parent)
        if mcmeta is None:
            return None
        self._report.files.append(mcmeta)
        try:
            width, height = read_png_size(read_bytes(path, _PNG_HEADER_SIZE), path)
            return read_flipbook(mcmeta, width, height)
        except Error as error:
            self._report.warn("BAD_MCMETA", f"A texture does not play, because {error.message}")
            return None


def _expected(written: str, library: Path) -> Path:
    """Returns where a missing file would lie."""
    path = valid_text(plain_path(written).replace("\0", "?"))
    return Path(os.path.normpath(library.parent.absolute() / path))


def _has_alpha(path: Path) -> bool:
    try:
        return bool(decode_png(read_whole(path, limits.IMAGE), path)[..., 3].min() < 255)
    except Error:  # another format, or damage that building the material warns of
        return False
