"""The manual's program for libogc, compiled against the recorder and run."""

import re
import struct
import subprocess
import sys

import pytest

from tests.gamecube.engine.vmd_files import TRANSLATION, Clip, Square, Track, write_vmd
from tests.paths import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="compiles with Linux's tools")

NATIVE, LIBOGC = ROOT / "native", ROOT / "tests/gamecube/engine/libogc"
SQUARES = [Square("body", skinned=True, lit=True)]
STILL = write_vmd(SQUARES)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    page = (ROOT / "docs/vmd-loader.md").read_text("utf-8")
    (source,) = [code for code in re.findall(r"```c\n(.*?)```", page, re.S) if "int main" in code]
    (folder / "main.c").write_text(source)
    cc = ["cc", "-DGEKKO", f"-I{LIBOGC}", f"-I{NATIVE}", f"-I{NATIVE}/runtime"]
    strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([*cc, *strict, "-Dmain=example_main", "-c", "main.c"], cwd=folder, check=True)
    sources = [LIBOGC / "console.c", NATIVE / "runtime/vmd.c", NATIVE / "base/buffer.c"]
    sources += (NATIVE / "gamecube/recorder").glob("*.c")
    subprocess.run([*cc, "main.o", *sources, "-lm", "-o", "example"], cwd=folder, check=True)

    def run(file, sticks):
        command = [folder / "example", *map(str, sticks)]
        return subprocess.run(command, input=file, capture_output=True, check=False, timeout=20)

    return run


def heights(log):
    """Of the first envelope in the camera's space, from each frame's last flush of memory."""
    frames, _, count = struct.unpack_from("<3I", log, 60)
    for frame in range(1, count):  # The first only clears.
        updates, _, update_count = struct.unpack_from("<3I", log, frames + 64 * frame + 20)
        (data,) = struct.unpack_from("<I", log, updates + 24 * (update_count - 1) + 8)
        yield struct.unpack_from(">12f", log, data)[7]


def rising(name, rate, start):
    """By one unit, in two frames."""
    return Clip(name, rate, 3, [Track(0, TRANSLATION, (0, start, 0), 2, 1, {0: (0,), 2: (1,)})])


def test_the_stick_blends_the_walk_into_the_run_in_step(example):
    file = write_vmd(SQUARES, clips=[rising("Run", 30, 10), rising("Walk", 15, 0)])
    result = example(file, [0, -50, 40, 80, 127, 80])
    assert result.returncode == 0, result.stderr
    # A frame is 1/8 of the walk, 1/4 of the run, and 1/6 of their even blend.
    phases = [1 / 8, 2 / 8, 5 / 12, 8 / 12, 11 / 12, 2 / 12]
    expected = [phase + lift for phase, lift in zip(phases, [0, 0, 5, 10, 10, 10], strict=True)]
    assert list(heights(result.stdout)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("file", "reason"), [(STILL, b"Walk"), (STILL[:-1], b"cut short")], ids=["still", "cut"]
)
def test_it_says_what_is_wrong_with_a_file(example, file, reason):
    result = example(file, [0])
    assert result.returncode == 1
    assert reason in result.stderr
