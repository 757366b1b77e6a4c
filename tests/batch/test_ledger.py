"""A batch never skips stale work, and its ledger replaces nobody's file."""

import json
import os
import shutil

import pytest
from PIL import Image

from tests.batch.running import TEXTURES, batch, needs_linux, paint, results

LEDGER = ".jobs.toml.done"
# As version 0.1.0 wrote it.
OLD_LINE = json.dumps(
    [
        "0.1.0",
        json.dumps(["texture", "art/a.png", "out/a.dds", {}]),
        {"files": ["out/a.dds"], "warnings": [], "stats": {}},
        {"art/a.png": [77, 1, "0" * 32]},
    ]
)


def status(folder):
    (only,) = results(batch(folder, TEXTURES)[1]).values()
    return only


@pytest.mark.parametrize("swap", [shutil.copy2, os.replace])
def test_a_swap_of_the_same_size_and_date_is_noticed(tmp_path, swap):
    (tmp_path / "art").mkdir()
    source, other = tmp_path / "art/a.png", tmp_path / "other.png"
    for path, color in ((source, "red"), (other, "blue")):
        Image.new("RGB", (8, 8), color).save(path, compress_level=0)
        os.utime(path, (1e9, 1e9))
    assert source.stat().st_size == other.stat().st_size
    assert status(tmp_path) == "done"
    swap(other, source)
    assert status(tmp_path) == "done"
    assert Image.open(tmp_path / "out/a.dds").convert("RGB").getpixel((0, 0))[2] > 250


def test_a_new_blender_runs_everything_again(tmp_path, monkeypatch):
    paint(tmp_path / "art/a.png")
    assert [status(tmp_path), status(tmp_path)] == ["done", "skipped"]
    installed = tmp_path / "site/bpy-99.0.dist-info"  # what pip leaves after an upgrade
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: bpy\nVersion: 99.0\n")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent), prepend=os.pathsep)
    assert [status(tmp_path), status(tmp_path)] == ["done", "skipped"]


@pytest.mark.parametrize("text", ["", "my notes", '["a", "b"]\n', f"{OLD_LINE}\nmy notes\n"])
def test_a_strangers_file_on_the_ledgers_name_stays(tmp_path, text):
    paint(tmp_path / "art/a.png")
    (tmp_path / LEDGER).write_text(text)
    (tmp_path / f"{LEDGER}.2").mkdir()
    assert [status(tmp_path), status(tmp_path)] == ["done", "skipped"]
    assert (tmp_path / LEDGER).read_text() == text


@needs_linux
def test_a_link_on_the_ledgers_name_is_not_followed(tmp_path):
    paint(tmp_path / "art/a.png")
    (tmp_path / LEDGER).symlink_to("elsewhere")
    assert [status(tmp_path), status(tmp_path)] == ["done", "skipped"]
    assert (tmp_path / LEDGER).is_symlink()
    assert not (tmp_path / "elsewhere").exists()


def test_the_first_releases_ledger_is_taken_over(tmp_path):
    paint(tmp_path / "art/a.png")
    (tmp_path / LEDGER).write_text(f"{OLD_LINE}\n")
    assert [status(tmp_path), status(tmp_path)] == ["done", "skipped"]
    assert [path.name for path in tmp_path.glob(".*")] == [LEDGER]
