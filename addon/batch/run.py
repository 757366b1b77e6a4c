"""Drives a plan to its end, here or on a cluster."""

import signal
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from ..core.report import Inspection, Progress, Report, quoted
from ..core.terminal import progress_bar, show
from .cluster import on_cluster
from .jobs_file import read_jobs
from .ledger import Ledger
from .options import BatchOptions
from .plan import Plan, make_plan
from .pool import Pool, on_this_machine
from .rounds import affected_tasks, written_files
from .summary import summarise
from .task import Outcome

_POLL_SECONDS = 0.1


def run_batch(path: Path, options: BatchOptions, *, verbose: bool) -> Inspection:
    path = path.parent.resolve() / path.name  # workers see the folder as getcwd gives it
    jobs = read_jobs(path, options.timeout)
    report = Report()
    ledger = Ledger(path, report)
    plan = make_plan(jobs, path.parent, ledger.written)
    place = (
        on_cluster(options.scheduler, options.timeout)
        if options.scheduler
        else on_this_machine(options.jobs, len(plan.tasks))
    )
    with place as pool, _stop_requests() as stop, progress_bar() as draw:
        dispatcher = _Dispatcher(plan, ledger, pool, force=options.force, verbose=verbose)
        dispatcher.drive(stop, draw)
    dispatcher.collect_late()
    if not stop.is_set():  # a stopped plan may lack tasks that the ledger should keep
        ledger.keep_only(plan.tasks)
    return summarise(plan, dispatcher.outcomes, report)._replace(interrupted=stop.is_set())


class _Dispatcher:
    """Hands out tasks in rounds. The files of one round may give later jobs work for the next."""

    def __init__(
        self, plan: Plan, ledger: Ledger, pool: Pool, *, force: bool, verbose: bool
    ) -> None:
        self.outcomes: dict[int, Outcome] = {}
        self._plan = plan
        self._tasks = plan.tasks
        self._ledger = ledger
        self._pool = pool
        self._force = force
        self._verbose = verbose
        self._ready: deque[int] = deque()
        self._finished: SimpleQueue[tuple[int, Future[Outcome]]] = SimpleQueue()
        self._waiting: dict[int, list[int]] = defaultdict(list)

    def drive(self, stop: threading.Event, draw: Callable[[Progress], None] | None) -> None:
        while due := [index for index in range(len(self._tasks)) if index not in self.outcomes]:
            self._run_round(due, stop, draw)
            if stop.is_set():
                return
            results = {index: self.outcomes[index] for index in due}
            for index in affected_tasks(self._plan, self.outcomes, results):
                if not self._ledger.up_to_date(self._tasks[index], self._pool.blenders):
                    del self.outcomes[index]
            self._plan.add_written_files(written_files(self._plan, results))

    def collect_late(self) -> None:
        """Records the tasks that ended just as the batch stopped, as their files are written."""
        while not self._finished.empty():
            index, future = self._finished.get()
            if _outcome(future).status == "done":
                self._finish(index, future)

    def _run_round(
        self, due: list[int], stop: threading.Event, draw: Callable[[Progress], None] | None
    ) -> None:
        for index in due:
            writer = self._plan.waits_for.get(index)
            if writer is None or writer in self.outcomes:
                self._ready.append(index)
            else:
                self._waiting[writer].append(index)
        while len(self.outcomes) < len(self._tasks) and not stop.is_set():
            if self._ready:
                self._start(self._ready.popleft())
            with suppress(Empty):
                self._finish(*self._finished.get(block=not self._ready, timeout=_POLL_SECONDS))
            self._pool.check()
            if draw:
                done, total = len(self.outcomes), len(self._tasks)
                draw(Progress(done / total, f"{done:,} of {total:,} jobs"))

    def _start(self, index: int) -> None:
        task = self._tasks[index]
        earlier = None if self._force else self._ledger.up_to_date(task, self._pool.blenders)
        if earlier:
            self._set_outcome(index, earlier)
        else:
            future = self._pool.submit(task)
            future.add_done_callback(lambda done: self._finished.put((index, done)))

    def _finish(self, index: int, future: Future[Outcome]) -> None:
        outcome = _outcome(future)
        if self._verbose:
            show(f"== {self._tasks[index]}\n{outcome.log}".rstrip(), sys.stderr)
        if outcome.status == "done":
            self._ledger.add(self._tasks[index], outcome)
        self._set_outcome(index, replace(outcome, log=""))

    def _set_outcome(self, index: int, outcome: Outcome) -> None:
        self.outcomes[index] = outcome
        for reader in self._waiting.pop(index, ()):
            if outcome.status in ("done", "skipped"):
                self._ready.append(reader)
            else:
                message = f"{quoted(self._tasks[reader].input)} was not written; mend that job"
                self._set_outcome(reader, Outcome.failure("NOT_FOUND", message))


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except Exception as error:  # a lost node, or one without Meshport, fails only its tasks
        return Outcome.failure("CRASHED", f"{type(error).__name__}: {error}")


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Yields a flag that Ctrl-C and `kill` set, so the batch can stop its workers and sum up."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
