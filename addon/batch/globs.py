"""A job's input pattern, and the files that it matches."""

# Plain strings are several times as fast as paths, and a glob may be absolute.
# ruff: noqa: PTH112, PTH113, PTH116, PTH118, PTH207

import glob
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath

from ..core.report import Error, quoted

MAX_FILES = 250_000
MAX_FOLDERS = 100_000

_SET_OR_CHARACTER = re.compile(r"\[(!?)(.[^\]]*)\]|.")


class Pattern:
    """A path or a glob, split into the folder that it starts in and the parts that follow."""

    def __init__(self, text: str, folder: Path, planned: Collection[str]) -> None:
        """`planned` are the files that earlier jobs write, whose folders may not exist yet."""
        self._text, self._folder = text, folder
        parts = PurePosixPath(text).parts

        def is_plain(length: int) -> bool:
            """Brackets are part of a name, as in `p [v2]`, if something has that very name."""
            part, path = parts[length - 1], PurePosixPath(*parts[:length]).as_posix()
            if "*" in part or "?" in part:
                return False
            if "[" not in part or os.path.lexists(folder / path):
                return True
            return any(f"{name}/".startswith(f"{path}/") for name in planned)

        plain = next((n for n in range(len(parts)) if not is_plain(n + 1)), len(parts))
        self.is_glob = plain < len(parts) and not os.path.isfile(folder / text)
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
        """Returns the matching files. The ** of `glob` would follow a circle of links for ever."""
        visits = count(1)

        def find(parts: Sequence[str], start: str) -> Iterator[str]:
            root = os.path.join(self._folder, start)
            if parts[0] == "**":
                for inner in _folders(root):
                    if next(visits) > MAX_FOLDERS:
                        raise self._refusal(f"searches more than {MAX_FOLDERS:,} folders")
                    yield from find(parts[1:], os.path.join(start, inner))
                return
            readings = _readings(parts[0], is_file=len(parts) == 1)
            for name in {name for each in readings for name in glob.iglob(each, root_dir=root)}:
                path = os.path.join(start, name)
                yield from find(parts[1:], path) if parts[1:] else [path]

        files = []
        for name in find(self._rest, os.path.join("", *self._start)):
            if not os.path.isdir(os.path.join(self._folder, name)):
                files.append(name)
            if len(files) > MAX_FILES:
                raise self._refusal(f"matches more than {MAX_FILES:,} files")
        return files

    def _refusal(self, cause: str) -> Error:
        return Error("BAD_OPTION", f"{quoted(self._text)} {cause}, the limit for a glob; narrow it")


@cache
def _readings(part: str, *, is_file: bool) -> frozenset[str]:
    """Returns a part with its brackets as sets, and as text. A file's suffix takes any case."""

    def any_case(match: re.Match[str]) -> str:
        letters = match[2] or match[0]
        if letters == letters.swapcase():
            return match[0]
        return f"[{match[1] or ''}{letters}{letters.swapcase()}]"

    readings = set()
    for reading in (part, part.replace("[", "[[]")):
        stem, dot, suffix = reading.rpartition(".")
        has_suffix = is_file and dot and stem.rfind("[") <= stem.rfind("]")
        readings.add(f"{stem}.{_SET_OR_CHARACTER.sub(any_case, suffix)}" if has_suffix else reading)
    return frozenset(readings)


def _match(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not (parts and pattern):
        return not (parts or pattern)
    is_hidden = parts[0].startswith(".") and not pattern[0].startswith(".")
    if pattern[0] == "**":
        return _match(parts, pattern[1:]) or (not is_hidden and _match(parts[1:], pattern))
    readings = _readings(pattern[0], is_file=len(pattern) == 1)
    fits = not is_hidden and any(fnmatch(parts[0], reading) for reading in readings)
    return fits and _match(parts[1:], pattern[1:])


def _folders(top: str) -> Iterator[str]:
    """From `top`: it and all below it, but hidden ones and links back to one on the way there."""
    waiting: list[tuple[str, tuple[object, ...]]] = [("", ())]
    while waiting:
        name, way = waiting.pop()
        path = os.path.join(top, name)
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            continue
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        if identity in way:
            continue
        yield name
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                with suppress(OSError):  # a link to itself
                    if not entry.name.startswith(".") and entry.is_dir():
                        waiting.append((os.path.join(name, entry.name), (*way, identity)))
