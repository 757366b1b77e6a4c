"""Keeps baked maps on disk, under a hash of all that they depend on."""

import os
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.arrays import F32

MAX_BYTES = 1 << 30
_SPARED_SECONDS = 3600  # another export may be about to read a file that it has just used


class BakedMap(NamedTuple):
    texels: NDArray[Any]  # (height, width, 4), top row first
    mean: F32  # (3,), linear
    scale: float  # of light that passes 1
    lowest: NDArray[Any]  # of each channel of the texels
    highest: NDArray[Any]


def cache_folder() -> Path:
    """Returns MESHPORT_BAKE_CACHE, or else a folder among Blender's own user files."""
    if chosen := os.environ.get("MESHPORT_BAKE_CACHE"):
        return Path(chosen)
    if __package__.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(".".join(__package__.split(".")[:3])), "bakes")
    return Path(bpy.utils.user_resource("DATAFILES"), "meshport", "bakes")


class BakeCache:
    """Maps stay on disk between baking and writing. Only what cannot be saved stays in memory."""

    def __init__(self) -> None:
        self._folder = cache_folder()
        self._unsaved: dict[str, BakedMap] = {}

    def load(self, key: str) -> BakedMap | None:
        """Returns the map, or None if it is missing or damaged."""
        path = self._folder / f"{key}.npz"
        with suppress(OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            with path.open("rb") as file, np.load(file) as arrays:
                found = BakedMap(**arrays)._replace(scale=float(arrays["scale"]))
            with suppress(OSError):
                path.touch()
            return found
        return self._unsaved.get(key)

    def save(self, key: str, baked: BakedMap) -> None:
        draft = self._folder / f"{key}.{os.getpid()}.npz"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            np.savez(draft, **baked._asdict())
            draft.replace(self._folder / f"{key}.npz")
        except OSError:
            self._unsaved[key] = baked
            with suppress(OSError):
                draft.unlink()

    def trim(self) -> None:
        """Deletes the maps that were used longest ago, down to MAX_BYTES."""
        with suppress(OSError):
            ours = self._folder.glob("[0-9a-f]" * 32 + "*.npz")
            files = sorted((path.stat().st_mtime, path.stat().st_size, path) for path in ours)
            excess = sum(size for _, size, _ in files) - MAX_BYTES
            for used, size, path in files:
                if excess > 0 and used < time.time() - _SPARED_SECONDS:
                    path.unlink()
                    excess -= size
