"""The loader's drawing, as Dolphin shows it."""

import math

import numpy as np
import pytest
from PIL import Image

from meshport.cli import main
from meshport.features.gamecube.format.preview import Sun
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, Transform, orthographic
from tests.gamecube.engine.dolphin import draw_model, replay
from tests.gamecube.engine.vmd_files import BLENDED, CUTOUT, Square, write_vmd
from tests.outlines import overlap

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
UNIT = 32  # pixels
HALF_TURN = (0, 1, 0, 0)


def seen_from(eye, background=BLACK, **more):
    return Frame(orthographic(480 / UNIT, 1, 40), look_at(eye, (0, 0, 0)), background, **more)


def pixel(picture, x, y):
    return tuple(picture[round(240 - y * UNIT), round(320 + x * UNIT)].tolist())


def extent(picture, color):
    """Width and height in units, of what must be an upright rectangle."""
    rows, columns = np.nonzero((picture == color).all(axis=2))
    width, height = np.ptp(columns) + 1, np.ptp(rows) + 1
    assert len(rows) == width * height
    return pytest.approx((width / UNIT, height / UNIT), abs=1.01 / UNIT)


def test_the_fox_is_as_another_program_drew_it(samples, tmp_path):
    middle, heading = np.array([0, 39.393, -10.735]), math.radians(63)
    eye = middle + 200 * np.array([-math.sin(heading), 0, math.cos(heading)])
    camera = orthographic(115, 1, 500), look_at(eye, middle), BLUE
    no_tail = {"b_Tail01_012": Transform(scale=(0.01, 0.01, 0.01))}
    frames = [Frame(*camera), Frame(*camera, pose=no_tail), Frame(*camera)]
    rest, posed, again = draw_model(samples / "gamecube/fox.vmd", frames, tmp_path)
    expected = np.asarray(Image.open(samples / "gamecube/expected/fox.png").convert("RGB"))
    assert overlap((rest != BLUE).any(axis=2), (expected != BLUE).any(axis=2)) > 0.98
    red, green, blue = rest[200, 320]
    assert red > green > blue
    assert (posed[:, :170] == BLUE).all()
    assert np.array_equal(posed[:, 320:], rest[:, 320:])
    assert np.array_equal(again, rest)


def test_the_command_keeps_a_turning_model_on_the_screen(samples, tmp_path):
    log = tmp_path / "fox.dff"
    assert main(["preview", str(samples / "gamecube/fox.vmd"), "-o", str(log), "--frames=6"]) == 0
    outlines = [(frame != frame[0, 0]).any(axis=2) for frame in replay(log.read_bytes(), tmp_path)]
    assert len(outlines) == 6
    for outline, before in zip(outlines, np.roll(outlines, 1, axis=0), strict=True):
        assert outline.sum() == outline[4:-4, 4:-4].sum() > 10_000
        assert overlap(outline, before) < 0.8


def test_billboards_face_the_camera(tmp_path):
    file = write_vmd(
        [
            Square("full", (*RED, 255), (0, 4, 0), (0.5, 0.5, 0.5, 0.5), (2, 1, 1), billboard=1),
            Square("tree", (*GREEN, 255), rotation=HALF_TURN, billboard=2),
            Square("holder", None, (0, -4, 0), billboard=1),
            Square("child", (*BLUE, 255), (3, 0, 0), parent=2),
        ]
    )
    eyes = [(0, 0, 10), (10, 0, 0), (-6, 0, -8), (4.8, 6, -6.4)]
    for eye, picture in zip(
        eyes, draw_model(file, list(map(seen_from, eyes)), tmp_path), strict=True
    ):
        upright = math.hypot(eye[0], eye[2]) / 10
        assert extent(picture, RED) == (4, 2)
        assert extent(picture, GREEN) == (2, 2 * upright)
        assert extent(picture, BLUE) == (2, 2)
        assert pixel(picture, 3, -4 * upright) == BLUE


def test_blended_meshes_come_last_and_from_back_to_front(tmp_path):
    file = write_vmd(
        [
            Square("red", (*RED, 128), (0, 0, 2), drawn_in=BLENDED),
            Square("green", (*GREEN, 128), (0, 0, 1), drawn_in=BLENDED),
            Square("hole", (255, 255, 255, 100), (0, 0, 5), drawn_in=CUTOUT),
            Square("wall", (*BLUE, 255)),
        ]
    )
    frames = [
        seen_from((0, 0, 10)),
        seen_from((0, 0, 10), pose={"green": Transform((0, 0, 3))}),
        # Farther than the last frame's wall: that depth must have been cleared.
        seen_from((0, 0, 20), pose={"red": Transform((0, 0, -1))}),
    ]
    colors = [pixel(picture, 0, 0) for picture in draw_model(file, frames, tmp_path)]
    assert np.allclose(colors, [(128, 64, 63), (64, 128, 63), (0, 128, 127)], atol=2)


def test_poses_move_and_light_rigid_and_skinned_meshes_alike(tmp_path):
    file = write_vmd(
        [
            Square("root", None),
            Square("skinned", at=(0, 2, 0), parent=0, lit=True, skinned=True),
            Square("rigid", at=(0, -2, 0), parent=0, lit=True),
        ]
    )
    turned = Transform(rotation=(0, 2 * math.sin(math.pi / 8), 0, 2 * math.cos(math.pi / 8)))
    stretched = {"root": Transform((3, 0, 0), scale=(2, 1, 1)), "skinned": turned, "rigid": turned}
    sun = [Sun((0, 0, 1), (200, 100, 0))]
    frames = [
        seen_from((0, 0, 10), BLUE, lights=sun),
        seen_from((0, 0, 10), GREEN, lights=sun, pose=stretched),
        seen_from((0, 0, -10), RED),
    ]
    rest, posed, behind = draw_model(file, frames, tmp_path)
    facing = 2 / math.sqrt(5)  # The stretch halves the x of the normal (1, 0, 1).
    for y in (2, -2):
        assert np.allclose(pixel(rest, 0, y), (200, 100, 0), atol=2)
        assert np.allclose(pixel(posed, 3, y), (200 * facing, 100 * facing, 0), atol=2)
        assert pixel(posed, 0, y) == GREEN
    assert (behind == RED).all()


def test_every_texture_format_on_every_map_and_uv_set(samples, tmp_path):
    paths = sorted((samples / "gamecube").glob("*_64x32.bti"))
    assert len(paths) == 11
    squares = [
        Square(p.stem, at=(0, i - 5, 0), scale=(1, 0.5, 1), texture=p.read_bytes(), unit=i % 8)
        for i, p in enumerate(paths)
    ]
    (picture,) = draw_model(write_vmd(squares), [seen_from((0, 0, 10))], tmp_path)
    for index, path in enumerate(paths):
        top = 240 - (index - 5) * UNIT - 16
        expected = Image.open(path.parent / "expected" / f"{path.stem}.png").convert("RGB")
        assert np.array_equal(picture[top : top + 32, 288:352], np.asarray(expected)), path.name
