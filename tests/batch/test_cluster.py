"""The same jobs on a real Dask scheduler with two workers, all on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.batch.running import TEXTURES, batch, needs_linux, never_ending, paint, results, wait_for

pytestmark = needs_linux


@pytest.fixture
def scheduler(tmp_path):
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path}/dask.json"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)

        start("scheduler", "--port=0")
        for _ in range(2):
            start("worker", "--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}/dask")
        file = tmp_path / "dask.json"
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"]


def test_a_cluster_writes_the_same_bytes_and_isolates_failures(tmp_path, scheduler):
    for shade in range(6):
        paint(tmp_path / f"art/{shade}.png", shade * 40)
    (tmp_path / "art/bad.png").write_text("no image")
    never_ending(tmp_path / "hang.png")
    hang = '[[job]]\ncommand = "texture"\ninput = "hang.png"\noutput = "h.dds"\ntimeout = 0.3'
    code, report = batch(tmp_path, TEXTURES + hang, "--scheduler", scheduler)
    assert code == 1
    assert [*results(report).values()] == [*["done"] * 6, "NOT_PNG", "TIMED_OUT"]
    assert batch(tmp_path, TEXTURES)[1]["stats"]["skipped"] == 6
    batch(tmp_path, TEXTURES.replace("out/", "here/"))
    for shade in range(6):
        there, here = (tmp_path / folder / f"{shade}.dds" for folder in ("out", "here"))
        assert there.read_bytes() == here.read_bytes()
