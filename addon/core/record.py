"""The record of the files that an export wrote, which the next export to that name reads."""

import hashlib
import json
import os
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from . import limits
from .json_text import parse_json
from .names import exact_stem
from .report import Error

_VERSION = 1
_BLOCK = 1 << 16


class Entry(NamedTuple):
    content: str  # the file's hash
    inputs: str = ""  # the hash of all that it was made from, for files that are slow to make


# For a file that is ours but in no record, as with version 0.1.0: nothing tells if it was edited.
UNVERIFIED = Entry("unverified")


class Record(NamedTuple):
    export: str | None  # the name of the export that wrote it; version 0.1.0 did not say
    files: dict[str, Entry]  # by their paths from the record's folder

    def to_bytes(self) -> bytes:
        files = {place: " ".join(self.files[place]).strip() for place in sorted(self.files)}
        document = {"Version": _VERSION, "Export": self.export, "Files": files}
        return json.dumps(document, separators=(",\n", ": ")).encode()


def hidden_record(folder: Path, export: str) -> Path:
    """Returns the path of the record, for a format that has no visible one."""
    return folder / f".{exact_stem(export)}.meshport"


def read_small_text(path: Path, limit: limits.Limit) -> str:
    """Reads a file that an export may have written. One that is missing or too large is empty.

    It does not go through `files`, or a batch would count it among the job's inputs.
    """
    try:
        is_small = path.is_file() and path.stat().st_size <= limit.size
        return path.read_text("utf-8", "replace") if is_small else ""
    except OSError:
        return ""


def read_record(path: Path) -> Record | None:
    """Reads a record. Returns None if the file is missing, damaged, too large or something else."""
    try:
        document = parse_json(read_small_text(path, limits.RECORD), path, limits.RECORD, "BAD_FILE")
        listed = document["Files"].items()
        files = {place: Entry(*text.split()) for place, text in listed if _stays_inside(place)}
        return Record(document.get("Export"), files)
    except (Error, ValueError, LookupError, TypeError, AttributeError):
        return None


def is_record_of(path: Path, export: str) -> bool:
    """Tells from its first bytes alone whether that export wrote this record."""
    start = Record(export, {}).to_bytes().removesuffix(b"}}")
    try:
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except OSError:
        return False


def short_hash(digest: "hashlib._Hash") -> str:
    return digest.hexdigest()[:32]


def file_hash(path: str | Path) -> str | None:
    """Returns the hash of a file's content, or None for anything but a readable file."""
    try:
        # Making a Path costs more than hashing a small file.
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        digest = hashlib.sha256()  # file_digest clears a buffer that is larger than most files
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            while block := file.read(_BLOCK):
                digest.update(block)
        return short_hash(digest)
    except OSError:
        return None


def _stays_inside(place: str) -> bool:
    if not (".." in place or ":" in place or place.startswith(("/", "\\"))):
        return "\0" not in place
    path = PureWindowsPath(place)  # which splits at either slash
    return not path.anchor and ".." not in path.parts
