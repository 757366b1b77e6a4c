"""What version 0.1.0 offered and stored still works."""

import inspect
import re
import shutil

import bpy
import pytest

import meshport
from meshport.cli import main
from tests.files import codes, contents, writable_copy
from tests.skins import skin_png

pytestmark = pytest.mark.usefixtures("registered")


@pytest.fixture
def project(samples, tmp_path):
    folder = writable_copy(samples / "released/0.1.0", tmp_path / "project")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "project.blend"))
    return folder


def test_every_public_name_exists(samples, capsys):
    def exists(line):
        if match := re.fullmatch(r"meshport (\w+) (\S+)", line):
            main([match[1], "--help"])
            return match[2] in re.findall(r"--[\w-]+", capsys.readouterr().out)
        owner, name, argument = re.fullmatch(r"(.*)\.(\w+)(?:\((\w+)\))?", line).groups()
        if owner == "bpy.ops.meshport":
            return argument in getattr(bpy.ops.meshport, name).get_rna_type().properties
        found = getattr(meshport, name)
        return not argument or argument in inspect.signature(found).parameters

    lines = (samples / "released/0.1.0/interface.txt").read_text().splitlines()
    assert len(lines) > 300
    assert [line for line in lines if not exists(line)] == []


def test_the_settings_repeat_the_last_export(project):
    assert bpy.context.scene.meshport_pivot.seed == 7
    expected = (project / "again/plant.obj").read_text().replace("0.1.0", meshport.__version__)
    shutil.rmtree(project / "again")
    assert bpy.ops.meshport.export_again() == {"FINISHED"}
    assert (project / "again/plant.obj").read_text() == expected


def test_the_player_takes_a_new_skin_and_pose_and_keeps_its_sword(project):
    player, sword = bpy.data.objects["Player"], bpy.data.objects["sword"]
    meshport.swap_skin(player, skin_png(), arms="slim")
    meshport.pose_player(player, None)
    bpy.context.view_layer.update()
    place = sword.matrix_world.translation.copy()
    assert meshport.pose_player(player, "sit") == []
    bpy.context.view_layer.update()
    assert (sword.matrix_world.translation - place).length > 0.2  # with the right arm


def test_the_world_keeps_its_header(project):
    world = [obj for obj in bpy.data.objects if obj.get("COMMONMCOBJ_HEADER")]
    meshport.export_obj(project / "world.obj", world)
    header = meshport.read_header(project / "world.obj")
    assert header.values() == meshport.read_header(project / "demo/obj/island.obj").values()


def test_the_bake_is_previewed_and_repeated_in_place(project):
    bpy.context.view_layer.objects.active = bpy.data.objects["plant_merged"]
    assert bpy.ops.meshport.remove_wind_preview() == {"FINISHED"}
    assert meshport.preview_wind().id_data.name == "plant_merged"
    before = contents(project / "bake")
    report = meshport.bake_pivots(project / "bake", collection="Plant", name="plant")
    assert {path.name for path in report.files} == before.keys() | {
        "plant.glb.import",
        "plant_Default_wind_godot4.tres",
        "plant_wind_godot4_mesh.tres",
        "plant_wind_parts.exr",
        "plant_wind_parts.exr.import",
    }
    assert set(codes(report)) <= {"EARLIER_FILE_KEPT"}


def test_stored_files_are_valid_and_the_jobs_file_runs(project):
    for name in ("fox.vmd", "sword.bti", "demo/vmd/garden.vmd", "demo/scene/garden.scene"):
        assert main(["inspect", str(project / name)]) == 0
    assert main(["batch", str(project / "jobs.toml"), "--jobs", "1"]) == 0
    assert len(list(project.glob("build/*.bti"))) == 7
