"""A bad file, a hang or a crash fails one job, and a stopped batch leaves nothing half done."""

import os
import signal
from pathlib import Path

import pytest
from PIL import Image

from tests.batch.running import (
    TEXTURES,
    batch,
    children,
    finish,
    names,
    needs_linux,
    never_ending,
    paint,
    results,
    started,
    wait_for,
)


def test_bad_files_fail_alone_and_are_named(tmp_path):
    paint(tmp_path / "art/a.png")
    (tmp_path / "art/b.png").write_text("no image")
    paint(tmp_path / "art/é/c.png")
    jobs = TEXTURES + '[[job]]\ncommand = "inspect"\ninput = ["out/**/*.dds", "*.vmd"]'
    with started(tmp_path, jobs, "--jobs", "2") as process:
        text, _ = process.communicate(timeout=120)
    assert process.returncode == 1
    assert [line.split(": ")[1] for line in text.splitlines()[:-1]] == [
        "texture art/b.png",
        "inspect out/b.dds",
        "inspect *.vmd",
    ]
    assert text.splitlines()[-1] == "4 done, 0 up to date, 3 failed"
    assert names(tmp_path / "out") == ["a.dds", "é", "é/c.dds"]
    assert Image.open(tmp_path / "out/é/c.dds").size == (8, 8)


def test_only_what_changed_runs_again(tmp_path):
    for name in "abcd":
        paint(tmp_path / f"art/{name}.png")
    assert batch(tmp_path, TEXTURES, "--jobs", "1")[0] == 0
    paint(tmp_path / "art/a.png", shade=255)
    os.utime(tmp_path / "art/b.png", (1e9, 1e9))  # as after a checkout
    (tmp_path / "out/c.dds").unlink()
    code, report = batch(tmp_path, TEXTURES, "--jobs", "1")
    assert (code, [*results(report).values()]) == (0, ["done", "skipped", "done", "skipped"])
    assert len(report["files"]) == 4
    _, report = batch(tmp_path, TEXTURES + "options = { mipmaps = false }", "--jobs", "1")
    assert report["stats"]["done"] == 4


def test_a_damaged_ledger_only_costs_time(tmp_path):
    paint(tmp_path / "art/a.png")
    paint(tmp_path / "art/b.png")
    batch(tmp_path, TEXTURES, "--jobs", "1")
    ledger = tmp_path / ".jobs.toml.done"
    ledger.write_bytes(ledger.read_bytes()[:-20])  # as a killed batch leaves it
    assert [*results(batch(tmp_path, TEXTURES)[1]).values()] == ["skipped", "done"]
    assert batch(tmp_path, TEXTURES, "--force", "--jobs", "1")[1]["stats"]["done"] == 2
    assert [path.name for path in tmp_path.glob(".*")] == [ledger.name]


@pytest.fixture
def stuck_at_b(tmp_path):
    paint(tmp_path / "art/a.png")
    never_ending(tmp_path / "art/b.png")
    paint(tmp_path / "art/c.png")
    return tmp_path


def stuck_worker(process):
    def find():
        waits = {pid: Path(f"/proc/{pid}/wchan").read_text() for pid in children(process)}
        return next((pid for pid, wait in waits.items() if "partner" in wait), None)

    return wait_for(find)


@needs_linux
def test_a_hang_fails_alone(stuck_at_b):
    jobs = TEXTURES.replace("*.png", "b.png") + "timeout = 0.3\n"
    code, report = batch(stuck_at_b, jobs + TEXTURES.replace("*.png", "c.png"), "--jobs", "1")
    assert (code, results(report)) == (1, {"art/b.png": "TIMED_OUT", "art/c.png": "done"})


@needs_linux
def test_a_crash_fails_alone(stuck_at_b):
    with started(stuck_at_b, TEXTURES, "--json", "--jobs", "1") as process:
        os.kill(stuck_worker(process), signal.SIGKILL)
        code, report = finish(process)
    assert (code, [*results(report).values()]) == (1, ["done", "CRASHED", "done"])


@needs_linux
def test_ctrl_c_stops_the_workers_and_the_next_run_goes_on(stuck_at_b):
    with started(stuck_at_b, TEXTURES, "--json", "--jobs", "1") as process:
        worker = stuck_worker(process)
        process.send_signal(signal.SIGINT)
        code, report = finish(process)
    assert (code, [*results(report).values()]) == (130, ["done", "stopped", "stopped"])
    assert not Path(f"/proc/{worker}").exists()
    assert names(stuck_at_b / "out") == ["a.dds"]
    (stuck_at_b / "art/b.png").unlink()
    assert [*results(batch(stuck_at_b, TEXTURES)[1]).values()] == ["skipped", "done"]


@needs_linux
def test_workers_end_with_a_killed_batch(stuck_at_b):
    with started(stuck_at_b, TEXTURES, "--jobs", "1") as process:
        status = Path(f"/proc/{stuck_worker(process)}/status")
    wait_for(lambda: not status.exists() or "zombie" in status.read_text())
