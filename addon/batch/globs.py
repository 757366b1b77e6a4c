"""A job's input pattern, and the files that it matches."""

import os
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ..core.files import file_identity
from ..core.report import Error, quoted

MAX_FILES = 250_000
MAX_FOLDERS = 100_000


class Pattern:
    """A path or a glob, split into the folder that it starts in and the parts that follow."""

    def __init__(self, text: str, folder: Path, planned: Collection[str]) -> None:
        """`planned` are the files that earlier jobs write, whose folders may not exist yet."""
        self._text, self._folder = text, folder
        parts = PurePosixPath(text).parts

        def is_plain(length: int) -> bool:
            """Tells whether a part is no wildcard. `p [v2]` is none if something has that name."""
            part, path = parts[length - 1], PurePosixPath(*parts[:length]).as_posix()
            if "*" in part or "?" in part:
                return False
            if "[" not in part or os.path.lexists(folder / path):
                return True
            return any(f"{name}/".startswith(f"{path}/") for name in planned)

        plain = next((n for n in range(len(parts)) if not is_plain(n + 1)), len(parts))
        self.is_glob = plain < len(parts) and not os.path.isfile(folder / text)  # noqa: PTH113
        split = plain if self.is_glob else len(parts) - 1
        self._start, self._rest = parts[:split], parts[split:]
        if self._rest[-1:] == ("**",):
            self._rest += ("*",)

    def matched_folders(self, name: str) -> str:
        """Returns the folders of a matching file that the wildcards stand for."""
        return "/".join(PurePosixPath(name).parts[len(self._start) : -1]) or "."

    def matches(self, name: str) -> bool:
        """Tells whether the glob would find a file of this name, which need not exist."""
        parts, split = PurePosixPath(name).parts, len(self._start)
        if os.path.isabs(name) != os.path.isabs(self._text):  # noqa: PTH117
            return False
        start = [*map(os.path.normcase, parts[:split])]
        return start == [*map(os.path.normcase, self._start)] and _match(parts[split:], self._rest)

    def files(self) -> list[str]:
        """Returns the matching files on the disk.

        It walks the folders, because `glob` has no limit and follows a circle of links for ever.
        """
        start = PurePosixPath(*self._start).as_posix()  # whole, since "C:" alone is no root
        top = self._folder / start
        files: list[str] = []
        above: dict[tuple[str, ...], set[object]] = {}  # each folder, and those on the way to it
        for visits, (folder, inner, names) in enumerate(os.walk(top, followlinks=True), 1):
            parts = Path(folder).parts[len(top.parts) :]
            identity, way = file_identity(folder), above.get(parts[:-1], set())
            if identity in way:  # a link has led back
                inner.clear()
                continue
            above[parts] = way | {identity}
            inner[:] = [
                name for name in inner if _match((*parts, name), self._rest, is_folder=True)
            ]
            for name in names:
                if _fits(name, self._rest[-1], is_file=True) and _match((*parts, name), self._rest):
                    files.append(os.path.join(start, *parts, name))  # noqa: PTH118  (faster)
            if visits > MAX_FOLDERS:
                raise self._refusal(f"searches more than {MAX_FOLDERS:,} folders")
            if len(files) > MAX_FILES:
                raise self._refusal(f"matches more than {MAX_FILES:,} files")
        return files

    def _refusal(self, cause: str) -> Error:
        return Error("BAD_OPTION", f"{quoted(self._text)} {cause}, the limit for a glob; narrow it")


def _match(parts: Sequence[str], pattern: Sequence[str], *, is_folder: bool = False) -> bool:
    """Tells whether a file's path matches, or whether a folder may hold a file that does."""
    if not (parts and pattern):
        return not parts and bool(pattern) == is_folder
    if pattern[0] == "**":
        goes_deeper = _fits(parts[0], "*") and _match(parts[1:], pattern, is_folder=is_folder)
        return goes_deeper or _match(parts, pattern[1:], is_folder=is_folder)
    fits = _fits(parts[0], pattern[0], is_file=len(pattern) == 1)
    return fits and _match(parts[1:], pattern[1:], is_folder=is_folder)


def _fits(name: str, part: str, *, is_file: bool = False) -> bool:
    """Matches one name. Brackets are a set or plain text, and a file's suffix takes any case."""
    if name.startswith(".") and not part.startswith("."):
        return False
    if is_file and "." in part:
        name, part = _lower_suffix(name), _lower_suffix(part)
    return fnmatch(name, part) or fnmatch(name, part.replace("[", "[[]"))


def _lower_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem + dot + suffix.lower()
