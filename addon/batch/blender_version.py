"""Names the Blender that this machine's workers run, without starting it."""

import sys
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path


def blender_version() -> str:
    """Returns a text that differs for each release or build, or "" if there is no Blender."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return f"{bpy.app.version_string} {bpy.app.build_hash.decode()}"
    if package := next(iter(metadata.distributions(name="bpy")), None):
        return f"bpy {package.version}"
    spec = PathFinder.find_spec("bpy")  # a module that was built, not installed
    return f"bpy of {Path(spec.origin).stat().st_mtime_ns}" if spec and spec.origin else ""
