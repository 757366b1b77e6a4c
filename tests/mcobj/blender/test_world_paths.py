"""An imported world's path is exported without its user's name."""

import json

import bpy
import pytest

import meshport
from meshport.core.home_folders import without_home_folders
from tests.scenes import add_cube, reset

PATH = "C:/Users/Jo Smith/saves/Tiny"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"C:\Users\Jo Smith\AppData\saves\A", r"~\AppData\saves\A"),
        (r"z:\users\jo", "~"),
        (r"\\?\C:\Users\jo\A", r"~\A"),
        (r"\\server\share\Users\jo\A", r"~\A"),
        (r"C:\Documents and Settings\jo\A", r"~\A"),
        ("/Users/jo/Library/Application Support/A", "~/Library/Application Support/A"),
        ("/Volumes/Macintosh HD/Users/jo/A", "~/A"),
        ("/home/jö/.minecraft/saves/home/region", "~/.minecraft/saves/home/region"),
        ("/mnt/c/Users/jo/A", "~/A"),
        ("/root/A", "~/A"),
        ("/home/jo/.wine/drive_c/users/jo/A", "~/A"),
        ("file:///C:/Users/jo/A", "~/A"),
        ("/odd/place/jo/A", "~/A"),
        (r'# packs: "/home/jo/a.zip", D:\\Users\\al\\b.zip', r'# packs: "~/a.zip", ~\\b.zip'),
        ("# pack:/home/jo/a and /home/al/b", "# pack:~/a and ~/b"),
        ("/odd/place/joe/A", None),
        ("D:/saves/home/region", None),
        ("D:/Home", None),
        ("/rooted/A", None),
        ("~/games/home/A", None),
        ("# see https://example.org/users/jo", None),
    ],
)
def test_home_folders_become_a_tilde(monkeypatch, text, expected):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, "/odd/place/jo")
    assert without_home_folders(text) == (expected or text)


@pytest.fixture
def imported(tmp_path):
    add_cube("Box")
    meshport.export_obj(source := tmp_path / "source.obj", world_name="Tiny", world_path=PATH)
    end = "# COMMON_MC_OBJ_END\n"
    section = "# __PACKS_START\n# /Users/Jo Smith/b.zip\n# __PACKS_END\n"
    carried = f"# pack: C:\\Users\\Jo Smith\\a.zip\n{end}{section}"
    source.write_text(source.read_text().replace(end, carried))
    reset()
    meshport.import_obj(source)


@pytest.mark.usefixtures("imported")
def test_no_line_of_the_header_has_the_users_name(tmp_path):
    report = meshport.export_obj(tmp_path / "a.obj")
    text = (tmp_path / "a.obj").read_text()
    assert {"# world_path: ~/saves/Tiny", "# pack: ~\\a.zip", "# ~/b.zip"} <= {*text.splitlines()}
    assert "Smith" not in text + json.dumps(report.as_json())


@pytest.mark.usefixtures("imported")
def test_a_given_path_is_written_as_given(tmp_path):
    meshport.export_obj(tmp_path / "a.obj", world_path=PATH)
    assert f"# world_path: {PATH}\n" in (tmp_path / "a.obj").read_text()


@pytest.mark.usefixtures("imported")
def test_a_scene_has_the_path_without_the_users_name(tmp_path):
    bpy.data.objects["Tiny_mcprep_empty"].hide_viewport = False
    files = meshport.export_scene(tmp_path / "a.scene").files
    written = b"".join(file.read_bytes() for file in files)
    assert b"~/saves/Tiny" in written
    assert b"Smith" not in written


@pytest.mark.usefixtures("imported")
def test_an_export_is_still_the_same_world_as_its_source(tmp_path):
    meshport.export_obj(tmp_path / "a.obj")
    meshport.import_obj(tmp_path / "a.obj")
    assert meshport.export_obj(tmp_path / "both.obj").stats["header"]["world_name"] == "Tiny"
