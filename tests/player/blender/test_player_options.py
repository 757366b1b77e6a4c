"""Capes, elytra, elbows and knees, and the thick outer layer."""

from collections import Counter

import numpy as np
import pytest

import meshport
from tests.files import sample_names
from tests.player.blender import player_rules as rules
from tests.player.blender.players import (
    add_player,
    area_vectors,
    assert_close,
    assert_same_quads,
    assert_same_rows,
    image_of,
    of_every_kind,
    parts,
    points_of,
    quads_of,
    refusal,
    skin_of,
)
from tests.scenes import add_cube
from tests.skins import encode, numbered, texels

BENDS = {"right_forearm", "left_forearm", "right_shin", "left_shin"}
MITRES = {"right_elbow", "left_elbow", "right_knee", "left_knee"}


def write_cape(folder, width=64, height=32):
    (folder / "cape.png").write_bytes(encode(numbered(width, height)))
    return folder / "cape.png"


def extras(player):
    return {name: obj for name, obj in parts(player).items() if name not in rules.boxes("classic")}


@pytest.mark.parametrize("size", [(64, 32, 1), (128, 64, 2), (22, 17, 1), (92, 44, 2)], ids=str)
def test_the_cape_hangs_from_the_body(tmp_path, size):
    player, pose = add_player(cape=write_cape(tmp_path, *size[:2])), rules.random_pose(1)
    meshport.pose_player(player, pose)
    assert player.data.bones["cape"].parent.name == "body"
    (cape,) = extras(player).values()
    place = rules.move((0, 24, 2)) @ rules.turn(x=-6) @ rules.turn(y=180)
    quads = rules.Box((-5, -16, -1), (5, 0, 0), (0, 0), "cape").quads()
    expected = rules.transformed(rules.world("classic", pose, "body") @ place, quads)
    assert_same_quads(quads_of(cape, np.divide(image_of(cape).size, size[2])), expected)


def test_the_elytra(tmp_path):
    player, pose = add_player(cape=write_cape(tmp_path), elytra=True), rules.random_pose(1)
    meshport.pose_player(player, pose)
    wings = {
        -1: rules.Box((0, -20, 0), (10, 0, 2), (22, 0), "left", 1),
        1: rules.Box((-10, -20, 0), (0, 0, 2), (22, 0), "right", 1 + rules.GROWTH, True),
    }
    body = rules.world("classic", pose, "body")
    expected = [
        rules.transformed(
            body @ rules.move((5 * side, 24, 2)) @ rules.turn(-15, 0, 15 * side), box.quads()
        )
        for side, box in wings.items()
    ]
    found = [quads_of(obj, (64, 32)) for obj in extras(player).values()]
    assert_same_quads(np.concatenate(found), np.concatenate(expected))


@pytest.mark.parametrize("name", sample_names("skins/capes/*.png"))
def test_sample_capes_survive_a_swap(samples, name):
    player = add_player(cape=samples / name, elytra="elytra" in name)

    def state():
        return {
            name: (points_of(obj).round(4).tolist(), image_of(obj).packed_file.data)
            for name, obj in extras(player).items()
        }

    before = state()
    assert len(before) == 1 + ("elytra" in name)
    meshport.swap_skin(player, skin_of("slim"), report=meshport.Report())
    assert state() == before


def test_bad_capes_build_nothing(tmp_path):
    for size in ((64, 64), (23, 17), (46, 21)):
        assert refusal(add_player, cape=write_cape(tmp_path, *size)).code == "BAD_SIZE"
    (tmp_path / "cape.png").write_text("not a picture")
    assert refusal(add_player, cape=tmp_path / "cape.png").code == "NOT_PNG"
    assert "cape" in refusal(add_player, elytra=True).message


def assert_lies_on(quads, faces, uv_reach=0):
    """The quads tile the faces, and show the same texels."""
    areas, sides = np.zeros(len(faces)), area_vectors(faces)
    sizes = np.linalg.norm(sides, axis=1)
    owners = (area_vectors(quads) @ sides.T / sizes).argmax(axis=1)
    for index in range(len(faces)):
        own = quads[owners == index]
        origin, edges = faces[index, 0], faces[index, [1, 3]] - faces[index, 0]
        along = (own - origin)[..., :3] @ np.linalg.pinv(edges[:, :3])
        expected = origin + along.clip(0, 1) @ edges
        assert_close(own[..., :3], expected[..., :3])
        assert_close(own[..., 3:], expected[..., 3:], uv_reach + 1e-4)
        areas[index] = np.linalg.norm(area_vectors(own), axis=1).sum()
    assert_close(areas, sizes, 1e-2)


@of_every_kind
def test_limbs_that_can_bend_but_do_not_are_the_plain_boxes(kind):
    player, pose = add_player(kind, bends=True), rules.random_pose(2)
    assert set(player.data.bones.keys()) == {*rules.BONES, *BENDS, *MITRES}
    cube = add_cube()
    points = points_of(cube)
    meshport.attach_model(player, cube)
    meshport.pose_player(player, pose)
    for name, faces in rules.posed_quads(kind, pose).items():
        assert_lies_on(quads_of(parts(player)[name], (64, 32 if kind == "legacy" else 64)), faces)
    assert_close(points_of(cube), rules.transformed(rules.held(kind, pose), points))


@pytest.mark.parametrize("swapped", [False, True])
def test_elbows_and_knees_bend_at_half_height(swapped):
    kind, player = "slim" if swapped else "classic", add_player(bends=True)
    cube = meshport.attach_model(player, add_cube())
    pose = rules.pose_of(right_forearm=(70, 0, 0), left_shin=(-50, 0, 0))
    assert meshport.pose_player(player, pose) == []
    if swapped:
        meshport.swap_skin(player, skin_of(kind), report=meshport.Report())
    hand = rules.pivots(kind)["right_hand"]
    elbow = rules.local(pose, "right_forearm", (0, hand[1] + 6, 0))
    knee = rules.local(pose, "left_shin", (0, 6, 0))
    for name, matrix in {"right_arm": elbow, "right_sleeve": elbow, "left_leg": knee}.items():
        top, bottom = rules.boxes(kind)[name].quads()[4:, :, :3]
        ends = np.concatenate([top, rules.transformed(matrix, bottom)])
        distances = np.abs(ends[:, None] - points_of(parts(player)[name])).max(axis=2)
        assert distances.min(axis=1).max() < 1e-4
    assert_close(points_of(cube).mean(axis=0), rules.transformed(elbow, hand))


def thick_hat(*filled):
    """Its quads, when the only texels of the hat that show are these, by column and row."""
    rgba = texels()
    rgba[:16, 32:, 3] = 25
    for u, v in filled:
        rgba[v, u, 3] = 26
    return quads_of(parts(add_player(rgba, thick_outer_layer=True))["hat"])


def assert_closed(quads, box):
    """Against the base layer, where a floor would flicker: the only open edges lie on `box`."""
    points = quads[..., :3].reshape(-1, 3)
    _, first, numbers = np.unique(points.round(3) + 0, True, True, axis=0)
    starts = numbers.reshape(-1, 4)
    edges = Counter(zip(starts.flat, np.roll(starts, -1, axis=1).flat, strict=True))
    open_ends = [edge for edge, count in edges.items() if count != edges[edge[::-1]]]
    outside = np.maximum(box.low - points, points - box.high).max(axis=1) - box.inflate
    assert_close(outside[first[np.array(open_ends, int)]], 0)
    assert outside.reshape(-1, 4).max(axis=1).min() > 0.2


def volume(quads):
    return (area_vectors(quads) * quads[..., :3].mean(axis=1)).sum() / 3


@pytest.mark.parametrize(
    ("filled", "walls"),
    [
        ([(43, 11)], 4),
        ([(43, 11), (44, 11)], 6),
        ([(43, 11), (44, 12)], 8),
        ([(43, 11), (44, 11), (43, 12), (44, 12)], 8),
        ([(40, 11)], 4),
        ([(39, 11), (40, 11)], 6),  # round the corner
        ([(39, 8), (40, 8), (40, 7)], 6),  # three faces meet
    ],
    ids=str,
)
def test_thick_texels_have_walls_only_toward_empty_ones(filled, walls):
    quads = thick_hat(*filled)
    assert_closed(quads, rules.boxes("classic")["head"])
    assert len(quads) == len(filled) + walls
    shown = quads[..., 3:].mean(axis=1).astype(int)
    assert set(map(tuple, shown.tolist())) == set(filled)


@of_every_kind
def test_a_full_thick_layer_is_the_inflated_box(kind):
    player, boxes = add_player(kind, thick_outer_layer=True), rules.boxes(kind)
    for name in boxes.keys() & set(rules.OUTER):
        quads = quads_of(parts(player)[name], (64, 32 if kind == "legacy" else 64))
        box = boxes[name]
        assert_closed(quads, boxes[box.bone])
        points = quads[..., :3].reshape(-1, 3)
        low, high = np.subtract(box.low, box.inflate), np.add(box.high, box.inflate)
        assert_close([points.min(axis=0), points.max(axis=0)], [low, high])
        assert volume(quads) == pytest.approx(np.prod(high - low), rel=1e-5)
        assert_lies_on(quads, box.quads(), uv_reach=0.5)


@pytest.mark.parametrize("bends", [False, True])
def test_a_ragged_thick_layer_is_closed_and_follows_a_swap(bends):
    rgba = texels()
    rgba[..., 3] = 255 * np.random.default_rng(0).integers(0, 2, (64, 64))
    swapped, direct = (
        add_player(source, thick_outer_layer=True, bends=bends) for source in ("classic", rgba)
    )
    meshport.swap_skin(swapped, skin_of(rgba), report=meshport.Report())
    boxes = rules.boxes("slim")
    for name in rules.OUTER:
        assert_closed(quads_of(parts(direct)[name]), boxes[boxes[name].bone])
    for player in (swapped, direct):
        meshport.pose_player(player, rules.random_pose(0, player.data.bones.keys()))
    for name in rules.OUTER:
        assert_same_rows(points_of(parts(swapped)[name]), points_of(parts(direct)[name]))
