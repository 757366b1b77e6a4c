"""The pool that a batch hands its tasks to, and its implementation on this machine."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from ..core.parallel import thread_count
from .blender_version import blender_version
from .task import Outcome, Task
from .workers import Workers


class Pool(NamedTuple):
    submit: Callable[[Task], Future[Outcome]]
    blenders: Collection[str]  # the versions that its workers run
    check: Callable[[], None] = lambda: None  # called often; raises Error if the pool is lost


@contextmanager
def on_this_machine(jobs: int | None, task_count: int) -> Iterator[Pool]:
    """Yields a pool of at most `jobs` workers. With fewer tasks, each worker gets more cores."""
    count = jobs or thread_count()
    workers = Workers(max(1, thread_count() // max(1, min(count, task_count))))
    with ThreadPoolExecutor(count, thread_name_prefix="meshport-batch") as threads:
        try:
            yield Pool(lambda task: threads.submit(workers.run, task), [blender_version()])
        finally:
            workers.close()
