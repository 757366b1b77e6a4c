"""Cross-compiles the C module with zig, through native.mk."""

import importlib.metadata
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from . import project, stb
from .release_downloads import PYTHON, pip_packages, python_for
from .release_targets import Target

# Each target has its own headers, because they state the size of `long`.
NUMPY = "numpy==2.2.6"


def build_module(target: Target) -> Path:
    folder, python = target.module.parent, python_for(target)
    python_headers = python / "include" / ("" if target.is_windows else f"python{PYTHON}")
    numpy_headers = pip_packages("numpy", target, NUMPY) / "numpy" / "_core" / "include"
    # A copy in a folder of its own, so that the compiler sees no other header of this system.
    (folder / "stb").mkdir(parents=True, exist_ok=True)
    shutil.copy(stb.find_header(), folder / "stb")
    zig = importlib.metadata.distribution("ziglang")
    variables: dict[str, list[object]] = {
        "OUT": [folder.relative_to(project.ROOT) / zig.version],
        "MODULE": [target.module.relative_to(project.ROOT)],
        "CC": [zig.locate_file("ziglang/zig"), "cc", "-target", target.zig],
        "CFLAGS": ["-g0"],
        "LDFLAGS": ["-O2", "-s", *_platform_link_flags(target, python)],
        "HEADER_FOLDERS": [python_headers, numpy_headers, folder / "stb"],
    }
    command = ["flock", str(folder), "make", "--no-print-directory", "-f", "scripts/native.mk"]
    command += [f"{name}={shlex.join(map(str, words))}" for name, words in variables.items()]
    if subprocess.run(command, cwd=project.ROOT, check=False).returncode:
        sys.exit(f"meshport: the C module did not build for {target.name}")
    return target.module


def _platform_link_flags(target: Target, python: Path) -> list[str]:
    if target.is_windows:
        return [str(python / "libs" / "python3.lib")]
    if target.name.startswith("macos"):
        # Without an install name, the module records where it was built.
        return [f"-Wl,-install_name,{target.module.name}", "-undefined", "dynamic_lookup"]
    return []
