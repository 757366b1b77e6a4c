"""Remembers finished tasks beside the jobs file, so that the next run can skip them.

A line of JSON is added as each one ends, so a killed batch loses nothing. The file is only a
cache: a line that is damaged, or from another version, means that its task runs again.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ... import _native
from ...files import write_error
from ...output import Output
from ...report import Error, Report
from .stamps import renewed, short_path
from .task import Outcome, Task


class Ledger:
    def __init__(self, jobs_file: Path, report: Report) -> None:
        self._path = jobs_file.with_name(f".{jobs_file.name}.done")
        self._report = report
        self._outcomes: dict[str, Outcome] = {}
        self.written: set[str] = set()  # every file that the remembered tasks wrote
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError, LookupError, RecursionError):
                    self._load(line)

    def up_to_date(self, task: Task) -> Outcome | None:
        """The earlier outcome, if no file that it read or wrote has changed since."""
        earlier = self._outcomes.get(task.key())
        if earlier is None:
            return None
        for name, stamp in earlier.stamps.items():
            now = renewed(self._path.parent / name, stamp)
            if now is None:
                return None
            earlier.stamps[name] = now
        files = [str(self._path.parent / name) for name in earlier.report["files"]]
        return Outcome("skipped", earlier.report | {"files": files}, earlier.stamps)

    def add(self, task: Task, outcome: Outcome) -> None:
        files = [short_path(Path(name), self._path.parent) for name in outcome.report["files"]]
        key = task.key()
        self._outcomes[key] = Outcome("done", outcome.report | {"files": files}, outcome.stamps)
        try:
            with self._path.open("ab") as file:
                file.write(self._line(key))
        except OSError as error:
            self._warn(write_error(self._path, error))

    def keep_only(self, tasks: Iterable[Task]) -> None:
        keys = [key for task in tasks if (key := task.key()) in self._outcomes]
        if self._outcomes:
            try:
                with Output() as output:
                    output.write(self._path, b"".join(map(self._line, keys)))
            except Error as error:
                self._warn(error)

    def _load(self, line: bytes) -> None:
        version, key, report, stamps = json.loads(line)
        self.written.update(name for name in report["files"] if isinstance(name, str))
        if version == _native.VERSION and "warnings" in report:
            whole = {name: (size, date, hash) for name, (size, date, hash) in dict(stamps).items()}
            self._outcomes[key] = Outcome("done", report, dict(whole))

    def _line(self, key: str) -> bytes:
        outcome = self._outcomes[key]
        return json.dumps([_native.VERSION, key, outcome.report, outcome.stamps]).encode() + b"\n"

    def _warn(self, error: Error) -> None:
        self._report.warn("NOT_REMEMBERED", f"The next run will repeat these jobs. {error}")
