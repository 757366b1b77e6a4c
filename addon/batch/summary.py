"""One report for the whole batch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.report import Inspection, Report, quoted
from .plan import Plan
from .stamps import short_path
from .task import Outcome, Task


def summarise(plan: Plan, outcomes: Mapping[int, Outcome], report: Report) -> Inspection:
    order = sorted(range(len(plan.tasks)), key=plan.job_numbers.__getitem__)
    results = [(plan.tasks[index], outcomes.get(index, Outcome("stopped"))) for index in order]
    results += [(task, Outcome.failure(error.code, error.message)) for task, error in plan.refused]
    for task in plan.unmatched:
        message = f"No file matches; the pattern is relative to {quoted(task.folder)}"
        results.append((task, Outcome.failure("NOT_FOUND", message)))
    lines, jobs = [], []
    for task, outcome in results:
        report.files += map(Path, outcome.report.get("files", ()))
        for warning in outcome.report.get("warnings", ()):
            report.warn(warning["code"], f"{task}: {warning['message']}", warning["count"])
        if outcome.status == "failed":
            lines.append(f"failed: {task}: {outcome.report['error']['message']}")
        names = {"command": task.command, "input": task.input, "output": task.output}
        jobs.append(names | {"status": outcome.status} | outcome.report)
    report.files = list(dict.fromkeys(report.files))
    _warn_of_clashes(results, report)

    counts = Counter(outcome.status for _, outcome in results)
    report.stats = {status: counts[status] for status in ("done", "skipped", "failed", "stopped")}
    report.stats["jobs"] = jobs
    line = f"{counts['done']:,} done, {counts['skipped']:,} up to date, {counts['failed']:,} failed"
    if counts["stopped"]:
        line += f", {counts['stopped']:,} stopped; run it again to go on"
    return Inspection(report, [*lines, line], valid=not (counts["failed"] or counts["stopped"]))


def _warn_of_clashes(results: Sequence[tuple[Task, Outcome]], report: Report) -> None:
    """Warns when two tasks wrote different files of one name, which the plan cannot foresee."""
    writers: dict[str, tuple[Task, str]] = {}
    for task, outcome in results:
        for file in outcome.report.get("files", ()):
            name = short_path(Path(file), Path(task.folder))
            digest = outcome.stamps[name].digest if name in outcome.stamps else ""
            first, first_digest = writers.setdefault(name, (task, digest))
            if digest != first_digest:
                cure = "give each job a folder of its own"
                message = f"{first} and {task} wrote different files as {quoted(name)}; {cure}"
                report.warn("SAME_FILE", message)
