"""Finds a file that a model or a pack names, without leaving its folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from ....core import dependencies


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
