"""`meshport skin`, the player's operators and its panel."""

import base64
import json
import math

import bpy
import numpy as np
import pytest

import meshport
from meshport.blender.context.model_files import model_file
from meshport.cli import main
from meshport.commands import open_input
from meshport.demo.scenes.player_art import pilot_skin, pilot_sword
from meshport.features.player.ui.panel import MESHPORT_PT_hands, MESHPORT_PT_player
from meshport.images.png import decode_png, encode_png
from tests.command_line import run_meshport
from tests.files import contents
from tests.readers.vmd import Model
from tests.scenes import add_cube
from tests.ui.blender.panels import drawn

ops = bpy.ops.meshport


@pytest.fixture
def skin(tmp_path):
    (tmp_path / "pilot.png").write_bytes(encode_png(pilot_skin()))
    return tmp_path / "pilot.png"


@pytest.fixture
def sword(tmp_path):
    (tmp_path / "sword.png").write_bytes(encode_png(pilot_sword()))
    return tmp_path / "sword.png"


@pytest.fixture
def player(registered, skin):
    assert ops.create_player(filepath=str(skin)) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def run_skin(*arguments):
    return main(["skin", *map(str, arguments)])


def scene_bounds():
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(graph) for obj in bpy.context.scene.objects if obj.type == "MESH"]
    points = np.array([obj.matrix_world @ v.co for obj in meshes for v in obj.data.vertices])
    return np.array([points.min(axis=0), points.max(axis=0)])


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".obj"])
def test_a_model_file_keeps_the_pose_and_the_items(skin, sword, tmp_path, suffix):
    path = tmp_path / "out" / f"player{suffix}"
    items = "--hold", sword, "--hold-left", sword, "--left-scale", 2
    assert run_skin(skin, "-o", path, "--pose", "wave", *items) == 0
    built = scene_bounds()
    assert built[1, 2] > 2.06, "the waving hand holds its sword above the head"
    skin.unlink()
    open_input(path)
    assert scene_bounds() == pytest.approx(built, abs=1e-3)
    assert (64, 64) in [tuple(image.size) for image in bpy.data.images]


@pytest.mark.parametrize("suffix", [".scene", ".vmd"])
def test_our_own_formats_are_valid(skin, sword, tmp_path, suffix):
    path = tmp_path / "out" / f"player{suffix}"
    assert run_skin(skin, "-o", path, "--pose", "hold", "--hold", sword) == 0
    assert main(["inspect", str(path)]) == 0


@pytest.mark.parametrize(("size", "azimuth"), [((48, 96), 0), ((96, 48), 140), ((32, 128), 90)])
def test_the_picture_is_centred_and_filled(skin, sword, tmp_path, size, azimuth):
    path = tmp_path / "picture.png"
    view = "--size", *size, "--azimuth", azimuth, "--samples", 4
    assert run_skin(skin, "-o", path, "--pose", "walk", "--hold", sword, *view) == 0
    alpha = decode_png(path.read_bytes(), path)[..., 3]
    assert alpha.shape == size[::-1]
    margins = []
    for axis, length in enumerate(size):
        first, *_, last = np.flatnonzero(alpha.any(axis=axis))
        assert first > 0
        assert abs(first - (length - 1 - last)) <= 3
        margins.append(first / length)
    assert min(margins) < 0.08


def test_json_is_all_that_a_render_prints(skin, tmp_path):
    path = tmp_path / "picture.png"
    result = run_meshport("skin", skin, "-o", path, "--size", 8, 8, "--json")
    assert json.loads(result.stdout)["files"] == [str(path)]
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("-o pilot.png --size 8 8", "OVERWRITES_INPUT"),
        ("-o sword.png --hold sword.png --size 8 8", "OVERWRITES_INPUT"),
        ("-o out/a.jpg", "BAD_OPTION"),
        ("-o out/a.png --size 0 8", "BAD_OPTION"),
        ("-o out/a.glb --left-scale 2", "BAD_OPTION"),
        ("-o out/a.glb --hold absent.png", "NOT_FOUND"),
    ],
)
@pytest.mark.usefixtures("skin", "sword")
def test_a_refusal_changes_no_file(tmp_path, monkeypatch, capfd, arguments, code):
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path)
    assert run_skin("pilot.png", "--json", *arguments.split()) == (2 if code == "BAD_OPTION" else 1)
    assert json.loads(capfd.readouterr().out)["error"]["code"] == code
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_model_file_can_hold_one_chosen_object(tmp_path, suffix):
    chosen, other = add_cube("Chosen"), add_cube("Other")
    chosen.select_set(False)
    other.select_set(True)
    path = tmp_path / f"one{suffix}"
    path.write_bytes(model_file(path, meshport.Report(), [chosen]))
    assert bpy.context.selected_objects == [other]
    assert len(bpy.data.scenes) == 1
    open_input(path)
    assert bpy.context.scene.objects.keys() == ["Chosen"]


@pytest.mark.usefixtures("registered")
def test_new_things_appear_at_the_cursor(skin, sword):
    for x, (operator, path) in enumerate([(ops.create_player, skin), (ops.import_model, sword)], 1):
        bpy.context.scene.cursor.location = x, 2, 3
        assert operator(filepath=str(path)) == {"FINISHED"}
        (new,) = bpy.context.selected_objects
        assert new == bpy.context.view_layer.objects.active
        assert tuple(new.matrix_world.translation) == (x, 2, 3)


@pytest.mark.usefixtures("registered")
def test_a_skin_project_becomes_a_player(skin, tmp_path):
    source = "data:image/png;base64," + base64.b64encode(skin.read_bytes()).decode()
    meta = {"format_version": "4.5", "model_format": "skin"}
    project = tmp_path / "pilot.bbmodel"
    project.write_text(
        json.dumps({"meta": meta, "skin_model": "steve", "textures": [{"source": source}]})
    )
    ops.import_model(filepath=str(project))
    assert "right_hand" in bpy.context.view_layer.objects.active.pose.bones
    assert "right_hand" in meshport.create_player(project).pose.bones


def test_poses_come_from_presets_and_files(player, tmp_path):
    arm = player.pose.bones["right_arm"]
    bpy.context.view_layer.objects.active = player.children[0]
    ops.pose_player(pose="walk")
    assert math.degrees(arm.rotation_euler.x) == pytest.approx(30)
    pose = {"name": "point", "bones": [{"bone": "right_arm", "rotation": [80, 0, 0]}]}
    (tmp_path / "point.json").write_text(json.dumps(pose))
    ops.pose_player(filepath=str(tmp_path / "point.json"))
    assert math.degrees(arm.rotation_euler.x) == pytest.approx(80)


def test_items_are_held_and_outlast_a_swap(player, skin, sword):
    with pytest.raises(RuntimeError, match="Nothing to hold"):
        ops.attach_model()
    ops.attach_model(filepath=str(sword))
    cube = add_cube("Lamp")
    cube.select_set(True)
    player.select_set(True)
    bpy.context.view_layer.objects.active = cube
    ops.attach_model(bone="left_hand")
    ops.swap_skin(filepath=str(skin), arms="slim")
    assert cube in player.children_recursive
    assert {obj.parent_bone for obj in player.children} >= {"left_hand", "right_hand"}
    assert abs(player.data.bones["right_hand"].head_local.x) == pytest.approx(5.5 / 16)


@pytest.mark.usefixtures("registered")
def test_an_operator_reports_a_bad_skin_and_adds_nothing(sword):
    with pytest.raises(RuntimeError, match="sword"):
        ops.create_player(filepath=str(sword))
    assert not bpy.data.objects
    assert not ops.pose_player.poll()


def test_a_change_can_be_undone(player, sword):
    count = len(bpy.data.objects)
    bpy.ops.ed.undo_push()
    ops.attach_model("EXEC_DEFAULT", True, filepath=str(sword))
    assert len(bpy.data.objects) > count
    bpy.ops.ed.undo()
    assert len(bpy.data.objects) == count


@pytest.mark.usefixtures("player")
def test_the_panel_offers_real_operators():
    buttons = drawn(MESHPORT_PT_player).buttons + drawn(MESHPORT_PT_hands).buttons
    assert len({name for name, _ in buttons}) == 5
    for name, values in buttons:
        assert vars(values).keys() <= set(getattr(ops, name).get_rna_type().properties.keys())


def test_a_held_models_texture_is_never_overwritten(skin, sword, tmp_path):
    model = sword.with_name("model.json")
    model.write_text(f'{{"parent": "item/handheld", "textures": {{"layer0": "{sword.stem}"}}}}')
    before = sword.read_bytes()
    assert run_skin(skin, "-o", sword, "--hold", model, "--size", 8, 8) == 1
    assert sword.read_bytes() == before


def test_a_posed_vmd_holds_the_pose(skin, tmp_path):
    assert run_skin(skin, "-o", tmp_path / "player.vmd", "--pose", "wave") == 0
    assert Model(tmp_path / "player.vmd").corners()[..., 0].max() > 0.7  # at rest, 0.52
