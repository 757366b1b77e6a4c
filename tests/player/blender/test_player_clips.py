"""animate_player: the formulas on every frame, the loops, and the exports."""

import subprocess
import sys

import bpy
import numpy as np
import pytest

import meshport
from meshport.cli import main
from tests.files import codes
from tests.gamecube.blender import vmd_files
from tests.player.blender import clip_rules
from tests.player.blender import player_rules as rules
from tests.player.blender.players import (
    add_player,
    assert_close,
    assert_same_rows,
    points_of,
    refusal,
    skin_of,
    to_pixels,
)
from tests.readers.vmd import Model
from tests.scene.blender import scene_files
from tests.scenes import add_action, add_cube, reset
from tests.skins import encode, texels

FROM_PIXELS = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 16]]) / 16
FOLLOWERS = {"right_forearm": "right_arm", "left_hand": "left_arm", "left_shin": "left_leg"}


def moves_on(player, frame):
    """How each bone has moved from rest, in pixels."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    names = [name for name in (*rules.BONES[:6], *FOLLOWERS) if name in player.pose.bones]
    bones = (player.pose.bones[name] for name in names)
    moved = np.array([bone.matrix @ bone.bone.matrix_local.inverted() for bone in bones])
    return dict(zip(names, np.linalg.inv(FROM_PIXELS) @ moved @ FROM_PIXELS, strict=True))


def assert_follows(player, clip, frames, rate=24, tolerance=5e-3, **options):
    for frame in frames:
        expected = clip_rules.matrices(clip, (frame - 1) / rate, **options)
        found = moves_on(player, frame)
        wanted = [expected[FOLLOWERS.get(name, name)] for name in found]
        assert np.abs(np.array([*found.values()]) - wanted).max() < tolerance, (clip, frame)


@pytest.mark.parametrize("step", [47, pytest.param(1, marks=pytest.mark.release)])
@pytest.mark.parametrize("bends", [False, True])
@pytest.mark.parametrize("rig", ["game", "animator"])
def test_clips_follow_the_formulas_and_loop(rig, bends, step):
    player = add_player(rig=rig, bends=bends)
    meshport.pose_player(player, rules.random_pose(1, [*rules.BONES, "left_shin", "hips", "spine"]))
    for clip in meshport.PLAYER_CLIPS:
        action = meshport.animate_player(player, clip)
        assert (action.name, action.frame_start) == (clip, 1)
        last = int(action.frame_end)
        assert_follows(player, clip, [*range(1, last, step), last - 1])
        for frame in (1, 4):
            again = moves_on(player, last - 1 + frame)
            assert_close([*again.values()], [*moves_on(player, frame).values()], 5e-3)
        # Where it starts again, the game is at almost the same pose.
        start, end = (clip_rules.matrices(clip, (frame - 1) / 24) for frame in (1, last))
        assert max(np.abs(start[bone] - end[bone])[:3, :3].max() for bone in start) < 0.06, clip


def test_the_frame_rate_slim_arms_a_held_item_and_rotation_modes():
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
    player = add_player(rig="animator", bends=True)
    for bone, mode in zip(rules.BONES[2:], ("QUATERNION", "ZXY", "AXIS_ANGLE"), strict=False):
        player.pose.bones[bone].rotation_mode = mode
    meshport.attach_model(player, add_cube())
    meshport.animate_player(player, "sneak")
    meshport.swap_skin(player, skin_of("slim"))
    assert_follows(player, "sneak", range(1, 40, 3), 30 / 1.001, kind="slim", holds=True)


def test_knees_stay_straight_between_frames():
    player = add_player(rig="animator", bends=True)
    meshport.animate_player(player, "run", short_loop=True)
    for frame in np.arange(1, 8, 0.37):
        moves = moves_on(player, frame)
        assert_close(moves["left_shin"][:3, :3], moves["left_leg"][:3, :3], 0.15)


def test_a_short_loop_is_one_cycle():
    player = add_player()
    assert tuple(meshport.animate_player(player, "walk", short_loop=True).frame_range) == (1, 14)
    for frame in range(1, 15):
        expected = clip_rules.matrices("walk", (frame - 1) / 13 * 0.54617)["left_leg"]
        assert_close(moves_on(player, frame)["left_leg"], expected, 5e-3)


def test_clips_are_used_again_and_no_action_is_lost(tmp_path):
    player = add_player()
    add_action(player, "Mine", ["head"])
    walk = meshport.animate_player(player, "walk")
    meshport.animate_player(player, "run")
    assert meshport.animate_player(player, "walk") == walk == player.animation_data.action
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert bpy.data.actions.keys() == ["Mine", "run", "walk"]


def test_refusals():
    player = add_player()
    assert "walk" in refusal(meshport.animate_player, player, "Walks").message
    assert refusal(meshport.animate_player, player, ["walk"]).code == "BAD_OPTION"
    assert refusal(meshport.animate_player, add_cube(), "walk").code == "NOT_A_PLAYER"
    bpy.context.scene.render.fps = 241
    assert refusal(meshport.animate_player, player, "walk").code == "OUT_OF_RANGE"


@pytest.mark.parametrize("path", ["project.blend", "demo/skin/player.blend"])
def test_a_player_from_the_first_release(samples, path):
    bpy.ops.wm.open_mainfile(filepath=str(samples / "released/0.1.0" / path))
    player = bpy.data.objects["Player"]
    meshport.animate_player(player, "walk")
    kind = player["meshport_player"]["arms"]
    assert_follows(
        player, "walk", range(1, 15), bpy.context.scene.render.fps, kind=kind, holds=True
    )


def played(rig, clip):
    """A player and its points on some frames of a clip. In the walk, knees fold too."""
    player = add_player(rig=rig, bends=True)
    action = meshport.animate_player(player, clip, short_loop=True)
    frames = range(1, int(action.frame_end) + 1)
    if clip == "walk":
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            name, path = (
                ("hips", "location") if rig == "animator" else ("left_shin", "rotation_euler")
            )
            bone = player.pose.bones[name]
            setattr(bone, path, (0, -0.015 * frame, 0) if rig == "animator" else (-frame / 9, 0, 0))
            bone.keyframe_insert(path)
    points = {}
    for frame in frames[1 :: len(frames) // 3]:
        bpy.context.scene.frame_set(frame)
        points[frame] = points_of(player)
    return player, points


exports = pytest.mark.parametrize(
    ("rig", "clip"),
    [
        ("animator", "walk"),
        *(
            pytest.param(rig, clip, marks=pytest.mark.release)
            for rig in ("game", "animator")
            for clip in meshport.PLAYER_CLIPS
            if (rig, clip) != ("animator", "walk")
        ),
    ],
)


@exports
def test_scene_and_vmd_play_the_clip(tmp_path, rig, clip):
    _, points = played(rig, clip)
    scene, report = scene_files.export(tmp_path / "out", textures="copy")
    assert codes(report) == ["BONE_SCALE"] * (clip == "walk")
    model, report = vmd_files.export(tmp_path, formats="position float\n")
    assert (codes(report), list(model.clips)) == ([], [clip])
    for frame, expected in points.items():
        drawn = [node.points(node.clips[clip].poses[frame - 1]) for node in scene.drawn]
        assert_same_rows(to_pixels(scene.to_blender(np.concatenate(drawn))), expected, 5e-3)
        corners = np.unique(model.corners(pose=model.pose(clip, frame - 1)).reshape(-1, 3), axis=0)
        assert_same_rows(to_pixels(vmd_files.to_blender(corners)), expected, 0.08)


@pytest.mark.release
@exports
def test_gltf_plays_the_clip(tmp_path, rig, clip):
    _, points = played(rig, clip)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    program = """if True:
        import os, sys, bpy
        bpy.ops.wm.open_mainfile(filepath=os.path.abspath("a.blend"))
        bpy.ops.export_scene.gltf(filepath=os.path.abspath("a.glb"))
        os._exit(0)  # bpy 4.2 crashes on exit after any glTF export
    """
    subprocess.run([sys.executable, "-c", program], check=True, cwd=tmp_path)
    assert_gltf_plays(tmp_path / "a.glb", points)


def assert_gltf_plays(path, points):
    reset()
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    for frame, expected in points.items():
        bpy.context.scene.frame_set(frame)
        assert_same_rows(points_of(armature), expected, 0.01)


@pytest.mark.release
@pytest.mark.parametrize("rig", ["game", "animator"])
def test_the_command_writes_a_glb_that_plays(tmp_path, rig):
    _, points = played(rig, "attack")
    (tmp_path / "skin.png").write_bytes(encode(texels()))
    arguments = f"skin skin.png -o a.glb --animate attack --short-loop --bends --rig {rig}".split()
    subprocess.run([sys.executable, "-m", "meshport", *arguments], check=True, cwd=tmp_path)
    assert_gltf_plays(tmp_path / "a.glb", points)


def test_the_command(tmp_path):
    (tmp_path / "skin.png").write_bytes(encode(texels()))
    command = ["skin", str(tmp_path / "skin.png"), "-o", str(tmp_path / "a.vmd")]
    assert main([*command, "--animate", "walk", "--pose", "sit"]) != 0
    assert main([*command, "--short-loop"]) != 0
    assert main([*command, "--animate", "walk", "--short-loop"]) == 0
    assert Model(tmp_path / "a.vmd").clips["walk"].frame_count == 14
