"""A lack of memory reaches the user as one line. tests/sanitized shows that C raises it."""

import json

import bpy
import numpy as np
import pytest

from meshport import _native
from meshport.batch import serve
from meshport.batch.task import Task
from meshport.cli import main
from tests.files import contents
from tests.scenes import add_cube
from tests.skins import skin_png


@pytest.fixture(autouse=True)
def greedy(monkeypatch):
    for name in ("obj_text", "png_decode", "find_foliage"):
        monkeypatch.setattr(_native, name, lambda *_: np.empty(2**62, np.uint8))


@pytest.fixture
def skin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "skin.png").write_bytes(skin_png())
    return tmp_path / "skin.png"


def test_a_command_fails_with_a_code(skin, capfd):
    assert main(["texture", "skin.png", "-o", "skin.dds", "--json"]) == 1
    out, err = capfd.readouterr()
    assert json.loads(out)["error"]["code"] == "OUT_OF_MEMORY"
    assert err.startswith("meshport: There is not enough memory")
    assert err.count("\n") == 1
    assert len(contents(skin.parent)) == 1


def test_a_task_of_a_batch_is_not_called_a_crash(skin):
    task = Task("texture", "skin.png", "skin.dds", {}, str(skin.parent), 60)
    assert serve._run(task, "", lambda _: None).report["error"]["code"] == "OUT_OF_MEMORY"


@pytest.mark.usefixtures("registered")
@pytest.mark.parametrize(
    ("operator", "file"),
    [("export_obj", "a.obj"), ("create_player", "skin.png"), ("rig_foliage", None)],
)
def test_an_operator_reports_it_and_changes_nothing(skin, operator, file):
    cube = add_cube()
    cube.select_set(True)
    bpy.context.view_layer.objects.active = cube
    arguments = {"filepath": str(skin.parent / file)} if file else {}
    with pytest.raises(RuntimeError, match=r"^Error: There is not enough memory"):
        getattr(bpy.ops.meshport, operator)(**arguments)
    assert list(bpy.data.objects) == [cube]
    assert len(contents(skin.parent)) == 1
