"""Hands tasks to a Dask cluster. Each of its threads drives a worker process, as ours do here."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ... import _native
from ...parallel import thread_count
from ...report import Error, quoted
from .task import Outcome, Task
from .workers import Workers

_CONNECT_SECONDS = 30

_workers_of: dict[str, Workers] = {}  # on a node of the cluster, for each batch under way


@contextmanager
def on_cluster(address: str) -> Iterator[Callable[[Task], Any]]:
    """Gives a function that submits a task, and returns its future."""
    try:
        from distributed import Client
    except ImportError:
        cure = "install Meshport with pip and its [cluster] extra, here and on the cluster"
        raise Error("NO_CLUSTER", f"--scheduler needs Dask; {cure}") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cure = "give the address that `dask scheduler` prints"
        raise Error("NO_CLUSTER", f"Cannot reach {quoted(address)} ({error}); {cure}") from None
    batch = secrets.token_hex(8)
    futures = []

    def submit(task: Task) -> Any:
        futures.append(client.submit(_run_on_node, batch, _native.VERSION, task, pure=False))
        return futures[-1]

    try:
        yield submit
    finally:
        with client, suppress(OSError):
            client.cancel([future for future in futures if not future.done()])
            client.run(_end_on_node, batch, on_error="ignore")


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
