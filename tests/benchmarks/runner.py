"""Runs each benchmark in a process of its own, and compares its figures with the recorded ones."""

import json
import subprocess
import sys
import tempfile
import time

from tests.paths import ROOT

from . import record
from .measure import Result

NOT_RUN = "NOT RUN"  # the label of a benchmark's only result when it lacks a tool or the samples


def run_benchmark(name, package=__package__):
    """Returns the results, and whether the benchmark came to its end. Prints both."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as lines:
        module = f"{package}.bench_{name}"
        command = [sys.executable, "-m", f"{__package__}.worker", module, folder, lines.name]
        process = subprocess.run(
            command, cwd=ROOT, capture_output=True, text=True, errors="replace", check=False
        )
        results = [Result(*json.loads(line)) for line in lines]
    for result in results:
        print(f"{name}: {result}")
    if process.returncode:
        print(*process.stderr.splitlines()[-20:], sep="\n")
    print(f"{name} took {time.monotonic() - start:.0f} s", flush=True)
    return results, process.returncode == 0


def check(name, page, run=run_benchmark):
    """Returns a benchmark's failures: a crash, or figures that are clearly worse in two tries."""
    recorded = record.figures(page.read_text("utf-8"), name)
    results, finished = run(name)
    worse = record.regressions(results, recorded)
    if finished and worse:
        print(f"{name}: trying again, for {'; '.join(sorted(worse))}", flush=True)
        results, finished = run(name)
        worse &= record.regressions(results, recorded)
    if not finished:
        return [f"{name} crashed"]
    for result in results:
        if result.label not in {*recorded, NOT_RUN}:
            print(f"{name}: {result.label}: not recorded yet")
    return [
        f"{name}: {result.label}: {result.figure}, but {recorded[result.label]} is recorded"
        for result in results
        if result.label in worse
    ]


def renew(name, page, run=run_benchmark):
    """Rewrites a benchmark's table, unless it crashed or could not run. Returns its failures."""
    results, finished = run(name)
    labels = [result.label for result in results]
    if not finished or NOT_RUN in labels:
        return [f"{name} {'did not run' if finished else 'crashed'}, and keeps its table"]
    page.write_text(record.with_results(page.read_text("utf-8"), name, results), "utf-8")
    return [] if len(set(labels)) == len(labels) else [f"{name} uses a label twice"]
