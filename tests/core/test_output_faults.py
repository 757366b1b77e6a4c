"""An export that also drops a file of the one before, with a fault at each step."""

import sys
import tempfile
from pathlib import Path

import pytest

import meshport
from meshport.core.output import Output
from meshport.core.report import Report
from meshport.features.scene.format.layout import Layout
from meshport.features.scene.options import SceneOptions
from tests.files import contents

if sys.platform != "linux":
    pytest.skip("forks", allow_module_level=True)

from tests.faults import Trial

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def export(folder, *names):
    try:
        with Output() as output:
            layout = Layout(folder / "a.scene", SceneOptions(), output, Report())
            text = " ".join(names).encode()
            for name in names:
                layout.add(name, ".mesh", text * 100)
            layout.finish(text)
    except meshport.Error as error:
        print(error)
        return 1
    return 0


@pytest.fixture
def trial():
    with tempfile.TemporaryDirectory() as name:  # unlike tmp_path, another user can reach it
        out = Path(name, "out")
        export(out, "kept", "dropped")
        yield Trial(Path(name), lambda: export(out, "kept", "added"), contents(out))


def test_a_kill_at_any_point_leaves_whole_files_and_the_next_run_clears_up(trial):
    assert trial.kill_everywhere() > 15


def test_a_full_disk_at_any_point_leaves_the_earlier_export(trial):
    assert trial.fill_disk_everywhere() > 10
    trial.limit_file_size()


def test_read_only_files_and_folders_leave_the_earlier_export(trial):
    trial.lock_everything()
