"""Names the Blender that this machine's workers run, without starting it."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path


def blender_version() -> str:
    """Returns a text that differs for each release or build, or "" if there is no Blender."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path:
        return f"{bpy.app.version_string} {bpy.app.build_hash.decode()}"
    for folder in sys.path:  # importlib.metadata takes long to load
        for record in Path(folder).glob("bpy-*.dist-info"):
            return record.stem.replace("-", " ", 1)
    spec = PathFinder.find_spec("bpy")  # a module that was built, not installed
    return f"bpy of {Path(spec.origin).stat().st_mtime_ns}" if spec and spec.origin else ""
