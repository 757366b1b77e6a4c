"""Avatars, beside pictures that are worked out from the skin."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import meshport
from meshport import _native
from tests.items import box, write_project
from tests.skins import SAMPLE_SKINS, encode, numbered, texels

FLAT = {"isometric": True, "azimuth": 0, "elevation": 0, "shading": False}


@pytest.fixture
def draw(tmp_path):
    def drawn(skin, **options):
        data = encode(skin) if isinstance(skin, np.ndarray) else skin
        meshport.render_avatar(data, tmp_path / "avatar.png", **options)
        with Image.open(tmp_path / "avatar.png") as image:
            return np.array(image)

    return drawn


def plain(color=(200, 100, 50, 255)):
    """One colour, and no outer layer."""
    skin = np.full((64, 64, 4), color, np.uint8)
    skin[:16, 32:] = skin[32:48] = skin[48:, :16] = skin[48:, 48:] = 0
    return skin


def face_of(skin, has_hat=True):
    s = skin.shape[1] // 8
    face, hat = skin[s : 2 * s, s : 2 * s].astype(float), skin[s : 2 * s, 5 * s : 6 * s]
    alpha = np.where(hat[..., 3:] > 25, hat[..., 3:], 0) / 255 * has_hat
    face = np.rint(hat * alpha + face * (1 - alpha))
    face[..., 3] = 255
    return face


@pytest.mark.parametrize("side", [8, 64, 100])
def test_a_face_has_exactly_the_skins_texels(draw, side):
    skin = np.random.default_rng(1).integers(0, 256, (64, 64, 4), np.uint8)
    skin[8, 40:44, 3] = 0, 25, 26, 255
    picture, face = draw(skin, view="face", size=(side, side)), face_of(skin)
    places = (np.arange(side) + 0.5) * 8 / side
    before, after = ((places + nudge).astype(int) for nudge in (-1e-6, 1e-6))
    options = [face[rows][:, columns] for rows in (before, after) for columns in (before, after)]
    assert np.any([(picture == option).all(axis=2) for option in options], axis=0).all()


@pytest.mark.parametrize("name", SAMPLE_SKINS)
def test_the_faces_of_real_skins(draw, samples, name):
    path = samples / "skins/skins" / name
    with Image.open(path) as image:
        face = face_of(np.array(image.convert("RGBA")), not SAMPLE_SKINS[name][2])
    assert np.array_equal(draw(path, view="face", size=face.shape[:2]), face)


def test_a_face_stays_square_and_flat(draw):
    options = {"pose": "hold", "thick_outer_layer": True, "bends": True}
    picture = draw(texels(), view="face", size=(12, 8), **options)
    assert np.array_equal(picture[:, 2:10], face_of(texels()))
    assert not picture[:, [0, 1, 10, 11]].any()


def test_a_small_hd_face_is_averaged(draw):
    skin = plain((0, 0, 0, 255)).repeat(2, 0).repeat(2, 1)
    skin[16:32, 16:32:2, :3] = 200
    assert (draw(skin, view="face", size=(8, 8)) == (100, 100, 100, 255)).all()


def test_a_helmet_lies_on_the_face(draw, tmp_path):
    sheet = np.zeros((32, 64, 4), np.uint8)
    sheet[8:10, 8:16] = 9, 8, 7, 255
    (tmp_path / "iron.png").write_bytes(encode(sheet))
    expected = face_of(plain())
    expected[:2] = 9, 8, 7, 255
    picture = draw(plain(), view="face", size=(8, 8), head=tmp_path / "iron.png")
    assert np.array_equal(picture, expected)


def test_the_hat_blends_over_its_own_back(draw):
    skin = plain((0, 0, 200, 255))
    skin[8:16, 40:48], skin[8:16, 56:64] = (200, 0, 0, 128), (0, 200, 0, 128)
    front = draw(skin, view="head", size=(100, 100), **FLAT)
    back = draw(skin, view="head", size=(100, 100), **FLAT | {"azimuth": 180})
    assert np.allclose(front[50, 50], (100, 0, 100, 255), atol=1)
    assert np.allclose(front[50, 6], (133, 67, 0, 192), atol=1)  # beside the head
    assert np.allclose(back[50, 6], (67, 133, 0, 192), atol=1)


@pytest.mark.parametrize("view", ["head", "bust", "body"])
def test_edges_are_smooth_and_have_no_fringe_or_seam(draw, view):
    picture = draw(plain(), view=view, shading=False)
    assert len(np.unique(picture[..., 3])) == 9
    assert (picture[picture[..., 3] > 0, :3] == (200, 100, 50)).all()
    assert (picture[25:100, 55:70, 3] == 255).all()


def test_texels_are_crisp(draw):
    picture = draw(texels(), view="head", size=(256, 256), shading=False)
    solid = picture[picture[..., 3] == 255]
    assert (solid[:, :2] % 4 == 1).all(axis=1).mean() > 0.85


def test_skins_that_share_a_shape_keep_their_own_texels_and_arms(draw):
    first = draw(texels(), **FLAT)
    slim, other = draw(texels("slim"), **FLAT), draw(plain(), **FLAT)
    assert np.array_equal(draw(texels(), **FLAT), first)
    assert np.array_equal(draw(texels("slim"), arms="slim", **FLAT), slim)
    assert not np.array_equal(first[..., 3], slim[..., 3])
    assert tuple(other[128, 64]) == (200, 100, 50, 255)


def test_warnings_come_with_every_avatar(tmp_path):
    pose = {"bones": [{"bone": "tail", "rotation": [0, 0, 0]}]}
    for skin, codes in [(texels(), []), (texels(), []), (numbered(), ["OPAQUE_OUTER_LAYER"])]:
        report = meshport.render_avatar(encode(skin), tmp_path / "a.png", pose=pose)
        assert [notice.code for notice in report.warnings] == [*codes, "UNMATCHED_BONES"]
        assert (report.files, report.stats["arms"]) == ([tmp_path / "a.png"], "classic")


def test_every_platform_draws_the_same_pixels(draw):
    skin = texels()
    skin[32:48, :, 3] = 150
    pictures = [draw(skin, pose="sit", azimuth=37.3), draw(skin, view="bust", isometric=True)]
    digest = hashlib.sha256(b"".join(picture.tobytes() for picture in pictures)).hexdigest()
    assert digest[:16] == "3df1196869d0dcdd"


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_nearest_translucent_layers_count(order):
    layers = np.arange(20, dtype=np.int32)[::order].copy()
    corners = [[(x, y, 1 + n, 1, 0, 0) for x, y in ((-9, -9), (30, 0), (0, 30))] for n in layers]
    textures = tuple((np.uint8([[(255 * (n < 4), 0, 255, 20)]]), 1, 255) for n in range(20))
    tints = np.full((20, 3), 255, np.uint8)
    picture = _native.raster_draw(np.float64(corners), layers, tints, textures, 1, 1, True)
    assert np.allclose(picture, (0, 0, 255, 255 * (1 - (1 - 20 / 255) ** 16)), atol=2)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"view": "side"}, "BAD_OPTION"),
        ({"veiw": "face"}, "BAD_OPTION"),
        ({"size": (5000, 8)}, "BAD_OPTION"),
        ({"view": "face", "isometric": True}, "BAD_OPTION"),
        ({"left_scale": 2}, "BAD_OPTION"),
        ({"pose": "dance"}, "BAD_OPTION"),
        ({"hold": "diamond_sword"}, "UNKNOWN_ID"),
        ({"cape": "absent.png"}, "NOT_FOUND"),
    ],
)
def test_bad_options_are_refused(draw, tmp_path, options, code):
    with pytest.raises(meshport.Error) as caught:
        draw(texels(), **options)
    assert (caught.value.code, list(tmp_path.iterdir())) == (code, [])


def test_an_animated_item_shows_its_first_frame(draw, tmp_path):
    strip = np.uint8([[(255, 0, 0, 255)], [(0, 255, 0, 255)]]).repeat(16, 0).repeat(16, 1)
    (tmp_path / "item.png").write_bytes(encode(strip))
    (tmp_path / "item.png.mcmeta").write_text('{"animation": {"frames": [1, 0]}}')
    picture = draw(plain(), hold=tmp_path / "item.png", shading=False)
    colors = set(map(tuple, picture.reshape(-1, 4).tolist()))
    assert (0, 255, 0, 255) in colors
    assert (255, 0, 0, 255) not in colors


def test_too_much_drawing_is_refused(draw, tmp_path):
    item = write_project(tmp_path, [box((-n, -n, -n), (n, n, n)) for n in range(300, 400)])
    with pytest.raises(meshport.Error, match="smaller size") as caught:
        draw(texels(), hold=item, size=(4096, 4096))
    assert caught.value.code == "TOO_LARGE"


def test_a_damaged_skin_is_refused(draw):
    with pytest.raises(meshport.Error) as caught:
        draw(encode(texels())[:60])
    assert caught.value.code == "BAD_PIXELS"


@pytest.mark.parametrize("name", ["skin", "cape", "hold", "chest"])
def test_no_input_is_overwritten(tmp_path, name):
    data = encode(texels("legacy"))
    files = {key: tmp_path / f"{key}.png" for key in ("skin", "cape", "hold", "chest")}
    for path in files.values():
        path.write_bytes(data)
    with pytest.raises(meshport.Error) as caught:
        meshport.render_avatar(path=files[name], **files)
    assert (caught.value.code, files[name].read_bytes()) == ("OVERWRITES_INPUT", data)


def test_the_command_loads_no_blender(draw, tmp_path):
    (tmp_path / "a.png").write_bytes(encode(texels()))
    words = [
        "avatar",
        "a.png",
        "-o",
        "b.png",
        "--view",
        "bust",
        "--size",
        "40",
        "50",
        "--hold",
        "a.png",
        "--pose",
        "wave",
    ]
    program = f"import sys, meshport.cli as c; sys.exit(c.main({words}) or 'bpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
    draw(texels(), view="bust", size=(40, 50), hold=tmp_path / "a.png", pose="wave")
    assert (tmp_path / "b.png").read_bytes() == (tmp_path / "avatar.png").read_bytes()


def test_an_avatar_has_no_rig(tmp_path):
    with pytest.raises(meshport.Error, match="rig"):
        meshport.render_avatar(b"", tmp_path / "a.png", rig="animator")
