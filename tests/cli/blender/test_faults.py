"""Each command that writes, killed, short of room, and facing read-only files."""

import subprocess
import sys

import pytest

from tests.paths import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks Blender")

FAULTS = ("limit_file_size", "lock_everything", "kill_everywhere", "fill_disk_everywhere")


def withstands(case, *faults):
    command = [sys.executable, "-m", "tests.cli.blender.faulty_commands", case, *faults]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.stdout.count("passed:") == len(faults), result.stderr[-5000:]


def test_a_blend_file_that_blender_cut_short_replaces_nothing():
    withstands("blend", "limit_file_size")


@pytest.mark.release
@pytest.mark.parametrize("case", ["vmd", "png"])
def test_files_stay_whole(case):
    """The other cases take minutes together; faulty_commands.py runs any."""
    withstands(case, *FAULTS)
