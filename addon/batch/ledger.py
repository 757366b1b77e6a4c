"""Remembers finished tasks beside the jobs file, so that the next run can skip them.

An entry is added as each one ends, so a killed batch loses nothing. The ledger is only a cache:
an entry that is damaged, or from another version, means that its task runs again.
"""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .. import _native
from ..core.report import Error, Report
from .ledger_file import Entry, LedgerFile
from .listings import Listings
from .stamps import Stamp, restamp, short_path
from .task import Outcome, Task


class Ledger:
    def __init__(self, jobs_file: Path, report: Report) -> None:
        self._folder = jobs_file.parent
        self._file = LedgerFile(jobs_file)
        self._report = report
        self._outcomes: dict[str, Outcome] = {}
        self._listings = Listings()
        self._stamps: dict[object, Stamp] = {}
        self.written: set[str] = set()  # every file that the remembered tasks wrote
        for entry in self._file.read():
            with suppress(ValueError, TypeError):
                self._load(entry)

    def up_to_date(self, task: Task, blenders: Container[str]) -> Outcome | None:
        """Returns the earlier outcome, if nothing that the task read or wrote has changed since.

        `blenders` are the versions that would run it now.
        """
        earlier = self._outcomes.get(task.key())
        if earlier is None or earlier.blender not in blenders:
            return None
        for name, stamp in earlier.stamps.items():
            now = restamp(self._folder / name, stamp, self._stamps)
            if now is None:
                return None
            earlier.stamps[name] = now
        for folder, name, digest in earlier.searches:
            if self._listings.digest(self._folder / folder, name) != digest:
                return None
        files = [str(self._folder / name) for name in earlier.report["files"]]
        return replace(earlier, status="skipped", report=earlier.report | {"files": files})

    def add(self, task: Task, outcome: Outcome) -> None:
        files = [short_path(Path(name), self._folder) for name in outcome.report["files"]]
        key = task.key()
        self._outcomes[key] = replace(outcome, report=outcome.report | {"files": files}, log="")
        self._listings = Listings()  # the task may have added names
        try:
            self._file.append(self._entry(key))
        except Error as error:
            self._warn(error)

    def keep_only(self, tasks: Iterable[Task]) -> None:
        keys = [key for task in tasks if (key := task.key()) in self._outcomes]
        if self._outcomes:
            try:
                self._file.replace(map(self._entry, keys))
            except Error as error:
                self._warn(error)

    def _load(self, entry: Entry) -> None:
        self.written.update(entry[2]["files"])
        version, key, report, stamps, searches, blender = entry
        if version == _native.VERSION and "warnings" in report:
            self._outcomes[key] = Outcome(
                "done",
                report,
                {name: Stamp(*fields) for name, fields in stamps.items()},
                [(str(folder), str(name), digest) for folder, name, digest in searches],
                str(blender),
            )

    def _entry(self, key: str) -> Entry:
        done = self._outcomes[key]
        return [_native.VERSION, key, done.report, done.stamps, done.searches, done.blender]

    def _warn(self, error: Error) -> None:
        self._report.warn("NOT_REMEMBERED", f"The next run will repeat these jobs. {error}")
