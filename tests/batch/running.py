"""A folder with a jobs file, and `meshport batch` run on it as users do."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

TEXTURES = (
    '[[job]]\ncommand = "texture"\ninput = "art/**/*.png"\noutput = "out/{folder}/{stem}.dds"\n'
)

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses named pipes and /proc")


def paint(path, shade=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8), (shade, 90, 200)).save(path)


def never_ending(path):
    """Whoever opens this file to read it hangs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    os.mkfifo(path)


@contextmanager
def started(folder, jobs, *flags):
    (folder / "jobs.toml").write_text(jobs, "utf-8")
    command = [sys.executable, "-m", "meshport", "batch", str(folder / "jobs.toml"), *flags]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, timeout=120):
    """The exit code, and the JSON report."""
    text, _ = process.communicate(timeout=timeout)
    return process.returncode, json.loads(text)


def batch(folder, jobs, *flags):
    with started(folder, jobs, "--json", *flags) as process:
        return finish(process)


def results(report):
    """Each input's status, or its error code if it failed."""
    jobs = report["stats"]["jobs"]
    return {job["input"]: job.get("error", {}).get("code", job["status"]) for job in jobs}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(word) for path in lists for word in path.read_text().split()]


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
