"""Looking at what an export left on disk."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image


def contents(folder):
    """Every file below the folder, hidden ones too."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def writable_copy(folder, target):
    for name, data in contents(folder).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(data)
    return target


def linked(link, target):
    """Makes a symbolic link, and says whether it could: Windows needs a privilege for it."""
    with suppress(*([OSError] if sys.platform == "win32" else [])):
        link.symlink_to(target)
    return link.is_symlink()  # Wine reports success and makes none


def pixels(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def sample_names(*patterns):
    """For parametrize. Without samples it gives one name, whose test then skips."""
    folder = Path(os.environ.get("MESHPORT_SAMPLES") or "no samples")
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in found) or ["none"]


def codes(report):
    return [warning.code for warning in report.warnings]
