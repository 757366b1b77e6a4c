"""The list of an export's files, by which the next one skips work and clears up."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from ... import limits
from ...json_text import parse_json
from ...report import Error

SUFFIX = ".manifest"

_VERSION = 1
_NAME = r"[A-Za-z0-9_-][A-Za-z0-9._-]*"
_OWN_PATH = re.compile(rf"({_NAME}/[a-z]+/)?{_NAME}")  # never one that leaves the folder


class Entry(NamedTuple):
    content: str  # the file's hash
    inputs: str = ""  # the hash of all that it was made from, for those that are slow to make

    def matches(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return shortened(hashlib.file_digest(file, "sha256").hexdigest()) == self.content
        except OSError:
            return False


def shortened(digest: str) -> str:
    return digest[:32]


def read_manifest(path: Path) -> dict[str, Entry]:
    """By path from the manifest's folder. One that is missing, damaged or huge lists nothing."""
    try:
        if not path.is_file() or path.stat().st_size > limits.MANIFEST.size:
            return {}
        # Not through `files`, or a batch would redo each scene whose neighbour changed.
        files = parse_json(path.read_text("utf-8"), path, limits.MANIFEST, "BAD_FILE")["Files"]
        return {n: Entry(*text.split()) for n, text in files.items() if _OWN_PATH.fullmatch(n)}
    except (Error, OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def manifest_text(entries: dict[str, Entry]) -> bytes:
    files = {name: " ".join(entries[name]).strip() for name in sorted(entries)}
    return json.dumps({"Version": _VERSION, "Files": files}, separators=(",\n", ": ")).encode()
