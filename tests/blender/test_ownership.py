"""An export replaces only the named file, and files of its own that nobody changed or uses."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
from PIL import Image

import meshport
from meshport.cli import main
from meshport.core.report import drain
from tests.files import codes, contents, pixels, writable_copy
from tests.scenes import add_cube, add_textured_material, reset
from tests.skins import skin_png

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
# For each command: its arguments, and the files that it may replace without question.
COMMANDS = {
    "obj": ("obj in.blend -o out/a.obj", "a.obj a.mtl"),
    "sequence": ("obj in.blend -o out/a.obj --animation --end-frame 2", "a0001.mtl a0002.mtl"),
    "scene": ("scene in.blend -o out/a.scene", "a.scene"),
    "flat scene": ("scene in.blend -o out/a.scene --single-folder --textures copy", "a.scene"),
    "vmd": ("vmd in.blend -o out/a.vmd", "a.vmd"),
    "godot": ("pivot in.blend -o out", ""),
    "unreal": ("pivot in.blend -o out --target unreal", ""),
    "player obj": ("skin skin.png -o out/a.obj", "a.obj a.mtl"),
    "player scene": ("skin skin.png -o out/a.scene", "a.scene"),
    "player blend": ("skin skin.png -o out/a.blend", "a.blend"),
    "texture": ("texture skin.png -o out/a.dds", "a.dds"),
    "demo": ("demo out", ""),
}
EXPORTS = {
    "obj": lambda folder, name, **more: meshport.export_obj(folder / name, **more),
    "sequence": lambda folder, name, **more: meshport.export_obj(
        folder / name, animation=True, end_frame=1, **more
    ),
    "scene": lambda folder, name, **more: meshport.export_scene(
        folder / f"{name}.scene", textures="copy", **more
    ),
    "flat scene": lambda folder, name, **more: meshport.export_scene(
        folder / name, textures="copy", single_folder=True, **more
    ),
    "pivots": lambda folder, name, **more: meshport.bake_pivots(folder, name=name, **more),
}
every_export = pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)


def picture(path, color):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGBA", (4, 4), color).save(path)
    return path


def wall(folder, color):
    """Starts a scene of one cube, whose texture is a file of that colour."""
    reset()
    image = bpy.data.images.load(str(picture(folder / str(color) / "wall.png", color)))
    return add_cube("Wall", materials=[add_textured_material("Wall", image)])


def texture_of(report):
    (path,) = (p for p in report.files if p.suffix == ".png" and "wall" in p.name)
    return path


def color_of(path):
    return tuple(pixels(path)[0, 0])


def plant_strangers(folder, names):
    shutil.rmtree(folder, ignore_errors=True)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"not yours")
    return contents(folder)


@pytest.mark.parametrize("command", COMMANDS)
def test_strangers_files_at_every_path_survive(command, tmp_path, monkeypatch, capsys):
    """Each error names a stranger. With that one moved, the next run meets the others."""
    monkeypatch.chdir(tmp_path)
    wall(tmp_path, RED)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    Path("skin.png").write_bytes(skin_png())
    line, named = COMMANDS[command]
    out = tmp_path / "out"
    assert main(line.split()) == 0
    strangers = set(contents(out)) - set(named.split())

    for _ in range(3 if command == "demo" else 20):
        planted = plant_strangers(out, strangers)
        capsys.readouterr()
        if main(line.split()) == 0:
            break
        assert contents(out) == planted
        said = capsys.readouterr().err
        assert "use overwrite" in said
        (refused,) = (name for name in strangers if f'{out / name}"' in said)
        strangers.remove(refused)
    else:
        assert command == "demo"  # all of whose names are fixed
        return
    assert planted.items() <= contents(out).items()


@pytest.mark.parametrize("name", ["Wall.glb", "pivots.json", "Wall_wind_godot4.tscn"])
def test_overwrite_gives_up_a_stranger_on_a_name_that_others_refer_to(name, tmp_path):
    wall(tmp_path, RED)
    planted = plant_strangers(tmp_path / "out", [name])
    with pytest.raises(meshport.Error, match="use overwrite") as caught:
        meshport.bake_pivots(tmp_path / "out")
    assert (caught.value.code, contents(tmp_path / "out")) == ("FILE_EXISTS", planted)
    meshport.bake_pivots(tmp_path / "out", overwrite=True)
    assert (tmp_path / "out" / name).read_bytes() != planted[name]
    assert not meshport.bake_pivots(tmp_path / "out").warnings


@every_export
def test_an_export_replaces_its_own_files_and_keeps_their_permissions(export, tmp_path):
    wall(tmp_path, RED)
    first = export(tmp_path / "out", "a")
    for path in first.files:
        path.chmod(0o640)
    modes = [path.stat().st_mode for path in first.files]
    wall(tmp_path, BLUE).location.x = 1
    second = export(tmp_path / "out", "a")
    assert (second.files, second.warnings) == (first.files, [])
    assert color_of(texture_of(second)) == BLUE
    assert [path.stat().st_mode for path in second.files] == modes
    assert sys.platform == "win32" or stat.S_IMODE(modes[0]) == 0o640


@every_export
def test_an_edited_file_is_kept_until_overwrite(export, tmp_path):
    wall(tmp_path, RED)
    edited = picture(texture_of(export(tmp_path / "out", "a")), (1, 2, 3, 255))
    wall(tmp_path, BLUE)
    for _ in range(2):
        report = export(tmp_path / "out", "a")
        assert codes(report) == ["EDITED_FILE_KEPT"]
        assert (color_of(edited), color_of(texture_of(report))) == ((1, 2, 3, 255), BLUE)
    assert texture_of(export(tmp_path / "out", "a", overwrite=True)) == edited
    assert color_of(edited) == BLUE


@every_export
def test_a_file_that_any_image_of_the_blend_uses_is_kept(export, tmp_path):
    wall(tmp_path, RED)
    used = texture_of(export(tmp_path / "out", "a"))
    wall(tmp_path, BLUE)
    bpy.data.images.load(str(used))
    report = export(tmp_path / "out", "a", overwrite=True)
    assert (color_of(used), color_of(texture_of(report))) == (RED, BLUE)


def test_every_tile_and_frame_of_an_image_counts_as_used(tmp_path):
    def export(color):
        obj = wall(tmp_path, color)
        node = next(n for n in obj.active_material.node_tree.nodes if n.type == "TEX_IMAGE")
        node.image = bpy.data.images.load(str(picture(tmp_path / "wall.1002.png", color)))
        if color == BLUE:
            tiles = bpy.data.images.new("Tiles", 4, 4, tiled=True)
            tiles.filepath_raw = str(tmp_path / "a_textures/wall.<UDIM>.png")
        return texture_of(meshport.export_obj(tmp_path / "a.obj"))

    assert [color_of(path) for path in [export(RED), export(BLUE)]] == [RED, BLUE]


@every_export
@pytest.mark.parametrize("names", [("松", "竹"), ("a b", "a_b"), ("one", "two")])
def test_two_exports_never_share_a_file(export, names, tmp_path):
    reports = []
    for name, color in zip(names * 2, (RED, BLUE) * 2, strict=True):
        wall(tmp_path, color)
        reports.append(export(tmp_path / "out", name))
    assert not set(reports[0].files) & set(reports[1].files)
    assert [report.files for report in reports[2:]] == [report.files for report in reports[:2]]
    assert [color_of(texture_of(report)) for report in reports[:2]] == [RED, BLUE]


def test_exports_that_run_at_once_never_share_a_file(tmp_path):
    """The second runs whole, after the first has chosen its names and before it commits."""
    from meshport.features.scene.api import SCENE

    wall(tmp_path, RED)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "red.blend"))
    wall(tmp_path, BLUE)
    steps = SCENE.steps(tmp_path / "out/a.scene", None, {"single_folder": True, "textures": "copy"})
    while next(steps).label != "Writing nodes":
        pass
    other = "scene red.blend -o out/b.scene --single-folder --textures copy --json"
    command = [sys.executable, "-m", "meshport", *other.split()]
    theirs = json.loads(subprocess.check_output(command, cwd=tmp_path))["files"]
    ours = drain(steps)
    assert not set(map(str, ours.files)) & set(theirs)
    assert (color_of(tmp_path / "out/wall.png"), color_of(texture_of(ours))) == (RED, BLUE)


@pytest.mark.parametrize("single_folder", [False, True])
@pytest.mark.parametrize(("exported", "other"), [("Copy", "Level"), ("Level", "Copy")])
def test_a_copied_scene_keeps_its_parts(exported, other, single_folder, tmp_path):
    wall(tmp_path, RED)
    out = tmp_path / "out"
    parts = meshport.export_scene(out / "Level.scene", single_folder=single_folder).files[1:]
    before = {path: path.read_bytes() for path in parts if path.suffix != ".manifest"}
    for suffix in (".scene", ".manifest"):
        shutil.copy(out / f"Level{suffix}", out / f"Copy{suffix}")
    wall(tmp_path, BLUE).name = "Other"
    for _ in range(2):
        meshport.export_scene(out / f"{exported}.scene", single_folder=single_folder)
    assert {path: path.read_bytes() for path in before} == before
    assert main(["inspect", str(out / f"{other}.scene")]) == 0


@every_export
def test_an_export_opens_none_of_its_neighbours(export, tmp_path, monkeypatch):
    def opened_by_export():
        opened = []
        wall(tmp_path, RED)
        with monkeypatch.context() as patch:
            plain = Path.open
            patch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or plain(p, *a, **k))
            export(tmp_path / "out", "a")
        return len(opened)

    opened_by_export()
    alone = opened_by_export()
    for number in range(5):
        export(tmp_path / "out", f"neighbour{number}")
    assert opened_by_export() == alone


@every_export
def test_a_drive_that_numbers_every_file_0_is_exported_to(export, tmp_path, monkeypatch):
    def unnumbered(*arguments, **named):
        status = plain(*arguments, **named)
        is_lock = str(arguments[0]).endswith(".lock")  # which is compared with an open file
        values = (status.st_mode, status.st_ino * is_lock, *status[2:])
        return os.stat_result(values, {"st_mtime_ns": status.st_mtime_ns})

    plain = os.stat
    monkeypatch.setattr(os, "stat", unnumbered)
    reports = []
    for color in (RED, BLUE):
        wall(tmp_path, color).location.x = color[0] / 255
        reports.append(export(tmp_path / "out", "a"))
    assert reports[0].files == reports[1].files
    assert color_of(texture_of(reports[1])) == BLUE


def test_edited_godot_files_stay_in_use(tmp_path):
    wall(tmp_path, RED)
    files = meshport.bake_pivots(tmp_path / "out").files
    edited = {p: p.read_text() + "\n" for p in files if p.suffix.endswith(("shader", ".tscn"))}
    for path, text in edited.items():
        path.write_text(text)
    report = meshport.bake_pivots(tmp_path / "out")
    assert (report.files, codes(report)) == (files, ["EDITED_FILE_KEPT"] * 4)
    assert {path: path.read_text() for path in edited} == edited


def test_the_demo_of_the_first_release_is_written_again_in_place(samples, tmp_path):
    writable_copy(samples / "released/0.1.0/demo", tmp_path / "out")
    before = contents(tmp_path / "out")
    assert main(["demo", str(tmp_path / "out")]) == 0
    after = contents(tmp_path / "out")
    added = {name for name in after.keys() - before.keys() if not Path(name).name.startswith(".")}
    assert before.keys() <= after.keys()
    for_godot = {name for name in added if name.endswith((".tres", ".import", "_wind_parts.exr"))}
    others = {Path(name).stem for name in added - for_godot}
    assert others == {"Plinth", "Marble", "Marble_base_color", "Wave"}
    assert set(before.values()) <= set(after.values())


@pytest.mark.parametrize(
    ("folder", "export", "name"),
    [("obj", "obj", "island"), ("scene", "scene", "garden"), ("pivot", "pivots", "tree")],
)
def test_a_folder_of_the_first_release_is_exported_to_in_place(
    folder, export, name, samples, tmp_path
):
    out = writable_copy(samples / "released/0.1.0/demo" / folder, tmp_path / "out")
    obj = wall(tmp_path, BLUE)
    obj.name = obj.data.name = "Crate"
    node = next(n for n in obj.active_material.node_tree.nodes if n.type == "TEX_IMAGE")
    source = picture(tmp_path / {"obj": "dirt.png"}.get(folder, "bark.png"), BLUE)
    node.image = bpy.data.images.load(str(source))
    fresh = EXPORTS[export](tmp_path / "fresh", name).files
    report = EXPORTS[export](out, name)
    assert [p.relative_to(out) for p in report.files] == [
        p.relative_to(tmp_path / "fresh") for p in fresh
    ]
    assert set(codes(report)) <= {"EARLIER_FILE_KEPT"}
    for ours, expected in zip(report.files, fresh, strict=True):
        assert ours.read_bytes() == expected.read_bytes()


def test_a_shader_that_was_edited_after_the_first_release_is_kept(samples, tmp_path):
    out = writable_copy(samples / "released/0.1.0/bake", tmp_path / "out")
    (out / "pivot_wind_godot4.gdshader").write_text("mine")
    wall(tmp_path, RED)
    assert "EDITED_FILE_KEPT" in codes(meshport.bake_pivots(out, name="plant"))
    assert (out / "pivot_wind_godot4.gdshader").read_text() == "mine"
