"""Many small .blend files through one batch, beside one process for each."""

import subprocess
import sys
import time
from pathlib import Path

import bpy

from tests.batch.running import children, finish, started
from tests.benchmarks.measure import Result, compared
from tests.scenes import add_cube, reset

FILES = 200
PEER_FILES = 20  # each costs the peer the same, so its time is scaled from these
JOBS = '[[job]]\ncommand = "vmd"\ninput = "*.blend"\noutput = "batch/{stem}.vmd"\n'


def save_files(folder, count):
    for index in range(count):
        reset()
        for number in range(3):
            add_cube(f"Crate {number}").location = (3 * number, index / 10, 0)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{index:04}.blend"))


def run(folder):
    save_files(folder, FILES)
    start = time.perf_counter()
    for path in sorted(folder.glob("*.blend"))[:PEER_FILES]:
        words = ["vmd", path, "-o", folder / "alone" / f"{path.stem}.vmd"]
        subprocess.run([sys.executable, "-m", "meshport", *words], check=True, capture_output=True)
    alone = (time.perf_counter() - start) * FILES / PEER_FILES

    # One worker, since the peer also takes one file at a time.
    start = time.perf_counter()
    with started(folder, JOBS, "--json", "--jobs", "1") as process:
        sizes = list(resident_sizes(process, folder / ".jobs.toml.done"))
        assert finish(process)[1]["stats"]["done"] == FILES
    ours = time.perf_counter() - start
    yield compared(f"{FILES} small files, one worker", ours, alone, 10)
    yield worker_memory(sizes)


def worker_memory(sizes):
    first, last = sizes[0], max(sizes[-3:])
    figure = f"{last / 1e6:.0f} MB at the last files, {first / 1e6:.0f} MB after the first"
    return Result("the worker's memory", figure, "at most 5% more", last <= 1.05 * first)


def resident_sizes(process, ledger):
    """Of the worker, from its first finished file until its last ones."""
    while process.poll() is None:
        done = ledger.read_bytes().count(b"\n") if ledger.exists() else 0
        if done >= FILES - 5:
            return
        if done:
            yield 4096 * int(Path(f"/proc/{children(process)[0]}/statm").read_text().split()[1])
        time.sleep(0.02)
