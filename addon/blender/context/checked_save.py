"""Saves through Blender into a temporary folder, and checks the result.

Blender writes only to a name, in place, and reports success on a full disk.
"""

import errno
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from ...core.report import Error, quoted
from ...core.staging import scratch_folder

# A compressed .blend ends in Zstandard's seek table. The exporters in Python report their failures.
_ENDINGS = {".blend": b"\xb1\xea\x92\x8f", ".png": b"IEND\xae\x42\x60\x82"}
_NO_ROOM = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "Failed to write blendfile",  # all that Blender 5 says of it
)


def saved_by_blender(path: Path, save: Callable[[str], object]) -> bytes:
    """Returns the content for `path`, which `save` has Blender write to a draft's name."""
    suffix = path.suffix.lower()
    try:
        with scratch_folder() as folder:
            draft = folder / f"draft{suffix}"
            save(str(draft))
            data = draft.read_bytes()
    except (RuntimeError, OSError) as error:
        raise _failure(path, error) from None
    if not data.endswith(_ENDINGS.get(suffix, b"")):
        raise _no_room(path)
    return data


def _failure(path: Path, error: Exception) -> Error:
    if any(words in str(error) for words in _NO_ROOM):
        return _no_room(path)
    if re.search("Unicode(De|En)codeError", str(error)):
        cause = "a name or an image's path is not UTF-8; rename it"
        return Error("BAD_INPUT", f"Blender could not write {quoted(path)}: {cause}")
    if isinstance(error, OSError):
        cure = "set TMPDIR to a folder that can be written"
        return Error("CANNOT_WRITE", f"Cannot draft {quoted(path)} ({error.strerror}); {cure}")
    return Error(
        "CANNOT_WRITE",
        f"Blender could not write {quoted(path)} ({blenders_reason(error)}); choose another format",
    )


def _no_room(path: Path) -> Error:
    return Error(
        "DISK_FULL",
        f"Cannot write {quoted(path)}: Blender drafts it in {quoted(tempfile.gettempdir())}, where "
        "the disk is full; free some space there, or set TMPDIR to another folder",
    )


def blenders_reason(error: Exception) -> str:
    """Returns the last line of an operator's error, whose message is a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location")]
    return lines[-1].removeprefix("Error: ").rstrip(".") if lines else "no reason given"
