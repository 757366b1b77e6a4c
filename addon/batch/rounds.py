"""Finds the work that one round of a batch causes. A job depends only on the jobs above it."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from .plan import Plan, path_key
from .stamps import short_path
from .task import Outcome


def written_files(plan: Plan, results: Mapping[int, Outcome]) -> dict[str, int]:
    """Returns the files of these tasks, each with the number of the first job that wrote it."""
    files: dict[str, int] = {}
    for index, outcome in results.items():
        number, folder = plan.job_numbers[index], Path(plan.tasks[index].folder)
        for file in outcome.report.get("files", ()):
            name = short_path(Path(file), folder)
            files[name] = min(number, files.get(name, number))
    return files


def affected_tasks(
    plan: Plan, outcomes: Mapping[int, Outcome], results: Mapping[int, Outcome]
) -> list[int]:
    """Returns the tasks that may have read a file before the last round wrote it.

    `results` are that round's outcomes, and `outcomes` those of all tasks.
    """
    done = {index: outcome for index, outcome in results.items() if outcome.status == "done"}
    if not done:
        return []
    folder = plan.tasks[0].folder
    first_job = min(plan.job_numbers[index] for index in done)
    later = [index for index in outcomes if plan.job_numbers[index] > first_job]
    writers: dict[str, int] = {}  # of the files, and of the folders above them
    for name, number in written_files(plan, done).items() if later else ():
        path = Path(path_key(Path(folder, name)))
        for place in map(str, (path, *path.parents)):
            writers[place] = min(number, writers.get(place, number))

    def dependencies(index: int) -> Iterator[str]:
        outcome, source = outcomes[index], plan.tasks[index].input
        has_waited = index in results and plan.waits_for.get(index) in done
        if outcome.status == "failed" and source and not has_waited:
            yield source
        yield from outcome.stamps
        yield from (searched for searched, _, _ in outcome.searches)

    def is_affected(index: int) -> bool:
        number = plan.job_numbers[index]
        keys = (path_key(Path(folder, name)) for name in dependencies(index))
        return any(writers.get(key, number) < number for key in keys)

    return list(filter(is_affected, later))
