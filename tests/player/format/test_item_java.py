"""Sprites, Java models and the game's grip."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from tests.files import linked
from tests.items import SIDES, faces_of, png, points_of, read, refusal, volume, write

BLOCK = {"from": [1, 2, 3], "to": [5, 8, 13], "faces": {s: {"texture": "#all"} for s in SIDES}}


@pytest.fixture
def model(tmp_path):
    write(tmp_path / "assets/pack/textures/item/a.png", png())
    return lambda name="thing", **content: write(
        tmp_path / f"assets/pack/models/item/{name}.json",
        {"textures": {"all": "pack:item/a", "layer0": "#all"}, **content},
    )


def test_the_sword_is_a_closed_solid_in_its_own_colours(samples):
    path = samples / "skins/items/steel_sword.png"
    alpha = np.array(Image.open(path).convert("RGBA"))[..., 3]
    item = read(path)
    faces = faces_of(item)
    assert Counter(round(face.normal[2]) for face in faces) == {1: 71, -1: 71, 0: 68}
    assert volume(item) == pytest.approx(71)
    for face in faces:
        x, y, _ = face.points.mean(0) - face.normal / 2
        assert_allclose(face.uvs.mean(0) * 16, [x, 16 - y])
        assert alpha[int(16 - y), int(x)]
        if face.normal[2]:
            assert_allclose(face.uvs * 16, face.points[:, :2] * [1, -1] + [0, 16])


def test_a_large_sprite_merges_its_runs(tmp_path):
    alpha = np.random.default_rng(1).choice([0, 255], (64, 128), p=[0.02, 0.98])
    item = read(write(tmp_path / "a.png", png(128, 64, alpha)))
    assert volume(item) == pytest.approx((alpha > 0).mean() * 256)
    assert len(faces_of(item)) < 2000


def test_sprite_refusals_and_placeholder(tmp_path):
    path = tmp_path / "a.PNG"
    assert refusal(path).code == "NOT_FOUND"
    assert refusal(write(path, b"GIF89a" * 9)).code == "NOT_PNG"
    assert refusal(write(path, png(alpha=0))).code == "EMPTY_MODEL"
    assert (
        refusal(write(path, png(256, 256, np.indices((256, 256)).sum(0) % 2))).code == "TOO_LARGE"
    )
    assert read(write(path, png()[:45]), ["BAD_PIXELS"]).pictures == (None,)


@pytest.mark.parametrize("hand", ["right", "left"])
def test_the_handheld_grip(tmp_path, hand):
    item = read(write(tmp_path / "a.png", png()))
    assert item.held_by_grip
    assert_allclose(item.grips[hand] @ [3, 3, 8, 1], [0, 1.544, -0.081, 1], atol=1e-3)
    assert_allclose(item.grips[hand] @ [16, 16, 8, 1], [0, -1.170, -15.471, 1], atol=1e-3)


def test_a_grip_is_clamped_and_mirrored_for_the_left_hand(model):
    slot = {"rotation": [0, 0, 90], "translation": [100, 0, 0], "scale": [9, 1, 1]}
    grips = read(model(parent="item/handheld", display={"thirdperson_righthand": slot})).grips
    assert_allclose(grips["right"] @ [9, 8, 8, 1], [80, 0, -6, 1], atol=1e-9)
    assert_allclose(grips["left"] @ [9, 8, 8, 1], [-80, 0, 2, 1], atol=1e-9)


def test_a_pack_may_replace_a_built_in_parent(model, tmp_path):
    parent = {"parent": "builtin/generated", "display": {"thirdperson_righthand": {}}}
    write(tmp_path / "assets/minecraft/models/item/handheld.json", parent)
    grip = read(model(parent="item/handheld")).grips["right"]
    assert_allclose(grip @ [8, 8, 8, 1], [0, 0, -2, 1], atol=1e-9)


def test_missing_uvs_are_projected(model):
    expected = [[11, 8], [3, 14], [13, 8], [5, 14], [5, 13], [1, 13]]
    corners = [[5, 8, 3], [5, 2, 13], [1, 8, 13], [5, 2, 13], [5, 8, 13], [1, 2, 3]]
    faces = faces_of(read(model(elements=[BLOCK])))
    assert_allclose([f.uv_at(c) * 16 for f, c in zip(faces, corners, strict=True)], expected)


@pytest.mark.parametrize("rotation", [{"axis": "y", "angle": 45}, {"y": 45}])
def test_a_rescaled_cross_reaches_the_corners(model, rotation):
    plane = {"from": [0, 0, 8], "to": [16, 16, 8], "rotation": rotation | {"rescale": True}}
    points = points_of(read(model(elements=[BLOCK | plane])))
    assert_allclose(points[:, 0] + points[:, 2], 16, atol=0.02)
    assert_allclose(points.max(0), 16, atol=0.02)


def test_children_replace_elements_and_merge_textures(model):
    model("base", parent="minecraft:block/cube_all")
    assert volume(read(model(parent="pack:item/base", textures={}))) == pytest.approx(16**3)
    item = read(model(parent="pack:item/base", textures={}, elements=[BLOCK]))
    assert volume(item) == pytest.approx(240)
    assert item.pictures == (png(),)


def test_layers_lie_apart_and_animations_show_their_first_frame(model, tmp_path):
    write(tmp_path / "assets/pack/textures/b.png", png(2, 8))
    write(tmp_path / "assets/pack/textures/b.png.mcmeta", {"animation": {}})
    item = read(
        model(parent="item/generated", textures={"layer0": "pack:item/a", "layer1": "pack:b"})
    )
    upper = [face for face in faces_of(item) if face.material.name == "b"]
    assert_allclose(np.max([face.points for face in upper], (0, 1)), [16.01, 16.01, 8.51], 1e-6)
    assert_allclose(np.max([face.uvs for face in upper], (0, 1)), [1, 0.25])


def test_parents_that_are_missing_or_circular(model):
    assert refusal(model(parent="pack:nowhere")).code == "MISSING_PARENT"
    read(model(parent="pack:nowhere", elements=[BLOCK]), ["MISSING_PARENT"])
    model("other", parent="pack:item/thing")
    assert refusal(model(parent="pack:item/other")).code == "BAD_MODEL"


def test_nothing_is_read_outside_the_assets(model, tmp_path):
    write(tmp_path / "outside/x.png", png())
    write(tmp_path / "outside/x.json", {"elements": [BLOCK]})
    model()
    for kind in ("textures", "models"):
        linked(tmp_path / "assets/pack" / kind / "link", tmp_path / "outside")
    for name in ("pack:../../../outside/x", "pack:link/x", str(tmp_path / "outside/x"), "#all"):
        item = read(model(elements=[BLOCK], textures={"all": name}), ["MISSING_TEXTURE"])
        assert item.pictures == (None,)
        assert refusal(model(parent=name)).code == "MISSING_PARENT"


def test_a_loose_model_finds_the_texture_beside_it(tmp_path):
    write(tmp_path / "a.png", png())
    path = write(tmp_path / "a.json", {"elements": [BLOCK], "textures": {"all": "item/a"}})
    assert read(path).pictures == (png(),)
