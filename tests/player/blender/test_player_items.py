"""attach_model and import_model."""

import json

import bpy
import numpy as np
import pytest

import meshport
from tests.files import codes, contents, sample_names
from tests.player.blender import player_rules as rules
from tests.player.blender.players import (
    add_player,
    assert_close,
    assert_same_quads,
    assert_same_rows,
    assert_stands,
    image_of,
    meshes_of,
    of_every_kind,
    points_of,
    quads_of,
    refusal,
)
from tests.scenes import add_cube
from tests.skins import encode, numbered

SIDES = ("north", "east", "west", "south", "up", "down")
# Each is the parent of the next: its pivot and its rest angles. The player has a head too.
GROUPS = {
    "hilt": ((1, 2, 3), (20, -35, 50)),
    "head": ((0, 5, -1), (0, 15, 0)),
    "tip": ((-2, 7, 1), (-70, 10, 25)),
}
TIP = rules.Box((-1, 7, 0), (2, 9, 4), (0, 0), "tip")


@pytest.fixture
def flail(tmp_path):
    """A model of one cube in the innermost of the groups."""
    outliner = ["cube"]
    for name, (origin, rotation) in reversed(GROUPS.items()):
        group = {"name": name, "uuid": name, "origin": origin, "rotation": rotation}
        outliner = [group | {"children": outliner}]
    faces = {side: {"uv": [0, 0, 1, 1]} for side in SIDES}
    cube = {"name": "cube", "uuid": "cube", "from": TIP.low, "to": TIP.high, "faces": faces}
    meta = {"format_version": "4.5", "model_format": "free"}
    path = tmp_path / "flail.bbmodel"
    path.write_text(json.dumps({"meta": meta, "elements": [cube], "outliner": outliner}))
    return path


@pytest.fixture
def sprite(tmp_path):
    """Two texels, with a corner at (3, 3) and at (16, 16)."""
    rgba = numbered(16, 16)
    rgba[..., 3] = 0
    rgba[12, 3, 3] = rgba[0, 15, 3] = 255
    (tmp_path / "sprite.png").write_bytes(encode(rgba))
    return tmp_path / "sprite.png"


def random_placement(seed):
    random = np.random.default_rng(seed)
    return {
        "offset": random.uniform(-8, 8, 3).tolist(),
        "rotation": random.uniform(-360, 360, 3).tolist(),
        "scale": random.uniform(0.1, 2),
    }


def own_points(item):
    """Without those of what is attached to it."""
    own = (obj for obj in item.children if obj.parent_type != "BONE")
    return np.concatenate([points_of(obj) for obj in own])


def import_model(path):
    return meshport.import_model(path, report=meshport.Report())


def attach(player, item, **options):
    return meshport.attach_model(player, item, report=meshport.Report(), **options)


@of_every_kind
def test_objects_follow_every_bone_through_random_poses(kind):
    player, attached = add_player(kind), []
    for seed, bone in enumerate(rules.BONES):
        meshport.pose_player(player, rules.random_pose(seed))
        cube, placement = add_cube(size=0.5), random_placement(seed) | {"bone": bone}
        points = points_of(cube)
        attached.append((attach(player, cube, **placement), placement, points))
    for seed in range(10, 14):
        pose = rules.random_pose(seed)
        meshport.pose_player(player, pose)
        for item, placement, points in attached:
            matrix = rules.held(kind, pose, **placement)
            assert_close(points_of(item), rules.transformed(matrix, points))


def test_an_item_goes_to_the_right_hand_of_a_player_that_stands_elsewhere():
    player, cube = add_player(), add_cube(location=(5, 6, 7))
    player.location = (0, 0, 1)
    assert_close(points_of(attach(player, cube)).mean(axis=0), (6, 28, 0))


def test_an_object_keeps_its_size():
    item = attach(add_player(), add_cube(scale=(0.25, 0.25, 1)), scale=0.5)
    assert_close(np.ptp(points_of(item), axis=0), (2, 8, 2))


def test_attaching_again_starts_afresh():
    player, cube = add_player(), add_cube()
    points = points_of(cube)
    item = attach(player, cube, **random_placement(0))
    placement = random_placement(1) | {"bone": "left_hand"}
    matrix = rules.held("classic", rules.REST, **placement)
    assert_close(points_of(attach(player, item, **placement)), rules.transformed(matrix, points))


def test_an_items_animation_does_not_pull_it_out_of_the_hand():
    cube, report = add_cube(location=(5, 6, 7)), meshport.Report()
    cube.keyframe_insert("location", frame=1)
    meshport.attach_model(add_player(), cube, report=report)
    bpy.context.scene.frame_set(2)
    assert_close(points_of(cube).mean(axis=0), (6, 12, 0))
    assert (codes(report), bpy.data.actions[0].users) == (["ANIMATION_DROPPED"], 1)


def test_a_bone_by_its_index():
    item = attach(add_player(), add_cube(), bone=rules.BONES.index("left_hand"))
    assert_close(points_of(item).mean(axis=0), (-6, 12, 0))


def test_an_items_groups_are_posed_and_hold_things_too(flail):
    player, cube = add_player(), add_cube(size=0.25)
    first, second, points = random_placement(1), random_placement(2), points_of(cube)
    item = attach(player, flail, **first)
    charm = attach(player, cube, bone="tip", **second)
    poses = [rules.random_pose(seed, (*rules.BONES, "hilt", "tip")) for seed in range(6)]
    for pose in (*poses, rules.REST):
        assert meshport.pose_player(player, pose) == []
        assert_stands(player, "classic", pose)
        matrix = rules.held("classic", pose, **first)
        for name, (pivot, rest) in GROUPS.items():
            matrix = matrix @ rules.local(rules.REST if name == "head" else pose, name, pivot, rest)
        corners = TIP.quads()[..., :3].reshape(-1, 3)
        assert_same_rows(own_points(item), rules.transformed(matrix, corners))
        matrix = matrix @ rules.move(GROUPS["tip"][0]) @ rules.turn(*second["rotation"])
        expected = rules.transformed(matrix, second["scale"] * points + second["offset"])
        assert_close(points_of(charm), expected)


@pytest.mark.parametrize(("bone", "x"), [("right_hand", 6), ("left_hand", -6)])
def test_a_sprite_is_held_as_the_game_holds_a_sword(sprite, bone, x):
    points = points_of(attach(add_player(), sprite, bone=bone)) - (x, 12, 0)
    for y, z in [(1.544, -0.081), (-1.170, -15.471)]:
        for side in (-0.425, 0.425):
            assert np.abs(points - (side, y, z)).max(axis=1).min() < 1e-3


@pytest.mark.parametrize("grip", ["auto", "game", "origin"])
@pytest.mark.parametrize("bone", ["right_hand", "left_hand"])
def test_the_placement_comes_on_top_of_a_java_models_grip(tmp_path, grip, bone):
    display = {"rotation": [10, 20, 30], "translation": [1, 2, 3], "scale": [0.5, 0.75, 1.25]}
    faces = {side: {"texture": "#none"} for side in SIDES}
    cube = {"from": TIP.low, "to": TIP.high, "faces": faces}
    path = tmp_path / "item.json"
    path.write_text(json.dumps({"elements": [cube], "display": {"thirdperson_righthand": display}}))
    player, pose, placement = add_player(), rules.random_pose(4), random_placement(4)
    item = attach(player, str(path), bone=bone, grip=grip, **placement)
    meshport.pose_player(player, pose)
    matrix, sign = rules.held("classic", pose, bone, **placement), -1 if "left" in bone else 1
    if grip != "origin":
        matrix = matrix @ rules.move((0, 0, -2)) @ rules.turn(x=-90) @ rules.move((sign, 2, 3))
        matrix = matrix @ rules.turn(x=10) @ rules.turn(y=20 * sign) @ rules.turn(z=30 * sign)
        matrix = matrix @ rules.scaled(display["scale"]) @ rules.move(-8)
    corners = TIP.quads()[..., :3].reshape(-1, 3)
    assert_same_rows(points_of(item), rules.transformed(matrix, corners))


def test_an_imported_sprite_is_held_as_its_file_is(sprite):
    player, before = add_player(), contents(sprite.parent)
    imported = attach(player, import_model(sprite))
    assert_same_rows(points_of(imported), points_of(attach(player, sprite)))
    assert contents(sprite.parent) == before


@pytest.mark.parametrize(
    "options",
    [
        *({"scale": scale} for scale in (0, -1, 16.001, float("nan"), True, (1, 1, 1))),
        {"offset": (0, 4097, 0)},
        {"offset": (1, 2)},
        {"rotation": (0, 0, -360.5)},
        {"rotation": (float("inf"), 0, 0)},
    ],
    ids=str,
)
def test_a_bad_placement_attaches_nothing(sprite, options):
    player = add_player()
    for item in (add_cube(), sprite):
        error = refusal(attach, player, item, **options)
        assert (error.code, next(iter(options)) in error.message) == ("OUT_OF_RANGE", True)


def test_the_limits_themselves_are_allowed():
    item = attach(add_player(), add_cube(), scale=16, offset=(4096, 0, 0), rotation=(-360, 0, 0))
    assert_close(points_of(item).max(axis=0), (4230, 140, 128), 0.01)


def test_other_refusals(sprite, tmp_path):
    player = add_player()
    for bone in ("tail", 8, -1, True, None):
        message = refusal(attach, player, sprite, bone=bone).message
        assert all(name in message for name in rules.BONES)
    assert "grip" in refusal(attach, player, sprite, grip="firm").message
    refusal(attach, player, player)
    refusal(attach, player, None)
    player.parent = add_cube()
    refusal(attach, player, player.parent)
    for name in ("bad.bbmodel", "bad.json", "bad.png", "bad.txt"):
        (tmp_path / name).write_text("LEAK")
        assert "LEAK" not in refusal(attach, player, tmp_path / name).message
        assert "LEAK" not in refusal(import_model, tmp_path / name).message


@pytest.mark.parametrize("name", sample_names("skins/bbmodel/*.bbmodel", "skins/items/*.png"))
def test_samples_import_and_can_be_held(samples, name):
    model = import_model(samples / name)
    if model.type == "ARMATURE":
        model.data.pose_position = "REST"  # an import plays its first clip
    for obj in meshes_of(model):
        assert obj.data.polygons
        assert not obj.data.validate()
    assert all(min(image.size) > 0 and image.packed_file for image in bpy.data.images)
    for obj in meshes_of(model):
        obj.hide_viewport = False
    player, pose = add_player(), rules.PRESETS["hold"]
    item = attach(player, samples / name, grip="origin")
    for obj in meshes_of(item):
        obj.hide_viewport = False
    meshport.pose_player(player, pose)
    expected = rules.transformed(rules.held("classic", pose), points_of(model))
    assert_same_rows(points_of(item), expected)


def test_the_two_figures_agree(samples):
    paths = (samples / f"skins/bbmodel/v{version}_figure.bbmodel" for version in ("4.5", "5.0"))
    old, new = models = [import_model(path) for path in paths]
    assert old.data.bones.keys() == new.data.bones.keys()
    assert len({tuple(image_of(meshes_of(model)[0]).size) for model in models}) == 1
    players = add_player(), add_player()
    for player, model in zip(players, models, strict=True):
        attach(player, model)
    for pose in (None, rules.random_pose(0, old.data.bones.keys())):
        for player in players:
            assert meshport.pose_player(player, pose) == []
        quads = [np.concatenate([quads_of(obj) for obj in meshes_of(root)]) for root in models]
        assert_same_quads(*quads)
