"""No output holds a folder of the user's disk, or the bytes of a file that is no image."""

import json
import tempfile
from pathlib import Path

import bpy
import pytest
import zstandard

import meshport
from meshport.cli import main
from tests.files import codes, contents
from tests.scenes import add_cube, add_image, add_textured_material, noise, reset, scene_state
from tests.skins import skin_png

EXPORTS = {
    "obj": lambda out: meshport.export_obj(out / "a.obj"),
    "obj in place": lambda out: meshport.export_obj(out / "a.obj", path_mode="relative"),
    "scene": lambda out: meshport.export_scene(out / "a.scene"),
    "scene copies": lambda out: meshport.export_scene(out / "a.scene", textures="copy"),
    "vmd": lambda out: meshport.export_vmd(out / "a.vmd"),
    "godot": meshport.bake_pivots,
    "unreal": lambda out: meshport.bake_pivots(out, target="unreal"),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project in a home folder. It, the home and the temporary folder are all named secret."""
    home, temporary = tmp_path / "secret_home", tmp_path / "secret_temporary"
    for folder in (home / "secret_project", temporary):
        folder.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    return home / "secret_project"


def holders(folder, *words):
    """The files that hold one of the words, also under compression."""
    files = contents(folder)
    assert files
    for name in (name for name in files if name.endswith(".blend")):
        with zstandard.open(folder / name) as file:
            files[name] = b"".join(iter(lambda: file.read(1 << 20), b""))
    return [name for name, data in files.items() if any(w.encode() in data for w in words)]


def textured_cube(path):
    image = add_image("Bark", noise())
    image.filepath_raw = str(path)
    image.save()
    add_cube("Oak", materials=[add_textured_material("Bark", image)])
    return image


def test_the_demo_names_no_folder(project):
    assert main(["demo", str(project / "out")]) == 0
    assert not holders(project / "out", "secret", str(Path.cwd()), bpy.app.tempdir)


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".obj", ".scene", ".vmd"])
def test_a_player_names_no_folder(suffix, project):
    skin = project / "skin.png"
    skin.write_bytes(skin_png())
    output = project / f"out/a{suffix}"
    assert main(["skin", str(skin), "--hold", str(skin), "-o", str(output)]) == 0
    assert not holders(project / "out", "secret")


@pytest.mark.parametrize("export", [name for name in EXPORTS if name != "obj in place"])
def test_an_export_names_no_folder(export, project):
    textured_cube(project / "bark.png")
    meshport.bake_pivots(project / "earlier")  # which leaves its notes in the scene
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "oak.blend"))
    EXPORTS[export](project / "out")
    assert not holders(project / "out", "secret", "meshport_pivot")


def test_a_bake_notes_no_folder_in_the_scene(project):
    add_cube("Oak")
    merged = bpy.data.objects[meshport.bake_pivots(project).stats["merged_object"]]
    notes = [value.to_dict() for value in merged.values() if hasattr(value, "to_dict")]
    assert notes
    assert "secret" not in repr(notes)


def test_an_imported_worlds_properties_name_no_home(project):
    add_cube()
    world = project / "saves/world"
    meshport.export_obj(project / "world.obj", world_path=str(world), header_lines=[str(world)])
    reset()
    meshport.import_obj(project / "world.obj")
    for obj in bpy.data.objects:
        obj.hide_viewport = False
    meshport.export_scene(project / "out/a.scene")
    assert not holders(project / "out", "secret_home", "MESHPORT_")
    nodes = [json.loads(path.read_text()) for path in project.rglob("*.node")]
    assert any("export_bounds_min" in node.get("Properties", {}) for node in nodes)


def test_the_fbx_still_has_its_texture(project):
    textured_cube(project / "bark.png")
    meshport.bake_pivots(project / "out", target="unreal")
    data = (project / "bark.png").read_bytes()
    (project / "bark.png").unlink()
    reset()
    bpy.ops.import_scene.fbx(filepath=str(project / "out/Oak.fbx"))
    assert {image.packed_file.data for image in bpy.data.images} == {data}
    assert len(bpy.data.objects["PivotMesh"].data.polygons) == 6


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("name", "start"), [("notes.txt", b""), ("notes.png", b""), ("cut.png", b"\x89PNG\r\n\x1a\n")]
)
def test_a_file_that_is_no_image_is_named_and_left_out(export, name, start, is_packed, project):
    image = textured_cube(project / "bark.png")
    (project / name).write_bytes(start + b"these are my notes")
    image.filepath = str(project / name)
    if is_packed:
        image.pack()
    before = scene_state()["images"]
    report = EXPORTS[export](project / "out")
    assert "BAD_IMAGE" in codes(report)
    assert any('"Bark"' in warning.message for warning in report.warnings)
    assert not holders(project / "out", "these are my notes", name)
    assert (scene_state()["images"], image.users) == (before, 1)
