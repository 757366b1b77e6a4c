"""Reads a skin or a cape from whatever the user gives."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from ....core.files import read_bytes
from .skin import DEFAULT_SKIN_LIMITS, Cape, Skin, load_cape, load_skin

AnySkin: TypeAlias = Skin | bytes | str | os.PathLike[str]
_Absolute: TypeAlias = Callable[[str | os.PathLike[str]], Path]

_MAX_BYTES = DEFAULT_SKIN_LIMITS["max_file_bytes"] + 1  # one more, to notice a larger file


def read_skin(skin: AnySkin, absolute: _Absolute) -> Skin:
    """Reads a PNG's bytes, its file, or a Blockbench skin project. `absolute` resolves a path."""
    if isinstance(skin, Skin):
        return skin
    if not isinstance(skin, str | os.PathLike):
        return load_skin(skin)
    path = absolute(skin)
    return project_skin(path) or load_skin(read_bytes(path, _MAX_BYTES), name=path.name)


def read_cape(path: Path | None, absolute: _Absolute) -> Cape | None:
    return load_cape(read_bytes(absolute(path), _MAX_BYTES), path.name) if path else None


def project_skin(path: Path) -> Skin | None:
    """Returns the skin in a Blockbench skin project, or None for any other file."""
    if path.suffix.lower() != ".bbmodel":
        return None
    from .items.bbmodel import skin_of_project  # slow to load, and a PNG does not need it

    return skin_of_project(path)
