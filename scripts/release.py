"""Writes a checked extension zip and a wheel for each platform, and the sdist, to dist/."""

import argparse
import importlib.metadata
import subprocess
import sys
from pathlib import Path

from .build_zip import write_zip
from .release_module import build_module
from .release_targets import DIST, TARGETS
from .release_wheels import build_sdist, write_wheel


def validate_zip(path: Path) -> None:
    bpy_folder = Path(str(importlib.metadata.distribution("bpy").locate_file("bpy")))
    (validator,) = bpy_folder.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py")
    _check(path, "Blender's validator", str(validator), "validate")


def audit_wheel(path: Path) -> None:
    """Checks that the module keeps to the stable ABI of the Python in the wheel's tag."""
    _check(path, "abi3audit", "-m", "abi3audit", "--strict", "--verbose")


def _check(path: Path, checker: str, *arguments: str) -> None:
    """Runs a checker on the file. Deletes a file that fails, so that nobody publishes it."""
    command = [sys.executable, *arguments, str(path)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        path.unlink()
        sys.exit(f"{result.stdout}{result.stderr}meshport: {checker} refused {path.name}")
    print(f"{path}: passed {checker}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", help=f"any of {', '.join(TARGETS)}; all if none")
    names = parser.parse_args().platforms or list(TARGETS)
    if unknown := [name for name in names if name not in TARGETS]:
        parser.error(f"no platform '{unknown[0]}'; choose from {', '.join(TARGETS)}")
    sdist, python_files = build_sdist()
    print(sdist, flush=True)
    for target in (TARGETS[name] for name in names):
        module = build_module(target)
        audit_wheel(write_wheel(target, python_files))
        validate_zip(write_zip(DIST, target.name, module))


if __name__ == "__main__":
    main()
