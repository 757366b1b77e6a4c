"""Where the project's parts are, and what its two TOML files declare."""

import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ADDON = ROOT / "addon"
MANIFEST = ROOT / "blender_manifest.toml"
BUILD = ROOT / "build"
NATIVE_MODULE = ADDON / "_native.abi3.so"
VIEWER = ADDON / "features/gamecube/viewer.dol"  # `meshport preview` adds a model to it


def version() -> str:
    return str(tomllib.loads(MANIFEST.read_text("utf-8"))["version"])


def pyproject() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
