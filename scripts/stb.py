"""Finds stb_image.h, which the build needs and the repository does not hold."""

import os
import sys
from pathlib import Path

from . import project

SDIST_FOLDER = "stb"  # Outside native/, where the linters would take it for ours.

_PREFIXES = ("/usr/local", "/usr", "/opt/homebrew")


def find_header() -> Path:
    if chosen := os.environ.get("STB_INCLUDE_DIR"):
        folders = [Path(chosen).expanduser().absolute()]
    else:
        system = (Path(prefix, "include", name) for prefix in _PREFIXES for name in ("stb", ""))
        folders = [project.ROOT / SDIST_FOLDER, *system]
    for folder in folders:
        if (header := folder / "stb_image.h").is_file():
            return header
    sys.exit(
        f"meshport: no stb_image.h in {chosen or 'the system folders'}; "
        "install libstb-dev, or set STB_INCLUDE_DIR to the folder that holds it"
    )
