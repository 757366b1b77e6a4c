"""Starts and stops worker processes. A task gets an outcome even if its worker dies or hangs."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from ..commands import COMMANDS
from ..core.files import write_error
from ..core.staging import scratch_folder, sweep
from . import pipes
from .stamps import Stamp
from .task import GRACE_SECONDS, WITHOUT_BLENDER, Outcome, Task, as_line

_START_SECONDS = 300.0
_MAX_LOG_BYTES = 1 << 16


def _command() -> list[str]:
    script = str(Path(__file__).with_name("start_worker.py"))
    bpy = sys.modules.get("bpy")
    if bpy is None or not bpy.app.binary_path:
        return [sys.executable, "-P", script]
    flags = ["--background", "--factory-startup", "--disable-autoexec", "--offline-mode"]
    return [bpy.app.binary_path, *flags, "--python-exit-code", "1", "--python", script]


class Worker:
    """A worker process. Only one thread at a time may run tasks on it, but any may stop it."""

    def __init__(self, threads: int, with_blender: bool = True) -> None:
        self._has_blender = with_blender
        # A killed Blender leaves its temporary files behind.
        self._cleanup = ExitStack()
        scratch = self._cleanup.enter_context(scratch_folder())
        self._log = (scratch / "log").open("a+b", buffering=0)
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
        # Left alone, numpy's BLAS starts a thread for each core, and they spin as it loads.
        shares = dict.fromkeys(("MESHPORT_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        environment = {**shares, **os.environ, **temporary}
        environment[WITHOUT_BLENDER] = "" if with_blender else "1"
        self._process, self._requests, self._replies = pipes.start(
            _command(), environment, self._log
        )
        self._messages: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._is_ready = self._was_stopped = False
        self._staging: set[Path] = set()
        threading.Thread(target=self._listen, daemon=True).start()

    def can_run(self, uses_blender: bool) -> bool:
        """Tells whether it is alive, and has loaded Blender if the task needs that."""
        is_alive = not self._was_stopped and self._process.poll() is None
        return is_alive and (self._has_blender or not uses_blender)

    def run(self, task: Task) -> Outcome:
        self._staging.clear()
        try:
            self._is_ready = self._is_ready or self._await("ready", _START_SECONDS) is not None
            with suppress(OSError, ValueError):  # it has ended, as the reply will show
                self._requests.write(as_line(task))
            reply = self._await("status", task.time_limit) if self._is_ready else None
        except Empty:
            self._end()
            limit = task.time_limit if self._is_ready else _START_SECONDS
            message = f"Stopped after {limit:g} seconds; if it needs longer, raise the timeout"
            return Outcome.failure("TIMED_OUT", message, self._take_log())
        if reply is None:
            return self._after_death()
        stamps = {name: Stamp(*fields) for name, fields in reply["stamps"].items()}
        outcome = replace(Outcome(**reply), stamps=stamps, log=self._take_log())
        if outcome.report.get("error", {}).get("code") == "CRASHED":
            self._end()  # the next task must not inherit whatever went wrong
        return outcome

    def stop(self) -> None:
        """Asks the worker to cancel its task and end."""
        self._was_stopped = True
        self._requests.close()

    def wait(self, deadline: float) -> None:
        """Waits for the worker to end. Kills it at `deadline`, a time of `time.monotonic`."""
        try:
            self._process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        self._end()
        self._log.close()
        self._cleanup.close()

    def _end(self) -> None:
        self.stop()
        self.wait(time.monotonic() + GRACE_SECONDS)
        for folder in self._staging:
            sweep(folder)

    def _listen(self) -> None:
        with self._replies, suppress(OSError, ValueError):  # a dying worker may leave half a line
            for line in self._replies:
                self._messages.put(json.loads(line))
        self._messages.put(None)

    def _await(self, key: str, seconds: float) -> dict[str, Any] | None:
        """Waits for the next message with that key. Returns None if the worker has ended."""
        deadline = time.monotonic() + seconds
        while True:
            message = self._messages.get(timeout=max(0, deadline - time.monotonic()))
            if message is None or key in message:
                return message
            self._staging.add(Path(message["staging"]))

    def _after_death(self) -> Outcome:
        was_stopped = self._was_stopped
        self._end()
        log, code = self._take_log(), self._process.returncode
        if was_stopped:
            return Outcome("stopped", log=log)
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
        if not self._is_ready:
            last_words = log.strip().rpartition("\n")[2]
            return Outcome.failure(
                "CRASHED", f"The worker did not start ({how}): {last_words}", log
            )
        cure = (
            "the file may be damaged or too large for the memory; --verbose shows Blender's words"
        )
        return Outcome.failure("CRASHED", f"The worker died ({how}); {cure}", log)

    def _take_log(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _MAX_LOG_BYTES))
        text = self._log.read().decode(errors="replace")
        self._log.truncate(0)
        self._log.seek(0)
        return text


class Workers:
    """Gives each calling thread a worker, and starts one only when none is idle."""

    def __init__(self, threads_each: int) -> None:
        self._threads_each = threads_each
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._is_closed = False

    def run(self, task: Task) -> Outcome:
        with self._changed:
            if self._is_closed:
                return Outcome("stopped")
            uses_blender = task.command not in COMMANDS or COMMANDS[task.command].uses_blender
            while self._idle and not self._idle[-1].can_run(uses_blender):
                self._idle.pop().close()
            try:
                worker = (
                    self._idle.pop() if self._idle else Worker(self._threads_each, uses_blender)
                )
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    full = write_error(Path(error.filename or "the worker's log"), error)
                    return Outcome.failure(full.code, full.message)
                return Outcome.failure("CRASHED", f"The worker did not start: {error}")
            self._busy.add(worker)
        try:
            return worker.run(task)
        finally:
            with self._changed:
                self._busy.remove(worker)
                self._idle.append(worker)
                self._changed.notify_all()

    def close(self) -> None:
        """Cancels the running tasks, and returns when nothing of them is left."""
        with self._changed:
            self._is_closed = True
            everyone = [*self._idle, *self._busy]
            for worker in everyone:
                worker.stop()
            deadline = time.monotonic() + GRACE_SECONDS
            for worker in everyone:
                worker.wait(deadline)
            self._changed.wait_for(lambda: not self._busy)
            while self._idle:
                self._idle.pop().close()
