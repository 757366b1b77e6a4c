"""Tells which names a folder holds, for jobs that searched it."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ..core.names import name_key

_name_key = lru_cache(maxsize=1 << 16)(name_key)  # task after task lists the same folder


class Listings:
    """A cache of folder listings, which reads each folder once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[str]]] = {}

    def digest(self, folder: Path, name: str) -> str:
        """Returns a hash of the folder's spellings of `name`, or of all visible names for ""."""
        if folder not in self._folders:
            self._folders[folder] = defaultdict(list)
            with suppress(OSError, ValueError):
                for entry in os.listdir(folder):  # noqa: PTH208  (text is faster)
                    self._folders[folder][_name_key(entry)].append(entry)
        groups = self._folders[folder]
        if name:
            found = groups.get(_name_key(name), [])
        else:
            found = [entry for group in groups.values() for entry in group if entry[0] != "."]
        return hashlib.sha256(ascii(sorted(found)).encode()).hexdigest()[:16] if found else ""
