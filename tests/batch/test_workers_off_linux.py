"""Time limits and dead workers, staged without named pipes or /proc so that Windows has a test."""

import sys

import pytest
from PIL import Image

from meshport.batch.task import Task
from meshport.batch.workers import Worker
from tests.batch.running import TEXTURES, batch, names, paint, results

pytestmark = pytest.mark.skipif(sys.platform == "linux", reason="test_workers.py covers Linux")


def test_a_job_over_its_time_limit_fails_alone_and_leaves_nothing(tmp_path):
    paint(tmp_path / "art/small.png")
    Image.new("L", (8192, 4096)).save(tmp_path / "large.png", compress_level=1)
    slow = '[[job]]\ncommand = "texture"\ninput = "large.png"\noutput = "out/large.dds"\n'
    code, report = batch(tmp_path, f"{slow}timeout = 0.01\n{TEXTURES}", "--jobs", "1")
    assert (code, results(report)) == (1, {"large.png": "TIMED_OUT", "art/small.png": "done"})
    assert names(tmp_path / "out") == ["small.dds"]


def test_a_task_sent_to_a_dead_worker_gets_an_outcome(tmp_path):
    paint(tmp_path / "a.png")
    task = Task("texture", "a.png", "a.dds", {}, str(tmp_path), 60)
    worker = Worker(threads=1)
    try:
        assert worker.run(task).status == "done"
        worker._process.kill()
        worker._process.wait()
        assert worker.run(task).report["error"]["message"].startswith("The worker died")
    finally:
        worker.close()
