"""The command line: `meshport ...`, and `blender -c meshport ...`."""

import gc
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
from typing import NoReturn

from .. import commands
from ..core.output import Output
from ..core.report import Error
from ..core.terminal import flush, show
from ..feature import Invocation
from .parser import build_parser

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None, *, inside_blender: bool = False) -> int:
    """Runs a command and returns its exit code. Inside Blender, no input means the open file."""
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
    gc.freeze()  # so that no collection, and least of all the last, walks the loaded modules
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
    if session_folder.name.startswith("blender_"):  # otherwise it is the shared temporary folder
        shutil.rmtree(session_folder, ignore_errors=True)  # as Blender would have
    os._exit(code)


def _run(parsed: Namespace) -> int:
    given = {
        name: getattr(parsed, name) for name in parsed.command.option_names() if name in parsed
    }
    call = Invocation(
        input=parsed.input, output=parsed.output, options=given, verbose=parsed.verbose
    )
    try:
        result = commands.run_command(parsed.command, call)
    except commands.FAILURES as failure:
        error = commands.as_error(failure)
        try:
            _publish(
                {"ok": False, "error": {"code": error.code, "message": error.message}}, parsed, call
            )
        except Error as second:  # which must not hide the first
            show(f"meshport: {second}", sys.stderr)
        raise error from None
    if not parsed.json:
        for line in result.lines:
            show(line, sys.stdout)
        for warning in result.report.warnings:
            show(f"warning: {warning.message}", sys.stderr)
    _publish({"ok": result.valid, **result.report.as_json()}, parsed, call)
    if result.interrupted:
        return INTERRUPTED
    return 0 if result.valid else FAILED


def _publish(document: dict[str, object], parsed: Namespace, call: Invocation) -> None:
    if not (parsed.json or parsed.report):
        return
    text = json.dumps(document, indent=2)
    if parsed.json:
        show(text, sys.stdout)
    if parsed.report:
        named = (call.input, *call.opened, *call.options.values())  # any of which may be an input
        with Output(Path(name) for name in named if isinstance(name, str | Path)) as output:
            output.write(parsed.report, f"{text}\n".encode())
