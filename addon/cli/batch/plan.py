"""Turns jobs into tasks, one for each file, and refuses those that would tread on each other."""

import os
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ...api import EXPORTERS
from ...report import Error, quoted
from .globs import matching_files
from .jobs_file import PLACEHOLDER, Job
from .stamps import short_path
from .task import Task

_WILDCARD = re.compile(r"[*?[]")
_SUFFIXES = {exporter.command: exporter.suffix for exporter in EXPORTERS}


@dataclass
class Plan:
    tasks: list[Task] = field(default_factory=list)
    waits_for: dict[int, int] = field(default_factory=dict)  # the task that writes a task's input
    unmatched: list[Task] = field(default_factory=list)  # their input is a glob that found nothing


def make_plan(jobs: Sequence[Job], folder: Path, written: Container[str]) -> Plan:
    """A glob finds what earlier jobs are to write, but no other file that a batch has `written`."""
    plan = Plan()
    writers: dict[str, int] = {}
    readers: dict[str, Task] = {}
    outputs: list[str] = []
    for job in jobs:
        for task in _tasks(job, folder, outputs, written, plan.unmatched):
            if task.input:
                source = _identity(folder / task.input)
                readers[source] = task
                if source in writers:
                    plan.waits_for[len(plan.tasks)] = writers[source]
            if task.output:
                target = _identity(folder / task.output)
                start = f"Job {job.number} ({task}) would write {quoted(task.output)}"
                if target in writers:
                    cure = "give each its own output, as with {folder}/{stem}"
                    other = plan.tasks[writers[target]]
                    raise Error("BAD_OPTION", f"{start}, and so would {other}; {cure}")
                if target in readers:
                    cure = "write elsewhere, or put the job that writes it first"
                    raise Error("BAD_OPTION", f"{start}, the input of {readers[target]}; {cure}")
                writers[target] = len(plan.tasks)
                outputs.append(task.output)
            plan.tasks.append(task)
    return plan


def _identity(path: Path) -> str:
    """Letter case is ignored, as Windows and macOS do."""
    return os.path.realpath(path).casefold()


def _tasks(
    job: Job, folder: Path, planned: list[str], written: Container[str], unmatched: list[Task]
) -> Iterable[Task]:
    if not job.patterns:
        return [replace(job.template, output=_output(job.template, folder, {}))]
    tasks: dict[str, Task] = {}
    for given in job.patterns:
        pattern = short_path(Path(given), folder)
        parts = PurePosixPath(pattern).parts
        if _WILDCARD.search(pattern) and not (folder / pattern).is_file():
            fixed = len(list(takewhile(lambda part: not _WILDCARD.search(part), parts)))
            found = {name for name in _files(pattern, folder) if name not in written}
            found |= {name for name in planned if _matches(PurePosixPath(name).parts, parts)}
        else:
            fixed, found = len(parts) - 1, {pattern}
        if not found:
            unmatched.append(replace(job.template, input=given, output=None))
        for name in sorted(found):
            path = PurePosixPath(name)
            values = {"stem": path.stem, "folder": "/".join(path.parts[fixed:-1]) or "."}
            output = _output(job.template, folder, values)
            tasks.setdefault(name, replace(job.template, input=name, output=output))
    return tasks.values()


def _files(pattern: str, folder: Path) -> Iterable[str]:
    return (short_path(Path(name), folder) for name in matching_files(pattern, folder))


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_matches(parts[skip:], pattern[1:]) for skip in range(len(parts) + 1))
    return bool(parts) and fnmatch(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _output(template: Task, folder: Path, values: dict[str, str]) -> str | None:
    if template.output is None:
        return None
    text = PLACEHOLDER.sub(lambda match: values[match[1].lower()], template.output)
    suffix = _SUFFIXES.get(template.command, "")
    if suffix and text.endswith("/"):
        raise Error("BAD_OPTION", f"{quoted(text)} is a folder; add {{stem}}{suffix} to it")
    return short_path(Path(text if text.lower().endswith(suffix) else text + suffix), folder)
