"""Finds the files that an OBJ or MTL names, which was often written on another machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....core import dependencies
from ....core.names import name_key

_MAX_FOLDERS = 6  # folders of a foreign path that are looked for beside the file
_MAX_PATH_LENGTH = 4096
_QUOTES = ('""', "''", "\u201c\u201d", "\u2018\u2019")


class FileFinder:
    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, written: str, *folders: Path) -> Path | None:
        """Looks in the folders for the path as written, then without more and more of its start."""
        if "\0" in written or len(written) > _MAX_PATH_LENGTH:
            return None
        for spelling in _spellings(written):
            for folder in folders:
                path = folder / spelling
                dependencies.note("input", path)
                if not os.path.isfile(path):  # noqa: PTH113  (never raises)
                    path = self._respelled(folder, Path(spelling))
                if os.path.isfile(path):  # noqa: PTH113
                    dependencies.note("input", path)
                    return _tidy(path)
        return None

    def _respelled(self, path: Path, rest: Path) -> Path:
        for part in rest.parts:
            is_there = os.path.exists(path / part)  # noqa: PTH110
            if not is_there:
                dependencies.note("search", path / part)
            path /= part if is_there else self._listing(path).get(name_key(part), part)
        return path

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            self._listings[folder] = {}
            with suppress(OSError):
                names = sorted(path.name for path in folder.iterdir())
                self._listings[folder] = {name_key(name): name for name in names}
        return self._listings[folder]


def plain_path(written: str) -> str:
    """Returns a path without quotes, and with forward slashes."""
    is_quoted = len(written) > 1 and written[0] + written[-1] in _QUOTES
    return (written[1:-1] if is_quoted else written).replace("\\", "/")


def _spellings(written: str) -> Iterator[str]:
    path = plain_path(written)
    parts = [part for part in path.split("/") if part][-_MAX_FOLDERS - 1 :]
    ends = ("/".join(parts[start:]) for start in range(len(parts)))
    yield from dict.fromkeys((path, *ends))


def _tidy(path: Path) -> Path:
    """Makes a path absolute. Resolves `..` on the disk, because it may follow a linked folder."""
    return path.resolve() if ".." in path.parts else path.absolute()
