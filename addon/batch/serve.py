"""Inside a worker: takes a task from one pipe, answers on the other, and so on until they close."""

import _thread
import json
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

from ..commands import COMMANDS, FAILURES, as_error, run_command
from ..core import dependencies
from ..core.terminal import flush
from . import pipes
from .blender_version import blender_version
from .listings import Listings
from .stamps import UNKNOWN, short_path, stamp
from .task import GRACE_SECONDS, WITHOUT_BLENDER, Outcome, Task, as_line


def serve() -> NoReturn:
    requests, replies = pipes.inherited()

    def send(line: bytes) -> None:
        flush()
        replies.write(line)
        replies.flush()

    with suppress(ImportError):  # some commands do without, and the others say what is missing
        if not os.environ.get(WITHOUT_BLENDER):
            import_module("bpy")
    blender = blender_version()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in place of Blender's
    tasks: SimpleQueue[bytes] = SimpleQueue()
    try:
        threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
        send(as_line({"ready": ""}))
        while line := tasks.get():
            send(as_line(_run(Task(**json.loads(line)), blender, send)))
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    os._exit(0)  # some versions of Blender crash as they shut down


def _listen(requests: BinaryIO, tasks: "SimpleQueue[bytes]") -> None:
    """Queues the requests. When the batch stops or dies the pipe closes, which cancels the task."""
    for line in requests:
        tasks.put(line)
    _thread.interrupt_main()
    tasks.put(b"")
    time.sleep(GRACE_SECONDS)
    os._exit(1)  # it hangs, and there may be no batch left to kill it


def _run(task: Task, blender: str, send: Callable[[bytes], None]) -> Outcome:
    inputs: set[Path] = set()
    unknowable: set[Path] = set()
    listings = Listings()
    searches: dict[tuple[Path, str], str] = {}

    def on_event(event: dependencies.Event, path: Path) -> None:
        if event == "input":
            inputs.add(path)
        elif event == "unknown":
            unknowable.add(path)
        elif event in ("search", "listing"):
            search = (path.parent, path.name) if event == "search" else (path, "")
            searches[search] = listings.digest(*search)
        else:
            send(as_line({"staging": str(path)}))

    started = time.time_ns()
    try:
        os.chdir(task.folder)
        with dependencies.listening(on_event):
            result = run_command(COMMANDS[task.command], task.invocation())
    except FAILURES as failure:
        return Outcome.failure(*as_error(failure).args)
    except Exception as error:
        traceback.print_exc()
        reason = "".join(traceback.format_exception_only(error)).strip()
        return Outcome.failure("CRASHED", f"{reason}; --verbose shows where")
    if not result.valid:
        return Outcome.failure("BAD_INPUT", "\n".join(result.lines))
    folder = Path.cwd()
    outputs = {short_path(path, folder) for path in result.report.files}
    names = outputs | {short_path(path, folder) for path in inputs}
    stamps = {name: stamp(Path(name), None if name in outputs else started) for name in names}
    stamps |= {short_path(path, folder): UNKNOWN for path in unknowable}
    found = [(short_path(path, folder), name, digest) for (path, name), digest in searches.items()]
    return Outcome("done", result.report.as_json(), stamps, found, blender)
