"""The command line: `meshport ...`, and `blender -c meshport ...`."""

import json
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ..output import Output
from ..report import Error, Inspection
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
    """The program. After a glTF export bpy 4.2 crashes as Python shuts down, so that is skipped."""
    code = main()
    bpy = sys.modules.get("bpy")
    if bpy is None or bpy.app.version >= (4, 5):
        sys.exit(code)
    with suppress(OSError):
        flush()
    with suppress(OSError):
        Path(bpy.app.tempdir).rmdir()  # as Blender would have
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
