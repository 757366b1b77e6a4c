"""The compiler's command line for builds and checks inside the checkout."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from . import native_config, stb
from .python_packages import numpy_headers


def program() -> list[str]:
    return shlex.split(os.environ.get("CC", "cc"))


def arguments() -> list[str]:
    python_headers = Path(sysconfig.get_path("include"))
    if not (python_headers / "Python.h").exists():
        sys.exit(f"meshport: no Python.h in {python_headers}; install this Python's C headers")
    return arguments_for(python_headers, numpy_headers(), stb.find_header().parent)


def arguments_for(*header_folders: Path) -> list[str]:
    return [
        *native_config.FLAGS,
        *(f"-D{name}={value}" for name, value in native_config.MACROS.items()),
        f"-I{native_config.INCLUDE_ROOT}",
        # As system headers, their warnings are not ours.
        *(f"-isystem{folder}" for folder in header_folders),
    ]
