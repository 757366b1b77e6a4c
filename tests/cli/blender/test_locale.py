"""Every writer and reader gives the same bytes where the decimal mark is a comma."""

import json
import shutil
from pathlib import Path

import pytest

from meshport.cli import main
from tests.files import contents
from tests.locales import decimal_comma

POSE = {"name": "é", "bones": [{"bone": "head", "rotation": [10.5, 0.25, 0]}]}
CUBE = {"from": [0.5, 0, 0], "to": [2.25, 3, 1.5], "faces": {"up": {"uv": [0, 0, 1.5, 1.5]}}}
COMMANDS = """demo .
scene obj/island.obj -o read/é.scene
obj obj/island.obj -o read/é.obj --block-scale 0.5 --world-name é
vmd obj/island.obj -o read/é.vmd --config config.txt
skin skin/pilot.png -o posed.glb --pose pose.json --hold item.json --scale 1.5
texture skin/pilot.png -o a.dds
texture a.dds -o a.bti
texture a.bti -o a.png
preview vmd/garden.vmd -o a.dff
inspect obj/island.obj --report obj.json
inspect scene/garden.scene --report scene.json
inspect vmd/garden.vmd --report vmd.json"""


def run_everything(folder, monkeypatch):
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("pose.json").write_text(json.dumps(POSE, ensure_ascii=False), "utf-8")
    Path("item.json").write_text(json.dumps({"elements": [CUBE]}))
    Path("config.txt").write_text("texcoord0 float\n")
    for command in COMMANDS.splitlines():
        assert main(command.split()) == 0, command
    files = contents(folder)
    monkeypatch.chdir(folder.parent)
    shutil.rmtree(folder)
    del files["skin/player.blend"]  # which holds addresses in memory
    del files[".demo.meshport"]  # which holds that file's hash
    return files


@pytest.mark.release
def test_a_decimal_comma_locale_changes_no_file(tmp_path, monkeypatch):
    expected = run_everything(tmp_path / "out", monkeypatch)
    with decimal_comma(tmp_path):
        found = run_everything(tmp_path / "out", monkeypatch)
    assert found.keys() == expected.keys()
    assert [name for name in found if found[name] != expected[name]] == []
