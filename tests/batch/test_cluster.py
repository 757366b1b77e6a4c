"""The same jobs on a real Dask scheduler and its workers, all on loopback."""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.batch.running import (
    TEXTURES,
    batch,
    finish,
    needs_linux,
    never_ending,
    paint,
    results,
    started,
    wait_for,
)

pytestmark = needs_linux


@pytest.fixture
def cluster(tmp_path):
    """A scheduler without workers."""
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path}/dask.json"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        def add_worker():
            start("worker", "--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}/dask")

        process = start("scheduler", "--port=0")
        file = tmp_path / "dask.json"
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=process, add_worker=add_worker)


def test_a_cluster_writes_the_same_bytes_and_isolates_failures(tmp_path, cluster):
    cluster.add_worker()
    cluster.add_worker()
    for shade in range(6):
        paint(tmp_path / f"art/{shade}.png", shade * 40)
    (tmp_path / "art/bad.png").write_text("no image")
    never_ending(tmp_path / "hang.png")
    hang = '[[job]]\ncommand = "texture"\ninput = "hang.png"\noutput = "h.dds"\ntimeout = 0.3'
    code, report = batch(tmp_path, TEXTURES + hang, "--scheduler", cluster.address)
    assert code == 1
    assert [*results(report).values()] == [*["done"] * 6, "NOT_PNG", "TIMED_OUT"]
    assert batch(tmp_path, TEXTURES)[1]["stats"]["skipped"] == 6
    batch(tmp_path, TEXTURES.replace("out/", "here/"))
    for shade in range(6):
        there, here = (tmp_path / folder / f"{shade}.dds" for folder in ("out", "here"))
        assert there.read_bytes() == here.read_bytes()


def test_without_workers_the_time_limit_holds(tmp_path, cluster):
    paint(tmp_path / "art/a.png")
    code, report = batch(tmp_path, TEXTURES, "--scheduler", cluster.address, "--timeout", "0.5")
    assert (code, results(report)) == (1, {"art/a.png": "TIMED_OUT"})
    assert "has no workers" in report["stats"]["jobs"][0]["error"]["message"]


def test_without_workers_a_batch_says_so_and_takes_one_that_comes(tmp_path, cluster):
    paint(tmp_path / "art/a.png")
    with started(tmp_path, TEXTURES, "--json", "--scheduler", cluster.address) as process:
        assert "has no workers" in process.stderr.readline()
        cluster.add_worker()
        code, report = finish(process)
    assert (code, results(report)) == (0, {"art/a.png": "done"})


@pytest.mark.parametrize(
    "end", ["SIGKILL", "SIGINT", pytest.param("SIGSTOP", marks=pytest.mark.release)]
)
def test_a_lost_scheduler_is_one_line(tmp_path, cluster, end):
    paint(tmp_path / "art/a.png")
    paint(tmp_path / "art/b.png")
    flags = "--scheduler", cluster.address, "--timeout", "10"
    with started(tmp_path, TEXTURES + "timeout = 600", *flags) as process:
        assert "has no workers" in process.stderr.readline()
        cluster.scheduler.send_signal(getattr(signal, end))
        text, errors = process.communicate(timeout=120)
    assert (process.returncode, text) == (1, "")
    assert errors.count("\n") == 1, errors
    assert errors.startswith("meshport: Lost the scheduler")
