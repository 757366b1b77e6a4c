"""Finds the files that a job's glob matches."""

# Plain strings are several times as fast as paths, and a glob may be absolute.
# ruff: noqa: PTH112, PTH116, PTH118, PTH207

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from ...report import Error, quoted

MOST_FILES = 250_000
MOST_FOLDERS = 100_000


def matching_files(pattern: str, folder: Path) -> list[str]:
    """As `glob` finds them, whose own ** would follow links round a circle, and never stop."""
    visits = count(1)

    def refusal(cause: str) -> Error:
        return Error("BAD_OPTION", f"{quoted(pattern)} {cause}, the limit for a glob; narrow it")

    def find(parts: tuple[str, ...], start: str) -> Iterator[str]:
        split = parts.index("**") if "**" in parts else len(parts)
        root = os.path.join(folder, start)
        for name in glob.iglob(os.path.join(*parts[:split]), root_dir=root) if split else [""]:
            if split == len(parts):
                yield os.path.join(start, name)
                continue
            for inner in _folders(os.path.join(root, name)):
                if next(visits) > MOST_FOLDERS:
                    raise refusal(f"searches more than {MOST_FOLDERS:,} folders")
                yield from find(parts[split + 1 :] or ("*",), os.path.join(start, name, inner))

    files = []
    for name in find(PurePosixPath(pattern).parts, ""):
        if not os.path.isdir(os.path.join(folder, name)):
            files.append(name)
        if len(files) > MOST_FILES:
            raise refusal(f"matches more than {MOST_FILES:,} files")
    return files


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
