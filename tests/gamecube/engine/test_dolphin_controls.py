"""A game's control of an instance, in a .dol under Dolphin, and what the loader skips."""

import math
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from meshport.features.gamecube.format.preview import record
from scripts.console import build_program
from tests.gamecube.camera import look_at
from tests.gamecube.core_calls import Frame, orthographic, perspective
from tests.gamecube.engine.console import booted, with_cargo
from tests.gamecube.engine.dolphin import draw_model
from tests.gamecube.engine.vmd_files import BLENDED, CUTOUT, Square, write_vmd

ROWS = ["plain", "tinted", "faded", "gone", "relit", "dark"]
ROWS += ["swapped", "own texture", "shared", "hidden", "moved"]
COLUMNS = ["parent", "child", "lit", "picture", "other", "cutout", "glass", "glow", "shadow"]
COLUMNS += ["skin", "konsts", "arrival"]
BACKGROUND, PAINT, WHITE = np.array([(40, 80, 120), (200, 160, 100), (255, 255, 255)])
RED, GREEN, YELLOW = (255, 0, 0), (0, 255, 0), (255, 255, 0)
SOLID = {"picture": RED, "other": GREEN, "lit": (200, 200, 200)}
SOLID |= dict.fromkeys(("parent", "child", "cutout", "skin", "konsts"), PAINT)


def place(column):
    return 2.5 * COLUMNS.index(column) - 13.75, 0, 0


def flat_bti(rgb565):
    return struct.pack(">BxHH22xI", 4, 4, 4, 32) + struct.pack(">H", rgb565) * 16


def word(file, at):
    return int.from_bytes(file[at : at + 4])


def with_named_textures(squares):
    """A file in which each texture is called after its square."""
    file = bytearray(write_vmd(squares))
    names = [square.name.encode() for square in squares if square.texture]
    for i, name in enumerate(names):
        offset = file[word(file, 0x30) :].index(b"\0" + name + b"\0") + 1
        struct.pack_into(">I", file, word(file, 0x78) + 4 + 4 * i, offset)
    return file


def model():
    def square(name, color=(*PAINT, 255), **more):
        return Square(name, color, more.pop("at", None) or place(name), **more)

    squares = [
        square("inside", (255, 0, 255, 255), at=(place("parent")[0], 0, -1), scale=(0.5, 0.5, 1)),
        square("parent", (*PAINT, 0)),  # An opaque material's alpha means nothing.
        square("child", at=(2.5, 0, 0), parent=1),
        square("lit", (*WHITE, 255), lit=True),
        square("picture", (*WHITE, 255), texture=flat_bti(0xF800)),
        square("other", (*WHITE, 255), texture=flat_bti(0x07E0)),
        square("cutout", drawn_in=CUTOUT),
        square("glass", (*PAINT, 128), drawn_in=BLENDED),
        square("glow", drawn_in=BLENDED),
        square("shadow", drawn_in=BLENDED),
        square("skin", skinned=True),
        square("konsts"),
        square("away", None, at=(100, 0, 0)),
        square("arrival", parent=12),
    ]
    file = with_named_textures(squares)
    material = {s.name: word(file, 0x20) + 4 + 128 * i for i, s in enumerate(squares)}
    struct.pack_into("2B", file, material["glow"] + 13, 1, 1)  # adds
    struct.pack_into("2B", file, material["shadow"] + 13, 2, 0)  # multiplies

    # Four stages that each add one konst colour, the last into a register.
    konsts, stages = material["konsts"], b""
    for k in range(4):
        color = (14, 15, 15, 0 if k else 15, 0, 0, 0, 1, k == 3)
        stages += bytes([255, 255, 255, 12 + k, 0, 0, *color, 7, 7, 7, 7, 0, 0, 0, 1, 0])
    file[konsts + 7] = 4
    file[konsts + 64 : konsts + 80] = bytes([*(PAINT // 4), 0] * 4)
    struct.pack_into(">I", file, konsts + 124, len(file))
    file += stages
    struct.pack_into(">I", file, 12, len(file))
    return bytes(file)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """The colour in each row and column."""
    folder, file = tmp_path_factory.mktemp("controls"), model()
    textures = with_named_textures(
        [Square("unused", texture=flat_bti(0x001F)), Square("picture", texture=flat_bti(0xFFE0))]
    )
    program = build_program([Path(__file__).with_name("control_vmd.c")])
    with booted(with_cargo(program, file + textures, [len(file)]), folder) as console:
        picture = console.picture(4)
        assert console.reports() == {"shared": [1]}
    Image.fromarray(picture).save(folder / "controls.png")
    return {
        row: {name: picture[40 + 40 * i, round(320 + 20 * place(name)[0])] for name in COLUMNS}
        for i, row in enumerate(ROWS)
    }


def look(tint=WHITE):
    """The colours of a row with a tint, by arithmetic."""
    paint = PAINT * tint / 255
    return {name: np.multiply(color, tint) / 255 for name, color in SOLID.items()} | {
        "glass": (paint + BACKGROUND) / 2,
        "glow": paint + BACKGROUND,
        "shadow": PAINT * BACKGROUND / 255,
        "arrival": BACKGROUND,
    }


CHANGES = {
    "plain": {},
    "tinted": look(np.array([255, 128, 0])),
    "faded": {name: color / 4 + BACKGROUND * 3 / 4 for name, color in look().items()},
    "gone": dict.fromkeys(COLUMNS, BACKGROUND),
    "relit": {"lit": (150, 100, 60)},
    "dark": {"lit": (10, 20, 30)},
    "swapped": {"picture": GREEN},
    "own texture": {"picture": (90, 90, 90)},
    "shared": {"picture": YELLOW},
    "hidden": {"parent": (255, 0, 255), "child": BACKGROUND, "skin": BACKGROUND},
    "moved": {"arrival": PAINT},
}


@pytest.mark.parametrize("row", ROWS)
def test_a_control_changes_only_what_it_should(drawn, row):
    for name, color in (look() | CHANGES[row]).items():
        np.testing.assert_allclose(drawn[row][name], color, atol=2.5, err_msg=name)


def commands_a_frame(squares, projection):
    frame = Frame(projection, look_at((0, 0, 10), (0, 0, 0)))
    log = bytes(record(write_vmd(squares), [frame]))
    (frames,) = struct.unpack_from("<Q", log, 60)
    return struct.unpack_from("<I", log, frames + 8)[0]


PROJECTIONS = [orthographic(6, 2, 20), perspective(2 * math.atan(0.3), 2, 20)]  # 8 x 6 at z = 0
KINDS = [{}, {"skinned": True}, {"billboard": 1}, {"drawn_in": BLENDED}]


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_mesh_is_skipped_only_when_wholly_out_of_view(projection, kind):
    nothing = commands_a_frame([Square("a", None, **kind)], projection)
    for edge in np.array([(5, 0, 0), (-5, 0, 0), (0, 4, 0), (0, -4, 0), (0, 0, 8), (0, 0, -10)]):
        inside, outside = (
            commands_a_frame([Square("a", at=tuple(edge * share), **kind)], projection)
            for share in (0.98, 1.02)
        )
        assert inside > outside == nothing, edge


def test_a_turned_and_stretched_mesh_that_reaches_into_view_is_drawn(tmp_path):
    quarter = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
    squares = [
        Square("beam", (*RED, 255), (-30, 0, 0), quarter, (1, 27, 1)),
        Square("skin", (*GREEN, 255), (30, 0, 0), quarter, (1, 27, 1), skinned=True),
    ]
    frame = Frame(PROJECTIONS[1], look_at((0, 0, 10), (0, 0, 0)))
    (picture,) = draw_model(write_vmd(squares), [frame], tmp_path)
    assert (tuple(picture[240, 40]), tuple(picture[240, 600])) == (RED, GREEN)
