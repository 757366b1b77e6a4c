"""pose_player: where poses put the boxes, and which poses are refused."""

import json

import pytest

import meshport
from tests.player.blender import player_rules as rules
from tests.player.blender.players import add_player, assert_stands, of_every_kind, refusal


def entry(bone="head", rotation=(0, 0, 0), **more):
    return {"bone": bone, "rotation": rotation, **more}


@of_every_kind
def test_each_random_pose_starts_from_rest(kind):
    player = add_player(kind)
    for seed in range(8):
        pose = rules.random_pose(seed)
        assert meshport.pose_player(player, pose) == []
        assert_stands(player, kind, pose)
    assert meshport.pose_player(player, None) == []
    assert_stands(player, kind)


@pytest.mark.parametrize("name", rules.PRESETS)
def test_presets_by_name_and_as_data(name):
    player = add_player()
    for pose in (name, meshport.POSE_PRESETS[name]):
        meshport.pose_player(player, rules.random_pose(0))
        assert meshport.pose_player(player, pose) == []
        assert_stands(player, "classic", rules.PRESETS[name])


def test_a_pose_overrides_what_was_done_by_hand():
    player = add_player()
    for bone, mode in zip(player.pose.bones, ["QUATERNION", "ZYX", "AXIS_ANGLE"] * 3, strict=False):
        bone.rotation_mode, bone.scale = mode, (2, 1, 1)
        bone.rotation_quaternion = (0, 1, 0, 0)
    meshport.pose_player(player, rules.random_pose(3))
    assert_stands(player, "classic", rules.random_pose(3))


@pytest.mark.parametrize("form", [str, lambda path: path], ids=["str", "Path"])
def test_a_pose_from_a_file(tmp_path, form):
    player, pose = add_player(), rules.random_pose(5)
    (tmp_path / "pose.json").write_text(json.dumps(pose))
    meshport.pose_player(player, form(tmp_path / "pose.json"))
    assert_stands(player, "classic", pose)


@pytest.mark.parametrize(
    "data", [b"", b"LEAK", b'"LEAK"', b"\xffLEAK", b'{"bones": "LEAK"}', b"[" * 99999], ids=len
)
def test_a_bad_file_is_not_quoted(tmp_path, data):
    (tmp_path / "pose.json").write_bytes(data)
    assert "LEAK" not in refusal(meshport.pose_player, add_player(), tmp_path / "pose.json").message


@pytest.mark.parametrize("name", ["constructor", "__class__", "Wave", ""])
def test_an_unknown_preset_is_answered_with_a_known_one(name):
    assert "wave" in refusal(meshport.pose_player, add_player(), name).message


def test_unknown_bones_are_given_back():
    player, pose = add_player(), rules.pose_of(tail=(1, 2, 3), head=(4, 5, 6), Body=(7, 8, 9))
    assert meshport.pose_player(player, pose, report=meshport.Report()) == ["tail", "Body"]
    assert_stands(player, "classic", pose)


def test_the_limits_themselves_are_allowed():
    strangers = [entry(f"{index:01024}") for index in range(1023)]
    pose = {"bones": [entry("head", (360, -360, 0), translation=(4096, -4096, 0)), *strangers]}
    assert len(meshport.pose_player(add_player(), pose, report=meshport.Report())) == 1023


@pytest.mark.parametrize(
    ("bones", "path"),
    [
        ([entry(str(index)) for index in range(1024)], "pose.bones"),
        ([entry("x" * 1025)], "pose.bones[1].bone"),
        ([entry(7)], "pose.bones[1].bone"),
        ([entry(), entry()], "pose.bones[2]"),
        ([entry(rotation=(0, 360.001, 0))], "pose.bones[1].rotation[1]"),
        ([entry(rotation=(-361, 0, 0))], "pose.bones[1].rotation[0]"),
        ([entry(rotation=(0, 0, float("nan")))], "pose.bones[1].rotation[2]"),
        ([entry(rotation=(0, 0, 10**400))], "pose.bones[1].rotation[2]"),
        ([entry(rotation=(True, 0, 0))], "pose.bones[1].rotation[0]"),
        ([entry(rotation=("1", 0, 0))], "pose.bones[1].rotation[0]"),
        ([entry(rotation=(0, 0))], "pose.bones[1].rotation"),
        ([entry(translation=(0, -4096.5, 0))], "pose.bones[1].translation[1]"),
        ([entry(translation=(float("inf"), 0, 0))], "pose.bones[1].translation[0]"),
        ([None], "pose.bones[1]"),
    ],
    ids=range(14),
)
def test_a_bad_pose_names_its_fault_and_moves_nothing(bones, path):
    player = add_player()
    meshport.pose_player(player, "walk")
    error = refusal(meshport.pose_player, player, {"bones": [entry("body", (9, 9, 9)), *bones]})
    assert (error.code, path in error.message) == ("OUT_OF_RANGE", True)
