"""The command line: `meshport ...`, and `blender -c meshport ...`."""

import json
import os
import shutil
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ..core.output import Output
from ..core.report import Error, Inspection
from . import commands
from .parser import build_parser
from .terminal import flush, show

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130
_INPUT_ARGUMENTS = ("input", "pose", "hold", "hold_left", "cape")


def main(arguments: Sequence[str] | None = None, *, inside_blender: bool = False) -> int:
    """Gives the exit code. Inside Blender, an input that is left out means the open file."""
    if inside_blender:  # its own handler ignores one Ctrl-C, and exits on the next with no clean-up
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        parsed = build_parser(inside_blender).parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        return _run(parsed)
    except (Error, OSError) as error:
        show(f"meshport: {error}", sys.stderr)
        is_usage = isinstance(error, Error) and error.code == "BAD_OPTION"
        return WRONG_USAGE if is_usage else FAILED
    except KeyboardInterrupt:
        show("meshport: interrupted; no file was changed", sys.stderr)
        return INTERRUPTED


def run_and_exit() -> NoReturn:
    """Runs the program and ends the process. If bpy was loaded, Python's shutdown is skipped.

    In that shutdown bpy hangs when a driver has run in Python, and 4.2 crashes after a glTF export.
    """
    try:
        code = main()
    except Exception:  # a bug, which must not hang either
        traceback.print_exc()
        code = FAILED
    bpy = sys.modules.get("bpy")
    if bpy is None:
        sys.exit(code)
    with suppress(OSError):
        flush()
    session_folder = Path(bpy.app.tempdir)
    if session_folder.name.startswith("blender_"):  # or Blender could not make one of its own
        shutil.rmtree(session_folder, ignore_errors=True)  # as Blender would have
    os._exit(code)


def _run(parsed: Namespace) -> int:
    try:
        result: Inspection = parsed.run(parsed)
    except commands.FAILURES as failure:
        error = commands.as_error(failure)
        try:
            _publish({"ok": False, "error": {"code": error.code, "message": error.message}}, parsed)
        except Error as second:  # which must not hide the first
            show(f"meshport: {second}", sys.stderr)
        raise error from None
    if not parsed.json:
        for line in result.lines:
            show(line, sys.stdout)
        for warning in result.report.warnings:
            show(f"warning: {warning.message}", sys.stderr)
    _publish({"ok": result.valid, **result.report.as_json()}, parsed)
    if result.interrupted:
        return INTERRUPTED
    return 0 if result.valid else FAILED


def _publish(document: dict[str, Any], parsed: Namespace) -> None:
    text = json.dumps(document, indent=2)
    if parsed.json:
        show(text, sys.stdout)
    if parsed.report:
        sources = [getattr(parsed, name, None) for name in _INPUT_ARGUMENTS]
        sources += getattr(parsed, "opened_files", ())
        with Output(Path(source) for source in sources if source) as output:
            output.write(parsed.report, f"{text}\n".encode())
