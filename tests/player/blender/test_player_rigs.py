"""The animator's rig, joints that keep their thickness, saved poses, and the portrait's set-up."""

import json

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import meshport
from meshport.features.player.blender import render_portrait
from meshport.features.player.ui.animation import MESHPORT_PT_player_animation
from tests.blender.surfaces import world_points
from tests.files import codes, pixels, sample_names
from tests.player.blender import player_rules as rules
from tests.player.blender.players import (
    add_player,
    assert_close,
    assert_stands,
    meshes_of,
    parts,
    points_of,
    refusal,
    skin_of,
)
from tests.scenes import add_cube, link
from tests.skins import encode, numbered
from tests.ui.blender.panels import drawn

ops = bpy.ops.meshport


def moved(**translations):
    entries = translations.items()
    return {"bones": [{"bone": b, "rotation": (0, 0, 0), "translation": t} for b, t in entries]}


def test_poses_are_the_same_on_the_animators_rig():
    player = add_player(rig="animator")
    for seed, kind in enumerate(["classic", "slim", "legacy"]):
        meshport.pose_player(player, rules.random_pose(seed))
        meshport.swap_skin(player, skin_of(kind), report=meshport.Report())
        assert_stands(player, kind, rules.random_pose(seed))
    assert player.animation_data is None  # so no drivers


def test_the_upper_body_a_cape_and_an_item_follow_the_spine(tmp_path):
    (tmp_path / "cape.png").write_bytes(encode(numbered(64, 64)[:32]))
    player = add_player(rig="animator", bends=True, cape=tmp_path / "cape.png")
    objects = parts(player) | {"item": meshport.attach_model(player, add_cube())}
    rest = {name: points_of(obj) for name, obj in objects.items()}
    player.pose.bones["spine"].rotation_euler = np.radians([-30, 20, 0])
    bpy.context.view_layer.update()
    turn = rules.local(rules.pose_of(spine=(-30, 20, 0)), "spine", (0, 12, 0))
    for name, obj in objects.items():
        stays = name.endswith(("leg", "pants"))
        expected = rest[name] if stays else rules.transformed(turn, rest[name])
        assert_close(points_of(obj), expected, 1e-3)


@pytest.mark.parametrize("drop", [0.5, 3, 7])
def test_straight_limbs_fold_the_right_way_to_their_targets(drop):
    player = add_player(rig="animator", bends=True)
    bones = player.pose.bones
    foot, hand = bones["left_shin"].tail.copy(), bones["right_hand"].head.copy()
    bones["hips"].location.y, bones["right_hand_ik"].location.y = -drop / 16, drop / 16
    bpy.context.view_layer.update()
    assert_close(bones["left_shin"].tail, foot, 0.6 / 16)
    assert_close(bones["right_hand"].head, hand, 0.9 / 16)
    assert bones["left_shin"].head.y < -1 / 16 < 1 / 16 < bones["right_forearm"].head.y


def test_a_pose_can_move_a_target():
    player = add_player(rig="animator", bends=True)
    meshport.pose_player(player, moved(left_foot_ik=(0, 4, -3)))
    assert_close(np.multiply(player.pose.bones["left_shin"].tail, 16), (1.9, -3, 4), 0.6)


@pytest.mark.parametrize("angle", [30, 60, 90, -90])
@pytest.mark.parametrize("rig", ["game", "animator"])
def test_a_folded_limb_keeps_its_cross_section(rig, angle):
    player = add_player(rig=rig, bends=True)
    player.scale = 2, 2, 2
    bpy.context.view_layer.update()
    names = {"right_arm": 18, "right_sleeve": 18, "left_leg": 6}
    rest = {name: points_of(parts(player)[name]) / 2 for name in names}
    meshport.pose_player(
        player, rules.pose_of(right_forearm=(angle, 0, 0), left_shin=(angle, 0, 0))
    )
    for name, joint in names.items():
        before, after = rest[name], points_of(parts(player)[name]) / 2
        for height in np.unique(before[:, 1]):
            ring = before[:, 1] == height
            back = rules.turn(-angle if height < joint else 0)  # to its own half's axes
            section = np.ptp(rules.transformed(back, after[ring]), axis=0)[[0, 2]]
            assert_close(section, np.ptp(before[ring], axis=0)[[0, 2]], 2e-3)


def test_an_older_player_gets_its_joints_when_its_meshes_are_rebuilt():
    player, fresh = add_player(bends=True), add_player("slim", bends=True)
    bpy.context.view_layer.objects.active = player
    bpy.ops.object.mode_set(mode="EDIT")
    for name in ("right_elbow", "left_elbow", "right_knee", "left_knee"):
        player.data.edit_bones.remove(player.data.edit_bones[name])
    bpy.ops.object.mode_set(mode="POSE")
    meshport.swap_skin(player, skin_of("slim"))
    for each in (player, fresh):
        meshport.pose_player(each, rules.pose_of(right_forearm=(80, 0, 0), right_arm=(20, 0, 9)))
    assert_close(*(points_of(parts(each)["right_arm"]) for each in (player, fresh)), 1e-3)


def test_a_saved_pose_is_read_back(tmp_path):
    player, pose = add_player(), rules.random_pose(4)
    meshport.pose_player(player, pose)
    path = meshport.save_pose(player, tmp_path / "my 'pose'")
    assert path == tmp_path / "my 'pose'.json"
    other = add_player(rig="animator")
    assert meshport.pose_player(other, path) == []
    for name, obj in parts(other).items():
        assert_close(points_of(obj), points_of(parts(player)[name]), 5e-3)
    meshport.pose_player(player, "wave")
    saved = json.loads(meshport.save_pose(player, path).read_text())
    assert saved["bones"] == meshport.POSE_PRESETS["wave"]["bones"]


@pytest.mark.parametrize("name", [None, *sample_names("skins/bbmodel/v5*")])
def test_a_saved_pose_has_what_ik_solved_and_a_held_models_groups(tmp_path, request, name):
    player = add_player(rig="animator", bends=True)
    groups = []
    if name:
        path = request.getfixturevalue("samples") / name
        item = meshport.attach_model(player, path, report=meshport.Report())
        groups = item.pose.bones.keys() if item.pose else []
        if item.animation_data:
            item.animation_data.action = None
    pose = moved(hips=(1, -3, 0), right_hand_ik=(1, 5, -4), left_foot_ik=(0, 1, 0))
    own = [group for group in groups if group not in player.pose.bones]
    pose["bones"] += [{"bone": group, "rotation": (10, 20, 30)} for group in own]
    meshport.pose_player(player, pose)
    expected = points_of(player)
    path = meshport.save_pose(player, tmp_path / "pose.json")
    meshport.pose_player(player, None)
    assert meshport.pose_player(player, path) == []
    assert_close(points_of(player), expected, 0.01)


def test_what_a_pose_cannot_hold(tmp_path):
    player, report = add_player(), meshport.Report()
    player.pose.bones["head"].scale.x = 2
    path = meshport.save_pose(player, tmp_path / "a.json", report=report)
    assert codes(report) == ["SCALE_NOT_SAVED"]
    before, player.pose.bones["head"].location.x = path.read_bytes(), 1000
    assert refusal(meshport.save_pose, player, path, report=report).code == "OUT_OF_RANGE"
    assert path.read_bytes() == before
    assert refusal(meshport.save_pose, player, tmp_path).code == "CANNOT_WRITE"


def test_the_buttons(registered, tmp_path):
    scene = bpy.context.scene
    own = scene.camera = link("Camera", bpy.data.cameras.new("Camera"), location=(1, 2, 3))
    lamp = link("Portrait Key", bpy.data.lights.new("Lamp", "POINT"))
    world = scene.world = bpy.data.worlds.new("Mine")
    players = [add_player(rig="animator") for _ in range(3)]
    for player, x in zip(players, (0, 3, 30), strict=True):
        player.location.x = x
        player.select_set(x < 30)
    drawn(MESHPORT_PT_player_animation)
    assert ops.animate_player(clip="wave", short_loop=True) == {"FINISHED"}
    assert [bool(player.animation_data) for player in players] == [True, True, False]
    assert ops.save_pose(filepath=str(tmp_path / "a.json")) == {"FINISHED"}
    assert "left_arm" in (tmp_path / "a.json").read_text()

    count = len(scene.objects)
    assert ops.set_up_portrait(azimuth=70) == ops.set_up_portrait() == {"FINISHED"}
    assert len(scene.objects) == count + 4
    assert (scene.world, own.location[:], lamp.data.energy) == (world, (1, 2, 3), 10)
    points = [p for player in players[:2] for obj in meshes_of(player) for p in world_points(obj)]
    seen = np.array([world_to_camera_view(scene, scene.camera, Vector(p)) for p in points])[:, :2]
    assert_close(seen.min(axis=0) + seen.max(axis=0), 1, 1e-3)
    assert np.ptp(seen, axis=0).max() == pytest.approx(0.92, abs=1e-3)
    assert refusal(meshport.set_up_portrait, []).code == "BAD_INPUT"


def test_the_portrait_is_lit_as_by_the_command(tmp_path):
    scene, player = bpy.context.scene, add_player()
    scene.render.resolution_x, scene.render.resolution_y = size = 24, 32
    meshport.set_up_portrait(player)
    suns = [obj for obj in scene.objects if obj.name in ("Portrait Sky", "Portrait Ground")]
    for sun in suns:
        sun.hide_render = True
    path = tmp_path / "command.png"
    path.write_bytes(render_portrait(path, size=size, azimuth=-30, elevation=12, samples=64))
    for sun in suns:
        sun.hide_render = False
    scene.world, scene.render.filepath = None, str(tmp_path / "button.png")
    bpy.ops.render.render(write_still=True)
    command, button = (pixels(tmp_path / f"{name}.png") for name in ("command", "button"))
    solid = command[..., 3] == 255
    assert np.abs(command[solid].astype(int) - button[solid]).mean() < 3
