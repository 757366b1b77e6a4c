"""Prints the C compiler's flags for native.mk, quoted for the shell.

The arguments are the header folders of another platform. Without any, it uses this Python's.
"""

import shlex
import sys
import sysconfig
from pathlib import Path

from . import native_config, stb
from .python_packages import numpy_headers


def own_header_folders() -> list[Path]:
    python_headers = Path(sysconfig.get_path("include"))
    if not (python_headers / "Python.h").exists():
        sys.exit(f"meshport: no Python.h in {python_headers}; install this Python's C headers")
    return [python_headers, numpy_headers(), stb.find_header().parent]


if __name__ == "__main__":
    macros = [f"-D{name}={value}" for name, value in native_config.MACROS.items()]
    # The compiler gives no warnings about system headers.
    headers = [f"-isystem{folder}" for folder in sys.argv[1:] or own_header_folders()]
    print(shlex.join([*native_config.FLAGS, *macros, "-Inative", *headers]))
