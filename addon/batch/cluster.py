"""Hands tasks to a Dask cluster. Each thread of a Dask worker drives one worker process."""

import logging
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from .. import _native
from ..core.parallel import thread_count
from ..core.report import Error, quoted
from ..core.terminal import show
from .blender_version import blender_version
from .pool import Pool
from .task import Outcome, Task
from .workers import Workers

# How long a scheduler may take to answer: the batch's time limit, within these bounds.
_MIN_PATIENCE_SECONDS, _MAX_PATIENCE_SECONDS = 10.0, 30.0
_POLL_SECONDS = 0.25

_workers_of: dict[str, Workers] = {}  # on a node of the cluster, for each batch under way


@contextmanager
def on_cluster(address: str, time_limit: float) -> Iterator[Pool]:
    """Connects to a scheduler, and yields the pool of its workers."""
    try:
        from distributed import Client
    except ImportError:
        cure = "install Meshport with pip and its [cluster] extra, here and on the cluster"
        raise Error("NO_CLUSTER", f"--scheduler needs Dask; {cure}") from None
    _require_online_access()
    logging.disable()  # Dask logs tracebacks for a lost connection, also as the program exits
    patience = min(max(time_limit, _MIN_PATIENCE_SECONDS), _MAX_PATIENCE_SECONDS)
    try:
        client = Client(address, timeout=patience, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "give the address that `dask scheduler` prints"
        reason = " ".join(str(error).split())
        raise Error("NO_CLUSTER", f"Cannot reach {quoted(address)} ({reason}); {cure}") from None
    cluster = _Cluster(client, address, patience)
    try:
        yield Pool(cluster.submit, cluster.blenders(), cluster.check)
    finally:
        cluster.close()


def _require_online_access() -> None:
    """Refuses to connect from the Blender program, unless its user lets extensions go online."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.binary_path and not bpy.app.online_access:
        cure = "start it with --online-mode, or allow online access in its preferences"
        raise Error("NO_CLUSTER", f"--scheduler needs the network, and Blender is offline; {cure}")


class _Cluster:
    """A connection to a scheduler. One thread makes all blocking calls, as they may hang."""

    def __init__(self, client: Any, address: str, patience: float) -> None:
        self._client = client
        self._address = address
        self._patience = patience
        self._batch = secrets.token_hex(8)
        self._pending: dict[Any, tuple[Task, Future[Outcome]]] = {}  # by Dask's future
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._blenders: Future[set[str]] = Future()
        self._last_answer = time.monotonic()
        self._empty_since: float | None = None  # when the last worker left
        self._has_said_empty = self._is_closing = False
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def blenders(self) -> set[str]:
        """Returns the nodes' versions of Blender, or this machine's if there are no nodes yet."""
        while True:
            self.check()
            with suppress(TimeoutError):
                return self._blenders.result(_POLL_SECONDS) or {blender_version()}

    def submit(self, task: Task) -> Future[Outcome]:
        result: Future[Outcome] = Future()
        try:
            remote = self._client.submit(
                _run_on_node, self._batch, _native.VERSION, task, pure=False
            )
            self._pending[remote] = task, result
            remote.add_done_callback(self._finished.put)
        except Exception:  # a closed client raises just this class
            self.check()
            raise
        return result

    def check(self) -> None:
        """Raises Error if the scheduler is lost, and says so when tasks wait for a first worker."""
        if self._is_lost():
            cure = "start it and run the batch again, which goes on where it stopped"
            raise Error("NO_CLUSTER", f"Lost the scheduler {quoted(self._address)}; {cure}")
        is_empty = self._empty_since is not None and bool(self._pending)
        if is_empty and not self._has_said_empty:
            show(f"meshport: {self._no_workers()}; waiting up to the time limit", sys.stderr)
        self._has_said_empty = is_empty

    def close(self) -> None:
        """Cancels the batch's tasks and ends its workers, if the scheduler still answers."""
        is_lost = self._is_lost()
        self._is_closing = True
        self._thread.join(0 if is_lost else self._patience)
        with suppress(OSError):  # TimeoutError is one
            self._client.close(timeout=1)

    def _is_lost(self) -> bool:
        is_silent = time.monotonic() - self._last_answer > self._patience
        return is_silent or self._client.status != "running" or not self._thread.is_alive()

    def _no_workers(self) -> str:
        return f"The scheduler {quoted(self._address)} has no workers"

    def _watch(self) -> None:
        # Dask raises many classes for a lost connection. `check` notices that this thread ended.
        with suppress(Exception):
            versions = self._client.run(blender_version, on_error="ignore")
            self._blenders.set_result(set(versions.values()))
            while not self._is_closing:
                self._count_workers()
                deadline = time.monotonic() + _POLL_SECONDS
                with suppress(Empty):
                    while (seconds := deadline - time.monotonic()) > 0:
                        self._collect(self._finished.get(timeout=seconds))
            self._client.cancel(list(self._pending))
            self._client.run(_end_on_node, self._batch, on_error="ignore")

    def _count_workers(self) -> None:
        """Fails each task that has waited for a worker for longer than its time limit."""
        has_workers = bool(self._client.nthreads())
        now = self._last_answer = time.monotonic()
        self._empty_since = None if has_workers else self._empty_since or now
        if self._empty_since is None:
            return
        waited = now - self._empty_since
        late = [
            remote for remote, (task, _) in self._pending.copy().items() if task.time_limit < waited
        ]
        if late:
            self._client.cancel(late)
        for task, result in map(self._pending.pop, late):
            cause = f"{self._no_workers()} after {task.time_limit:g} seconds"
            result.set_result(
                Outcome.failure("TIMED_OUT", f"{cause}; start one with `dask worker`")
            )

    def _collect(self, remote: Any) -> None:
        if remote not in self._pending:
            return
        _, result = self._pending.pop(remote)
        try:
            result.set_result(remote.result())
        except Exception as error:
            self._client.nthreads()  # raises if the fault is the scheduler's, and not this task's
            result.set_exception(error)
        self._last_answer = time.monotonic()


def _run_on_node(batch: str, version: str, task: Task) -> Outcome:
    from distributed import get_worker

    if version != _native.VERSION:
        message = f"A node has Meshport {_native.VERSION}; install {version} on all of them"
        return Outcome.failure("NO_CLUSTER", message)
    threads = max(1, thread_count() // get_worker().state.nthreads)
    return _workers_of.setdefault(batch, Workers(threads)).run(task)


def _end_on_node(batch: str) -> None:
    # The closed pool stays, and turns away a task that was already on its way.
    _workers_of.setdefault(batch, Workers(1)).close()
