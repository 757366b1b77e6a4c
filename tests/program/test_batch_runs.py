"""`blender -c meshport batch`, whose workers are the Blender program too."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import bpy
import pytest

from tests.readers.obj import read_obj
from tests.readers.scene import Scene
from tests.readers.vmd import Model
from tests.scenes import reset

pytestmark = pytest.mark.release

BATCH = "-c", "meshport", "batch", "jobs.toml", "--report", "report.json"
EVERY_COMMAND = """job = [
    { command = "obj", input = ["level.blend", "fox.gltf"], output = "out/{stem}.obj" },
    { command = "scene", input = "level.blend", output = "out/Level.scene" },
    { command = "vmd", input = "level.blend", output = "out/a.vmd" },
    { command = "pivot", input = "tree.blend", output = "out/tree" },
    { command = "skin", input = "pilot.png", output = "out/a.glb" },
    { command = "texture", input = "wall_normal.tga", output = "out/a.dds" },
    { command = "preview", input = "out/*.vmd", output = "out/a.dff" },
    { command = "inspect", input = "out/*.scene" },
    { command = "demo", output = "out/demo" },
]"""
ENDLESS = """
[[job]]
command = "obj"
input = "level.blend"
output = "out/frames.obj"
options = { animation = true, end_frame = 1000000 }
"""
QUICK = """
[[job]]
command = "vmd"
input = "level.blend"
output = "quick.vmd"
"""


def outcomes(work):
    jobs = json.loads((work / "report.json").read_text("utf-8"))["stats"]["jobs"]
    return [job.get("error", {}).get("code", job["status"]) for job in jobs]


def batch(blender, work, jobs, *flags, code):
    (work / "jobs.toml").write_text(jobs, "utf-8")
    done = blender.run(*BATCH, *flags, cwd=work)
    assert done.returncode == code, done.stdout + done.stderr
    return outcomes(work)


@pytest.fixture
def midway(blender, work):
    """A batch, and the id of its one worker, once that has begun to write."""
    (work / "jobs.toml").write_text(ENDLESS + QUICK, "utf-8")
    with blender.start(*BATCH, "--jobs", "1", cwd=work, stdin=subprocess.DEVNULL) as process:
        try:
            await_output(process, work)
            threads = Path(f"/proc/{process.pid}/task").glob("*/children")
            (worker,) = (int(child) for path in threads for child in path.read_text().split())
            yield process, worker
        finally:
            process.kill()


def written(work):
    return [path for path in (work / "out").rglob("*") if path.is_file()]


def await_output(process, work):
    deadline = time.monotonic() + 60
    while not written(work):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_every_command_runs_once(blender, work):
    assert batch(blender, work, EVERY_COMMAND, code=0) == ["done"] * 10
    assert read_obj(work / "out/level.obj").faces
    assert Scene(work / "out/Level.scene")["Banner"].active_clip == "Wave"
    assert len(Model(work / "out/a.vmd").textures) == 3
    assert batch(blender, work, EVERY_COMMAND, code=0) == ["skipped"] * 10


def test_a_bad_file_and_a_hang_fail_alone(blender, work):
    (work / "bad.blend").write_bytes(b"no scene")
    bad = QUICK.replace("level", "bad").replace("quick", "bad")
    jobs = f"{bad}{ENDLESS}timeout = 1\n{QUICK}"
    assert batch(blender, work, jobs, "--jobs", "1", code=1) == ["BAD_INPUT", "TIMED_OUT", "done"]
    assert not written(work)


def test_a_crash_fails_alone(midway, work):
    process, worker = midway
    assert Path(f"/proc/{worker}/exe").readlink().name == "blender"
    os.kill(worker, signal.SIGSEGV)
    assert process.wait(60) == 1
    assert outcomes(work) == ["CRASHED", "done"]
    assert not written(work)


def test_ctrl_c_leaves_no_file_and_no_worker(midway, work):
    process, worker = midway
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert not written(work)
    assert not Path(f"/proc/{worker}").exists()


def test_embedded_scripts_stay_off_though_blender_trusts_them(blender, work):
    bpy.ops.wm.open_mainfile(filepath=str(work / "level.blend"))
    script = bpy.data.texts.new("script.py")
    script.write(f"open({str(work / 'ran')!r}, 'w').close()")
    script.use_module = True
    bpy.ops.wm.save_mainfile()
    reset()
    (work / "jobs.toml").write_text(QUICK, "utf-8")
    for command in (BATCH, ("-c", "meshport", "vmd", "level.blend", "-o", "a.vmd")):
        assert blender.run("--enable-autoexec", *command, cwd=work).returncode == 0
    assert not (work / "ran").exists()
    blender.run("--enable-autoexec", "--background", "level.blend", cwd=work)
    assert (work / "ran").exists()
