"""Blender writes only to names, in place, and may call a file that was cut short saved."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..output import Output
from ..report import Error, quoted
from ..staging import scratch_folder

# A compressed .blend ends in Zstandard's seek table. The exporters in Python report their failures.
_ENDINGS = {".blend": b"\xb1\xea\x92\x8f", ".png": b"IEND\xae\x42\x60\x82"}
_NO_ROOM = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "Failed to write blendfile",  # all that Blender 5 says of it
)


@contextmanager
def written_by_blender(output: Output, path: Path) -> Iterator[str]:
    """Gives the name of a draft for Blender to write, which is staged as `path` if it is whole."""
    with output.open(path, root=True) as file, ExitStack() as stack:
        try:
            draft = stack.enter_context(scratch_folder()) / f"draft{path.suffix.lower()}"
            yield str(draft)
            is_whole = _is_whole(draft)
        except (RuntimeError, OSError) as error:
            raise _failure(path, error) from None
        if not is_whole:
            raise _no_room(path)
        with draft.open("rb") as source:
            shutil.copyfileobj(source, file)


def _is_whole(draft: Path) -> bool:
    ending = _ENDINGS.get(draft.suffix, b"")
    with draft.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(ending)))
        return file.read() == ending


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
    """An operator's traceback comes as the message, and its last line says the most."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location")]
    return lines[-1].removeprefix("Error: ").rstrip(".") if lines else "no reason given"
