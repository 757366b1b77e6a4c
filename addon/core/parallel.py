"""Spreads GIL-free C calls over the processor, and keeps their results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, TypeVar

from .report import Error, quoted

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")

_MAX_THREADS = 16  # past this the disk and the one writing thread set the pace


class _Started(threading.local):
    """The pools that the calling thread has started and not yet joined, by their queue's id."""

    def __init__(self) -> None:
        self.pools: dict[int, ThreadPoolExecutor] = {}


_started = _Started()


def thread_count() -> int:
    chosen = os.environ.get("MESHPORT_THREADS", "").strip()
    if chosen:
        if not chosen.isdecimal() or int(chosen) < 1:
            raise Error(
                "BAD_OPTION", f"MESHPORT_THREADS is {quoted(chosen)}; use a whole number from 1"
            )
        return int(chosen)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MAX_THREADS)


def in_order(
    calls: Iterable[Callable[[], T]], *, is_small: bool = False
) -> Generator[T, None, None]:
    """Yields each call's result. Only a few run ahead, so that big output streams.

    `calls` is advanced on the caller's thread and may use Blender; the calls themselves may not.
    Closing the generator waits for the running ones. Work that `is_small` starts no threads.
    """
    threads = thread_count()
    if threads == 1 or is_small:
        yield from (call() for call in calls)
        return

    from concurrent.futures import ThreadPoolExecutor  # slow to load: it brings logging

    pending: deque[Future[T]] = deque()
    pools, key = _started.pools, id(pending)
    try:
        for call in calls:
            if key not in pools:  # at first, and after each `join_threads`
                pools[key] = ThreadPoolExecutor(threads, thread_name_prefix="meshport")
            pending.append(pools[key].submit(call))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if pool := pools.pop(key, None):
            pool.shutdown(cancel_futures=True)


def join_threads() -> None:
    """Finishes the calls that `in_order` has run ahead, and ends their threads.

    No result is lost: a generator that is advanced again starts new threads.
    """
    while _started.pools:
        _started.pools.popitem()[1].shutdown()
