"""Remembers which C files passed a slow check, so that only changed ones are checked again."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

from . import native_config, project

_FOLDER = project.BUILD / "lint"


@cache
def _own_includes(path: Path) -> list[Path]:
    names = re.findall(r'^\s*#\s*include "(.+)"', path.read_text("utf-8"), re.MULTILINE)
    folders = path.parent, project.ROOT / native_config.INCLUDE_ROOT
    return [f / name for name in names for f in folders if (f / name).is_file()]


def stamp(command: list[str]) -> Path | None:
    """The file that exists once the command has passed on its C source as that is now."""
    files = [project.ROOT / word for word in command if word.endswith(".c")]
    if len(files) != 1:
        return None
    for path in files:
        files += [header for header in _own_includes(path) if header not in files]
    settings = repr((command, version("clang-tidy"))).replace(str(project.ROOT), "")
    digest = hashlib.sha256(settings.encode())
    for path in (*files, project.ROOT / ".clang-tidy"):
        digest.update(path.read_bytes())
    _FOLDER.mkdir(parents=True, exist_ok=True)
    return _FOLDER / digest.hexdigest()[:24]
