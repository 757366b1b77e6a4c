"""Keeps Blender's messages out of standard output, and draws progress on standard error."""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import TextIO

from .report import Progress, escaped

_BAR_WIDTH = 30
_REDRAW_SECONDS = 0.1


def show(text: str, stream: TextIO) -> None:
    """Prints a line. Escapes what the stream cannot encode, and ignores a closed pipe."""
    encoding = stream.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def blender_output(*, shown: bool, keep_stderr: bool = False) -> Iterator[None]:
    """Sends what Blender prints to standard error, or nowhere.

    Its C code writes to the descriptors themselves, so replacing sys.stdout would not do.
    """
    with ExitStack() as stack:
        sink = 2
        if not shown:
            sink = os.open(os.devnull, os.O_WRONLY)
            stack.callback(os.close, sink)
        flush()
        for descriptor in {1} if shown or keep_stderr else {1, 2}:
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(sink, descriptor)
        stack.callback(flush)
        yield


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    _c_library().fflush(None)


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None] | None]:
    """Yields a function that draws progress, or None when standard error is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    next_redraw = 0.0
    width = 0

    def draw(progress: Progress) -> None:
        nonlocal next_redraw, width
        if time.monotonic() >= next_redraw:
            next_redraw = time.monotonic() + _REDRAW_SECONDS
            bar = "#" * round(progress.fraction * _BAR_WIDTH)
            line = f"[{bar:-<{_BAR_WIDTH}}] {progress.fraction:4.0%} {escaped(progress.label)}"
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            width = len(line)

    try:
        yield draw
    finally:
        print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
