"""Drives a plan to its end, here or on a cluster."""

import signal
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from ...parallel import thread_count
from ...report import Inspection, Progress, Report, quoted
from ..terminal import progress_bar, show
from .cluster import on_cluster
from .jobs_file import read_jobs
from .ledger import Ledger
from .options import BatchOptions
from .plan import Plan, make_plan
from .summary import summarise
from .task import Outcome, Task
from .workers import Workers

_POLL_SECONDS = 0.1


def run_batch(path: Path, options: BatchOptions, *, verbose: bool) -> Inspection:
    path = path.parent.resolve() / path.name  # workers see the folder as getcwd gives it
    jobs = read_jobs(path, options.timeout)
    report = Report()
    ledger = Ledger(path, report)
    plan = make_plan(jobs, path.parent, ledger.written)
    run = _Run(plan, ledger, force=options.force, verbose=verbose)
    place = on_cluster(options.scheduler) if options.scheduler else _here(plan, options.jobs)
    with place as submit, _stop_requests() as stop, progress_bar() as draw:
        run.drive(submit, stop, draw)
    run.collect_late()
    ledger.keep_only(plan.tasks)
    return summarise(plan, run.outcomes, report)._replace(interrupted=stop.is_set())


class _Run:
    def __init__(self, plan: Plan, ledger: Ledger, *, force: bool, verbose: bool) -> None:
        self.outcomes: dict[int, Outcome] = {}
        self._tasks = plan.tasks
        self._ledger = ledger
        self._force = force
        self._verbose = verbose
        self._ready = deque(i for i in range(len(plan.tasks)) if i not in plan.waits_for)
        self._finished: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self._waiting: dict[int, list[int]] = defaultdict(list)
        for reader, writer in plan.waits_for.items():
            self._waiting[writer].append(reader)

    def drive(
        self,
        submit: Callable[[Task], Any],
        stop: threading.Event,
        draw: Callable[[Progress], None] | None,
    ) -> None:
        while len(self.outcomes) < len(self._tasks) and not stop.is_set():
            if self._ready:
                self._start(self._ready.popleft(), submit)
            with suppress(Empty):
                self._finish(*self._finished.get(block=not self._ready, timeout=_POLL_SECONDS))
            if draw:
                done, total = len(self.outcomes), len(self._tasks)
                draw(Progress(done / total, f"{done:,} of {total:,} jobs"))

    def collect_late(self) -> None:
        """Those that were done just as the batch stopped have written their files."""
        while not self._finished.empty():
            index, future = self._finished.get()
            if _outcome(future).status == "done":
                self._finish(index, future)

    def _start(self, index: int, submit: Callable[[Task], Any]) -> None:
        earlier = None if self._force else self._ledger.up_to_date(self._tasks[index])
        if earlier:
            self._settle(index, earlier)
        else:
            future = submit(self._tasks[index])
            future.add_done_callback(lambda done: self._finished.put((index, done)))

    def _finish(self, index: int, future: Any) -> None:
        outcome = _outcome(future)
        if self._verbose:
            show(f"== {self._tasks[index]}\n{outcome.log}".rstrip(), sys.stderr)
        if outcome.status == "done":
            self._ledger.add(self._tasks[index], outcome)
        self._settle(index, Outcome(outcome.status, outcome.report, outcome.stamps))

    def _settle(self, index: int, outcome: Outcome) -> None:
        self.outcomes[index] = outcome
        for reader in self._waiting.pop(index, ()):
            if outcome.status in ("done", "skipped"):
                self._ready.append(reader)
            else:
                message = f"{quoted(self._tasks[reader].input)} was not written; mend that job"
                self._settle(reader, Outcome.failure("NOT_FOUND", message))


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except Exception as error:  # a lost node, or one without Meshport, fails only its tasks
        return Outcome.failure("CRASHED", f"{type(error).__name__}: {error}")
    return outcome


@contextmanager
def _here(plan: Plan, jobs: int | None) -> Iterator[Callable[[Task], Any]]:
    count = max(1, min(jobs or thread_count(), len(plan.tasks)))
    workers = Workers(max(1, thread_count() // count))
    with ThreadPoolExecutor(count, thread_name_prefix="meshport-batch") as pool:
        try:
            yield lambda task: pool.submit(workers.run, task)
        finally:
            workers.close()


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and `kill` only set a flag, so that the batch can stop its workers and sum up."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
