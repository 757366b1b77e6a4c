"""Turns jobs into tasks, one for each file, and refuses tasks whose files would clash."""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..core.report import Error, quoted
from ..features import EXPORTERS
from .globs import Pattern
from .jobs_file import PLACEHOLDER, Job
from .stamps import short_path
from .task import Task

_EXPORTERS = {exporter.command: exporter for exporter in EXPORTERS}


class Plan:
    def __init__(self, jobs: Sequence[Job], folder: Path) -> None:
        self.tasks: list[Task] = []
        self.job_numbers: list[int] = []  # of each task
        self.waits_for: dict[int, int] = {}  # the task that writes a task's input
        self.refused: list[tuple[Task, Error]] = []  # clashes that showed only during the run
        self._jobs = jobs
        self._folder = folder
        self._unmatched: dict[tuple[int, str], Task] = {}
        self._inputs: set[tuple[int, str | None]] = set()
        self._planned: list[str] = []  # the outputs of the jobs that were added
        self._writers: dict[str, int] = {}
        self._readers: dict[str, Task] = {}

    @property
    def unmatched(self) -> list[Task]:
        """The jobs' globs that have found nothing, each as the input of a task."""
        return list(self._unmatched.values())

    def add_job(self, job: Job, written: Container[str]) -> None:
        """Adds a job's tasks. Its globs find the outputs planned so far, but nothing `written`."""
        first = len(self.tasks)
        if not job.patterns:
            self._add(job, replace(job.template, output=_output(job.template, self._folder, {})))
        for given in job.patterns:
            text = short_path(Path(given), self._folder)
            pattern = Pattern(text, self._folder, self._planned)
            found = {text}
            if pattern.is_glob:
                on_disk = (short_path(Path(name), self._folder) for name in pattern.files())
                found = {name for name in on_disk if name not in written}
                found.update(filter(pattern.matches, self._planned))
            if not found:
                self._unmatched[job.number, given] = replace(job.template, input=given, output=None)
            for name in sorted(found):
                self._add(job, self._task(job, pattern, name))
        self._planned += (task.output for task in self.tasks[first:] if task.output)

    def add_written_files(self, files: Mapping[str, int]) -> None:
        """Adds tasks for the files that globs match, each given with the job that wrote it.

        Which textures and parts an export brings along is only known once it has run.
        """
        for job in self._jobs:
            for given in job.patterns:
                pattern = Pattern(short_path(Path(given), self._folder), self._folder, ())
                if not pattern.is_glob:
                    continue
                earlier = (name for name, number in files.items() if number < job.number)
                for name in sorted(filter(pattern.matches, earlier)):
                    self._unmatched.pop((job.number, given), None)
                    task = replace(job.template, input=name, output=None)
                    try:
                        task = self._task(job, pattern, name)
                        self._add(job, task)
                    except Error as error:
                        self.refused.append((task, error))

    def _task(self, job: Job, pattern: Pattern, name: str) -> Task:
        values = {"stem": PurePosixPath(name).stem, "folder": pattern.matched_folders(name)}
        return replace(job.template, input=name, output=_output(job.template, self._folder, values))

    def _add(self, job: Job, task: Task) -> None:
        if (job.number, task.input) in self._inputs:
            return
        self._inputs.add((job.number, task.input))
        source = path_key(self._folder / task.input) if task.input else None
        if source:
            self._readers[source] = task
        if task.output:
            self._claim_output(job, task, task.output)
        if source in self._writers:
            self.waits_for[len(self.tasks)] = self._writers[source]
        self.tasks.append(task)
        self.job_numbers.append(job.number)

    def _claim_output(self, job: Job, task: Task, output: str) -> None:
        target = path_key(self._folder / output)
        start = f"Job {job.number} ({task}) would write {quoted(output)}"
        if target in self._writers:
            cure = "give each its own output, as with {folder}/{stem}"
            other = self.tasks[self._writers[target]]
            raise Error("BAD_OPTION", f"{start}, and so would {other}; {cure}")
        if target in self._readers:
            cure = "write elsewhere, or put the job that writes it first"
            raise Error("BAD_OPTION", f"{start}, the input of {self._readers[target]}; {cure}")
        self._writers[target] = len(self.tasks)


def make_plan(jobs: Sequence[Job], folder: Path, written: Container[str]) -> Plan:
    """Plans the tasks that are known before any has run. `written` are earlier runs' outputs."""
    plan = Plan(jobs, folder)
    for job in jobs:
        plan.add_job(job, written)
    return plan


def path_key(path: Path) -> str:
    """Returns a key for a file that need not exist. It ignores case, as Windows and macOS do."""
    return os.path.realpath(path).casefold()


def _output(template: Task, folder: Path, values: dict[str, str]) -> str | None:
    if template.output is None:
        return None
    text = PLACEHOLDER.sub(lambda match: values[match[1].lower()], template.output)
    exporter = _EXPORTERS.get(template.command)
    suffix = exporter.suffix_for(text) if exporter else ""
    if suffix and text.endswith("/"):
        raise Error("BAD_OPTION", f"{quoted(text)} is a folder; add {{stem}}{suffix} to it")
    return short_path(Path(text if text.lower().endswith(suffix) else text + suffix), folder)
